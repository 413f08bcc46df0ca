"""One model on its way through a run: tuned, fitted on more splits as they are needed, and scored."""

from collections.abc import Generator, Iterable

from holdout_core.basics.errors import HoldoutError
from holdout_core.designs.evidence import evidence_for
from holdout_core.designs.fold import Fold, Split
from holdout_core.designs.inner import inner_split
from holdout_core.fitting.fitter import Fitter, Progress
from holdout_core.fitting.given import given_predictions
from holdout_core.fitting.predictions import CrossValidation, Predictions
from holdout_core.fitting.running_mean import RunningMean
from holdout_core.fitting.tuning import tune
from holdout_core.models.given import GivenPredictions
from holdout_core.models.model import Model
from holdout_core.models.problem import UNTUNED, Tuning, make_problem
from holdout_core.predicting.predictor import FinalFit
from holdout_core.scoring.evaluation import Evaluation
from holdout_core.scoring.importance import Permutation
from holdout_core.sites.deployment import Deployment
from holdout_core.study.plan import Plan


class Trial:
    """Making one raises if the model cannot be fitted, or if its given predictions do not fit the folds."""

    def __init__(self, plan: Plan, model: Model, elsewhere: Deployment | None = None) -> None:
        """`elsewhere` is a deployment to predict at, in place of the plan's."""
        self.plan, self.problem = plan, make_problem(plan.sites, model, plan.study.holdout.seed)
        self.deployment = elsewhere or plan.deployment
        self.evidence = evidence_for(plan.sites, elsewhere, (), plan.study.holdout) if elsewhere else plan.evidence
        self.is_given = isinstance(model, GivenPredictions)
        self._given: dict[Split, Predictions] = {}
        if isinstance(model, GivenPredictions):
            try:
                self._given = given_predictions(model, plan.splits, plan.headline)
            except HoldoutError as error:
                raise HoldoutError(f'"{model.path.name}" is refused. {error}') from None
        self._running: list[CrossValidation] = []
        self._tunings: dict[Fold, Tuning] = {}

    @property
    def can_be_reported(self) -> bool:
        return not self.is_given or self.evaluation().is_whole

    @property
    def evidence_splits(self) -> tuple[Split, ...]:
        return self.evidence.splits if self.evidence else ()

    def tuning(self, fold: Fold) -> Tuning:
        return self._tunings.get(fold, UNTUNED)

    def begin(self, fitter: Fitter, splits: Iterable[Split]) -> Generator[Progress, None, list[RunningMean]]:
        """Tune for those of the splits that are new, and give their fits, for the fitter to run."""
        new = [split for split in splits if not any(split in each.means for each in self._running)]
        if self.is_given:
            return []
        if self.problem.model.is_nested:
            inner = {fold: self._inner(split, fold) for split in new for fold in split.feasible}
            self._tunings |= yield from tune(fitter, self.problem, inner)
        with_spread = self.evidence_splits if self.problem.model.gives_spread else ()
        self._running.append(CrossValidation(self.problem, new, self.tuning, with_spread))
        return list(self._running[-1].means.values())

    def final_fit(self, fitter: Fitter) -> Generator[Progress, None, FinalFit]:
        """It is tuned on all the rows, by the folds on which models are compared."""
        tuning = UNTUNED
        if self.problem.model.is_nested:
            tuning = (yield from tune(fitter, self.problem, {"all": self._inner(self.plan.deciding, None)}))["all"]
        return FinalFit(self.problem, self.plan.sites, tuning)

    def shuffles(self) -> dict[str, Permutation]:
        """To find which features help on the headline's rows, when those are held out and under random rows."""
        plan = self.plan
        if self.is_given or not self.problem.features.names or not plan.gap_splits:
            return {}
        splits = {"held_out": plan.headline, "random_rows": plan.gap_splits["rows"]}
        rows = plan.headline.tested_rows
        return {name: Permutation(self.problem, split, rows, self.tuning) for name, split in splits.items()}

    def _inner(self, split: Split, fold: Fold | None) -> Split:
        plan = self.plan
        deployment = self.deployment if fold and split in self.evidence_splits else plan.deployment
        inner = inner_split(split, fold.train if fold else plan.sites.rows, deployment, plan.study.holdout.seed)
        if inner is None:
            where = f"fold {fold.name} of {split.label}" if fold else "the table"
            raise HoldoutError(
                f"The training rows of {where} are too few or too close together to be split again for tuning. "
                "Use a narrower width, or leave out grid and select_features."
            )
        return inner

    def evaluation(self) -> Evaluation:
        """From the rounds so far."""
        tested = self._given | {split: each for cv in self._running for split, each in cv.predictions().items()}
        return Evaluation(self.plan, self.problem, tested, dict(self._tunings))
