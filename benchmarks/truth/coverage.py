"""How often the 90% ranges of a score, and of its gap to random rows, hold the true value."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from holdout_core.scoring.ranges import error_range, gap_range


@dataclass(frozen=True)
class Skew:
    """Standard deviations of logarithms."""

    unit_loss: float
    row_variance: float
    unit_size: float


SKEWS = {"mild": Skew(0.3, 0, 0), "unequal": Skew(0.7, 0, 0.8), "severe": Skew(1, 1, 0.8)}
# Units, and the typical rows in each.
SIZES = ((3, 60), (5, 60), (10, 30), (30, 1), (300, 5))


def covered(units: int, rows: int, skew: Skew, draws: int, seed: int) -> tuple[float, float]:
    """The share of draws whose error range, and whose gap range, holds the truth, which is 1 for both."""
    random = np.random.RandomState(seed)

    def mean_one(spread: float, count: int) -> np.ndarray:
        return random.lognormal(-(spread**2) / 2, spread, count)

    hits = np.zeros(2)
    for _ in range(draws):
        unit = np.repeat(np.arange(units), np.maximum(1, rows * mean_one(skew.unit_size, units)).astype(int))
        variance = mean_one(skew.unit_loss, units)[unit] * mean_one(skew.row_variance, len(unit))
        miss = random.normal(size=len(unit))
        # The other design misses the same rows much as this one does, with a gap that differs by unit.
        other = variance * (0.8 * miss + 0.6 * random.normal(size=len(unit))) ** 2
        loss, weight = variance * miss**2, np.ones(len(unit))
        gap = mean_one(0.6 * skew.unit_loss, units)[unit]
        ranges = error_range(loss, weight, unit), gap_range(loss * gap, other, weight, unit)
        hits += [low <= 1 <= high for low, high in ranges]
    return hits[0] / draws, hits[1] / draws


def coverage_table(draws: int, seed: int) -> pd.DataFrame:
    table: dict[int, dict[str, str]] = {}
    for units, rows in SIZES:
        found = {name: covered(units, rows, skew, draws, seed) for name, skew in SKEWS.items()}
        table[units] = {
            f"{of}, {name}": f"{shares[at]:.0%}"
            for at, of in enumerate(("Score", "Gap"))
            for name, shares in found.items()
        }
    return pd.DataFrame(table).T.rename_axis("Units")
