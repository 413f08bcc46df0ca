"""One frozen result. Every map, table and file is made from it."""

import platform
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version
from typing import Any, Literal

import numpy as np
import pandas as pd

from holdout_core.assess.applicability import Applicability, applicability
from holdout_core.assess.breakdowns import breakdown
from holdout_core.assess.checks.data import data_findings
from holdout_core.assess.checks.folds import fold_findings
from holdout_core.assess.checks.skill import skill_findings
from holdout_core.assess.expected import Expected, expected_error
from holdout_core.assess.scores import CLASS_SCORES, NUMBER_SCORES, Scorer, main_score
from holdout_core.designs.advice import out_of_reach
from holdout_core.designs.fold import Split
from holdout_core.designs.plan import Plan
from holdout_core.finding import Finding, worst_first
from holdout_core.fitting.problem import feature_names
from holdout_core.fitting.tally import Predictions
from holdout_core.ground import Ints
from holdout_core.sites.features import Features, features_of
from holdout_core.study.kinds import Groups
from holdout_core.version import __version__
from holdout_core.workspace.locks import Attempt, Lock, attempts_in, lock_findings


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    plan: Plan
    tested: dict[Split, Predictions]  # for every split with a feasible fold
    controls: dict[Split, Predictions]  # the size control of each buffered split, if asked for
    lock: Lock
    locks: list[Lock]  # all on this data and target
    planned: Predictions | None = None  # at the planned sites, when their true values are known
    preview: bool = False
    stored_keys: tuple[str, ...] = ()
    sklearn_versions: tuple[str, ...] = ()

    def __repr__(self) -> str:
        return f"Result({self.plan.headline.label}: {self.score_name} {self.headline[self.score_name]:g})"

    @property
    def score_name(self) -> str:
        return main_score(self.plan.headline)

    @property
    def model_name(self) -> str:
        return next(iter(self.tested.values())).problem.model_name

    @property
    def attempts(self) -> list[Attempt]:
        """Every model and feature set whose score was seen on this data and target, oldest first."""
        return attempts_in(self.locks)

    @cached_property
    def scorers(self) -> dict[Split, Scorer]:
        random = self.tested[self.plan.random] if self.plan.random else None
        return {split: Scorer(tested, random) for split, tested in self.tested.items()}

    @cached_property
    def scored(self) -> list[Predictions]:
        return [tested for split, tested in self.tested.items() if split.has_score]

    def pooled(self, split: Split) -> dict[str, Any]:
        """A split's line of `scores`. Those that it has no value for are NaN."""
        line = self._blank(split) | {"gap": np.nan}
        if not split.has_score:
            why = f"loses {', '.join(dict.fromkeys(split.lost))}" if split.lost else "no feasible fold"
            return line | {"reason": why}
        line |= self.scorers[split].pooled | {"reason": ""}
        if control := self.controls.get(split):
            line[f"control_{self.score_name}"] = control.error
        return line

    def _blank(self, split: Split) -> dict[str, Any]:
        names = CLASS_SCORES if split.sites.classes else NUMBER_SCORES
        blank = dict.fromkeys([*names, *(f"random_{name}" for name in names)], np.nan)
        return split.keys() | {"n": 0, "trees": 0} | blank

    @cached_property
    def headline(self) -> dict[str, Any]:
        return self.pooled(self.plan.headline)

    @cached_property
    def scores(self) -> pd.DataFrame:
        return _whole_numbers(pd.DataFrame(map(self.pooled, self.plan.splits)))

    def region_lines(self, split: Split) -> list[dict[str, Any]]:
        """A line for every fold. An infeasible one has its reason and no score."""
        scored = iter(self.scorers[split].by_fold.to_dict("records") if split.feasible else ())
        return [
            split.keys(fold) | self._blank(split) | (next(scored) if fold.feasible else {}) | {"reason": fold.reason}
            for fold in split.folds
        ]

    @cached_property
    def region_scores(self) -> pd.DataFrame:
        return _whole_numbers(pd.DataFrame(line for split in self.plan.splits for line in self.region_lines(split)))

    @cached_property
    def breakdown_columns(self) -> list[str]:
        data, table = self.plan.sites.data, self.plan.sites.table
        grouped = [table.find(d.column) for d in self.plan.study.designs.values() if isinstance(d, Groups) and d.column]
        return [name for name in dict.fromkeys((data.target, *data.breakdown, data.depth, data.time, *grouped)) if name]

    def breakdown(self, column: str, splits: list[Split] | None = None) -> pd.DataFrame:
        """Scores by any column's groups."""
        scorers = [self.scorers[split] for split in splits or self.plan.splits if split.has_score]
        return breakdown(scorers, self.plan.sites, self.plan.sites.table.find(column))

    @cached_property
    def out_of_reach(self) -> str:
        return out_of_reach(self.plan.splits, self.plan.use) if self.plan.use else ""

    @cached_property
    def expected(self) -> Expected | None:
        """The error to expect at deployment. None without one, or when no holdout resembles it."""
        if self.plan.use is None or self.out_of_reach or not self.plan.headline.has_score:
            return None
        return expected_error(self.tested[self.plan.headline], self.scored, self.plan.use)

    @property
    def true_error(self) -> float | None:
        return self.planned.error if self.planned else None

    @cached_property
    def features(self) -> tuple[Features, Ints]:
        """The features with deployment's rows after the sites', if it has them all, and which rows those are."""
        return features_with_planned(self.plan)

    @cached_property
    def applicability(self) -> Applicability | None:
        features, planned = self.features
        if not len(planned) or not self.plan.headline.has_score:
            return None
        return applicability(features, self.tested[self.plan.headline], planned)

    @cached_property
    def findings(self) -> list[Finding]:
        return worst_first(
            [
                *lock_findings(self.lock, self.locks),
                *skill_findings(self.tested.get(self.plan.headline)),
                *fold_findings(self.plan),
                *data_findings(self.plan.sites),
                *(self.applicability.findings() if self.applicability else ()),
            ]
        )

    @cached_property
    def versions(self) -> dict[str, str]:
        """Stored fits may be older than the installed scikit-learn, so its version is the one that made them."""
        libraries = {name: version(name) for name in ("numpy", "pandas", "pyproj", "scipy", "shapely")}
        own = {"spatial-holdout": __version__, "python": platform.python_version()}
        return own | {"scikit-learn": ", ".join(self.sklearn_versions)} | libraries

    @property
    def verdict(self) -> Literal["pass", "hold"]:
        return "hold" if any(finding.level == "hold" for finding in self.findings) else "pass"


def features_with_planned(plan: Plan) -> tuple[Features, Ints]:
    names, averaged, use = (feature_names(plan.sites, plan.study.model), plan.study.model.regional_average, plan.use)
    if use is None or use.table is None or use.point_of_row is None or not all(map(use.has, names)):
        return features_of(plan.sites, names, averaged), np.empty(0, np.int64)
    return features_of(plan.sites, names, averaged, use), len(plan.sites) + np.flatnonzero(use.point_of_row >= 0)


def _whole_numbers(table: pd.DataFrame) -> pd.DataFrame:
    counts = table.columns.intersection(["shared_n", "repeats", "auc_undefined_folds"])
    return table.astype(dict.fromkeys(counts, "Int64"))
