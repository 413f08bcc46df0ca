"""Which of several models to use, and how sure that is. All are scored on the same rows, so they compare in pairs."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from holdout_core.basics.arrays import Floats, Ints
from holdout_core.designs.fold import Split
from holdout_core.fitting.predictions import Predictions
from holdout_core.scoring.evaluation import rise_range, units_of
from holdout_core.scoring.ranges import FEWEST_UNITS

_DRAWS = 400
# Sites are gathered into this many units at most, which bounds the memory that the draws take.
_MOST_UNITS = 2000


@dataclass(frozen=True)
class Comparison:
    split: Split  # the folds that it rests on
    among: tuple[str, ...]
    best: str  # has the lowest error on them
    recommended: str
    tied: tuple[str, ...]  # the others that chance could put level with the recommended one
    flattery: float  # the share by which having been chosen lowers the winner's error; NaN with too few regions


def compare(tested: Mapping[str, Predictions], default: str) -> Comparison:
    """The `default` is recommended unless another model leads it by more than one standard error."""
    names, first = list(tested), tested[default]
    unit = np.unique(units_of(first), return_inverse=True)[1] % _MOST_UNITS
    losses = np.array([np.bincount(unit, each.weight * each.loss) for each in tested.values()])
    count = losses.shape[1]
    handicap = np.zeros(len(names))
    if count >= FEWEST_UNITS:
        handicap = np.sqrt(count) * (losses - losses[names.index(default)]).std(axis=1, ddof=1)

    def winner(totals: Floats) -> Ints:
        """For each line of totals. An exact tie goes to the default."""
        return (totals + handicap + 1e-9 * totals * (np.array(names) != default)).argmin(axis=-1)

    recommended = names[winner(losses.sum(axis=1))]
    ranges = {name: rise_range(each, tested[recommended]) for name, each in tested.items() if name != recommended}
    tied = tuple(name for name, (low, _) in ranges.items() if not low > 0)
    flattery = np.nan
    if count >= FEWEST_UNITS:
        # Tsamardinos et al. 2018: choose again on a draw of the units, and score that choice on those left out.
        drawn = np.random.RandomState(0).multinomial(count, np.full(count, 1 / count), _DRAWS)
        left_out = (drawn == 0) @ losses.T
        again = left_out[np.arange(_DRAWS), winner(drawn @ losses.T)].sum()
        own = left_out[:, names.index(recommended)].sum()
        flattery = max(0.0, (again / own) ** first.split.sites.metric.power - 1) if own else 0.0
    return Comparison(first.split, tuple(names), names[losses.sum(axis=1).argmin()], recommended, tied, float(flattery))
