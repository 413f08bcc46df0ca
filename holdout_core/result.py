"""One frozen result. Every map, table and file is made from it."""

import platform
from dataclasses import dataclass, field, replace
from functools import cached_property
from importlib.metadata import version
from typing import Any, Literal

import pandas as pd

from holdout_core.basics.errors import HoldoutError, did_you_mean
from holdout_core.basics.finding import Finding
from holdout_core.checks import result_findings
from holdout_core.designs.fold import Split
from holdout_core.designs.groups import Groups
from holdout_core.fitting.predictions import Predictions
from holdout_core.predicting.applicability import Applicability
from holdout_core.predicting.calibration import log_correction
from holdout_core.predicting.expected import Expected
from holdout_core.predicting.forecast import Forecast
from holdout_core.predicting.predictor import FinalFit
from holdout_core.predicting.truth import true_error, true_values
from holdout_core.scoring.breakdowns import breakdown
from holdout_core.scoring.comparison import Comparison
from holdout_core.scoring.evaluation import Evaluation
from holdout_core.scoring.gap import Gap, gap_of
from holdout_core.scoring.scores import PooledScore
from holdout_core.sites.metric import Metric
from holdout_core.study.plan import Plan
from holdout_core.version import __version__
from holdout_core.workspace.locks import Attempt, Lock, attempts_in


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """The scores and findings of a locked study. `evaluate` gives one.

    Attributes
    ----------
    verdict : {"pass", "hold"}
        Whether any finding stands against reporting the headline.
    headline : dict
        The headline's line of `scores`.
    scores, region_scores : DataFrame
        A line for each design and width, or for each fold, as in scores.csv and region_scores.csv.
    gap_steps : DataFrame
        Where the gap to random rows comes from, as in gap_steps.csv. Empty if the headline is random rows.
    chosen : str
        The name of the model that all these describe.
    model_scores : DataFrame
        A line for each model, design and width, as in model_scores.csv.
    tunings : DataFrame
        What each tuned model chose inside each training fold, as in tunings.csv.
    importances : DataFrame
        For a study that lists models, how much the error rises with each feature shuffled, as in importances.csv.
    findings : list of Finding
        Each has a `code`, `level`, `message` and `remedy`. Holds come first.
    expected : Expected or None
        The `error` to expect at deployment, with `low` and `high`. None with no deployment, or one that no
        holdout resembles.
    deployment_predictions : DataFrame or None
        A line for each planned row, as in deployment_predictions.csv. None unless they have every feature.
    final_model : Pipeline
        The chosen model, fitted on all the rows when it is first asked for. It takes a DataFrame of raw columns.
    true_error : float or None
        The error at the planned sites, if the study names their true values.
    attempts : list of Attempt
        Every model and feature set whose score was seen on this data and target, oldest first.
    plan : Plan
        The folds and settings.

    Examples
    --------
    >>> from holdout_core import evaluate
    >>> sites = pd.DataFrame({"x": range(30), "y": 0, "size": [1, 2, 3] * 10, "sales": [10, 20, 30] * 10})
    >>> result = evaluate(sites, x="x", y="y", crs="km", target="sales", features=["size"], buffers_km=[2], trees=5)
    >>> result, result.headline["n"]
    (Result(clusters at 2 km: rmse 0), 30)
    """

    plan: Plan
    models: dict[str, Evaluation]
    chosen: str  # the model that the scores describe
    lock: Lock
    locks: list[Lock]  # all on this data and target
    comparison: Comparison | None = None  # if there are several models
    # The chosen model's; and the others' too, if the study gives true values to set them against.
    finals: dict[str, FinalFit] = field(default_factory=dict)
    forecasts: dict[str, Forecast] = field(default_factory=dict)
    feature_help: dict[str, dict[str, float]] = field(default_factory=dict)
    preview: bool = False
    stored_keys: tuple[str, ...] = ()
    sklearn_versions: tuple[str, ...] = ()

    def __repr__(self) -> str:
        return f"Result({self.plan.headline.label}: {self.metric.name} {self.score().error:g})"

    @property
    def metric(self) -> Metric:
        return self.plan.sites.metric

    @property
    def evaluation(self) -> Evaluation:
        return self.models[self.chosen]

    @property
    def tested(self) -> dict[Split, Predictions]:
        return self.evaluation.tested

    @property
    def scored(self) -> list[Predictions]:
        return [self.tested[split] for split in self.plan.splits if split.has_score and split in self.tested]

    def score(self, split: Split | None = None) -> PooledScore:
        """A split's scores, or the headline's."""
        return self.evaluation.pooled(split or self.plan.headline)

    @property
    def headline(self) -> dict[str, Any]:
        return self.plan.headline.keys() | self.score().columns(self.metric)

    @cached_property
    def scores(self) -> pd.DataFrame:
        return pd.DataFrame(split.keys() | self.score(split).columns(self.metric) for split in self.plan.splits)

    @cached_property
    def true_errors(self) -> dict[str, float]:
        """Each model's error at the planned sites, if the study names their true values."""
        errors = {}
        for name, forecast in self.forecasts.items():
            true = true_values(self.plan, self.plan.planned_features(self.models[name].problem.features))
            if true is not None and forecast.planned:
                errors[name] = true_error(self.plan.sites, forecast.planned.predicted, true)
        return errors

    @property
    def true_error(self) -> float | None:
        return self.true_errors.get(self.chosen)

    def of_model(self, name: str) -> "Result":
        """The same result, describing another of its models.

        Parameters
        ----------
        name : str
            As in `model_scores`.

        Returns
        -------
        Result
        """
        if name not in self.models:
            raise HoldoutError(f'There is no model "{name}". {did_you_mean(name, self.models)}')
        return self if name == self.chosen else replace(self, chosen=name, feature_help={})

    @cached_property
    def model_scores(self) -> pd.DataFrame:
        first, lines = next(iter(self.models.values())), []
        for name, evaluation in self.models.items():
            for split in self.plan.splits:
                if split.feasible and split not in evaluation.tested:
                    continue
                difference, (low, high) = evaluation.difference_from(first, split)
                line = {"model": name} | split.keys() | evaluation.pooled(split).columns(self.metric)
                line |= {"difference": difference, "difference_low": low, "difference_high": high}
                if self.true_errors:
                    line[f"true_{self.metric.name}"] = self.true_errors.get(name)
                lines.append(line)
        return pd.DataFrame(lines)

    @cached_property
    def tunings(self) -> pd.DataFrame:
        lines = [
            {"model": name} | split.keys(fold) | {"settings": tuning.settings_text, "features": tuning.features_text}
            for name, evaluation in self.models.items()
            for split in self.plan.splits
            for fold in split.feasible
            if (tuning := evaluation.tunings.get(fold))
        ]
        return pd.DataFrame(lines, columns=["model", "design", "buffer_km", "repeat", "fold", "settings", "features"])

    @property
    def importances(self) -> pd.DataFrame:
        table = pd.DataFrame(self.feature_help, columns=["held_out", "random_rows"])
        return table.sort_values("held_out", ascending=False).rename_axis("feature").reset_index()

    @cached_property
    def region_scores(self) -> pd.DataFrame:
        return pd.DataFrame(
            split.keys(fold) | score.columns(self.metric)
            for split in self.plan.splits
            for fold, score in zip(split.folds, self.evaluation.by_fold(split), strict=True)
        )

    @cached_property
    def gap(self) -> Gap | None:
        return gap_of(self.evaluation)

    @property
    def gap_steps(self) -> pd.DataFrame:
        columns = ["step", "n", *self.metric.columns, "rise", "rise_low", "rise_high"]
        return pd.DataFrame(self.gap.lines() if self.gap else [], columns=columns)

    @cached_property
    def breakdown_columns(self) -> list[str]:
        data, table = self.plan.sites.data, self.plan.sites.table
        grouped = [table.find(d.column) for d in self.plan.study.designs.values() if isinstance(d, Groups) and d.column]
        return [name for name in dict.fromkeys((data.target, *data.breakdown, data.depth, data.time, *grouped)) if name]

    def breakdown(self, column: str) -> pd.DataFrame:
        """Scores by the groups of any column.

        Parameters
        ----------
        column : str
            Numbers are cut into five bands, dates into periods, and text into its twelve commonest labels.

        Returns
        -------
        DataFrame
            A line for each design, width and group, as in breakdowns.csv.
        """
        column = self.plan.sites.table.find(column)
        return pd.DataFrame(
            tested.split.keys() | {"column": column, "group": group} | score.columns(self.metric)
            for tested in self.scored
            for group, score in breakdown(self.evaluation, tested.split, column).items()
        )

    @property
    def out_of_reach(self) -> str:
        return self.plan.out_of_reach

    @property
    def forecast(self) -> Forecast | None:
        return self.forecasts.get(self.chosen)

    @property
    def expected(self) -> Expected | None:
        return self.forecast.expected if self.forecast else None

    @property
    def applicability(self) -> Applicability | None:
        return self.forecast.planned.applicability if self.forecast and self.forecast.planned else None

    @property
    def deployment_predictions(self) -> pd.DataFrame | None:
        return self.forecast.table if self.forecast and self.forecast.planned else None

    @cached_property
    def final_model(self) -> Any:
        if self.chosen not in self.finals:
            raise HoldoutError(
                f'"{self.chosen}" was not fitted on all the rows here. Choose it with `use`, if it can be.'
            )
        correction = self.forecast.predictor.calibration.correction if self.forecast else 1.0
        if not self.forecast and self.evaluation.problem.model.log_target:
            correction = log_correction(self.tested.get(self.plan.headline) or next(iter(self.tested.values())))
        return self.finals[self.chosen].pipeline(correction)

    @property
    def attempts(self) -> list[Attempt]:
        return attempts_in(self.locks)

    @cached_property
    def findings(self) -> list[Finding]:
        return result_findings(self)

    @cached_property
    def versions(self) -> dict[str, str]:
        """Stored fits may be older than the installed scikit-learn, so its version is the one that made them."""
        libraries = {name: version(name) for name in ("numpy", "pandas", "pyproj", "scipy", "shapely")}
        own = {"spatial-holdout": __version__, "python": platform.python_version()}
        return own | {"scikit-learn": ", ".join(self.sklearn_versions)} | libraries

    @property
    def verdict(self) -> Literal["pass", "hold"]:
        return "hold" if any(finding.level == "hold" for finding in self.findings) else "pass"
