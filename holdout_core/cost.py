"""What a run will take, worked out before it starts."""

from dataclasses import dataclass

from holdout_core.designs.fold import Split
from holdout_core.designs.inner import MOST_INNER_FOLDS
from holdout_core.fitting.fitter import likely_seconds
from holdout_core.fitting.pools import START_SECONDS
from holdout_core.fitting.tuning import candidates_of
from holdout_core.models.given import GivenPredictions
from holdout_core.models.model import Model
from holdout_core.study.candidates import Models, default_among, models_of
from holdout_core.study.plan import Plan


@dataclass(frozen=True)
class Cost:
    fits: int = 0
    seconds: float = 0.0  # if none is stored

    def __add__(self, other: "Cost") -> "Cost":
        return Cost(self.fits + other.fits, self.seconds + other.seconds)


def compared_splits(plan: Plan) -> list[Split]:
    """Those on which every model is fitted."""
    return list(dict.fromkeys((*plan.splits, plan.deciding)))


def cost_of_model(model: Model, splits: list[Split]) -> Cost:
    """Inner fits count too."""
    if isinstance(model, GivenPredictions):
        return Cost()
    outer = [fold.counts["train"] for split in splits for fold in split.feasible]
    inner = [
        fold.counts["train"] * 4 // 5
        for split in splits
        for fold in split.feasible
        for _ in range(min(MOST_INNER_FOLDS, max(3, len(split.feasible))))
    ]
    tried = candidates_of(model)
    seconds = likely_seconds(model, outer) + tried * likely_seconds(model.for_tuning, inner)
    return Cost(len(outer) + tried * len(inner), seconds)


def cost_of(plan: Plan, models: Models | None = None) -> Cost:
    """Of a whole run. The gap steps and the size control are fitted for the chosen model alone."""
    models = models_of(plan, models)
    compared = compared_splits(plan)
    # A control trains on as many sites as the split that it stands beside.
    unlisted = dict.fromkeys((*plan.evidence_splits, *plan.gap_splits.values()))
    further = [*(split for split in unlisted if split not in compared), *plan.controlled]
    chosen = models.get(plan.study.model.use or "") or models[default_among(models, plan.study.data)]
    costs = [cost_of_model(model, compared) for model in models.values()]
    return sum(costs, cost_of_model(chosen, further) + Cost(0, START_SECONDS))
