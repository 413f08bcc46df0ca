"""Features that already hold the answer, or that were prepared with every row in view."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from holdout_core.basics.arrays import Floats, Ints
from holdout_core.basics.wording import listed
from holdout_core.checks.check import Flaw, check
from holdout_core.checks.neighbour_leaks import neighbour_averages
from holdout_core.checks.rounding import written_step
from holdout_core.sites.checked import Sites
from holdout_core.sites.features import Features

_FEWEST_GROUPS = 4
# A match counts when an honest feature would show it less often than this.
_BY_CHANCE = 1e-3
_MOST_GROUPS = 3000
# A strong honest predictor may rank a few dozen rows without a slip, but not more.
_FEWEST_RISES = 50


@check("leaked-preprocessing", "hold", "No column is declared as prepared over all rows", "data")
def declared_preprocessing(sites: Sites, features: Features) -> Iterator[Flaw]:
    if sites.data.preprocessed:
        yield Flaw(
            "Columns were imputed, scaled or encoded over all rows, so test rows helped to shape training.",
            "Start from the raw columns. Imputing and encoding are then done inside each fold.",
        )


@check("leaked-feature", "hold", "No feature was found to be made from the target", "data")
def leaked_features(sites: Sites, features: Features) -> Iterator[Flaw]:
    if not sites.data.target:
        return
    from_neighbours = neighbour_averages(sites, features)
    for name, values in zip(features.names, features.values.T, strict=True):
        is_text = name in features.levels
        if leak := _leak(sites, values, is_text):
            yield Flaw(
                f'The feature "{name}" is {leak}, so it hands each test row its own answer.',
                "Remove it. For an average by district, list the district under regional_average instead.",
            )
        elif name in from_neighbours:
            yield Flaw(
                f'The feature "{name}" is an average of the target at nearby sites, made over all rows, so it '
                "hands held-out sites each other's answers.",
                'Remove it, and set neighbour_average under [model] ("Average of the nearest sites" in the '
                "dashboard's Options). That average is made inside each fold.",
            )


@check("prescaled-feature", "warn", "No feature looks prepared over all rows", "data")
def prescaled_features(sites: Sites, features: Features) -> Iterator[Flaw]:
    scaled = []
    for name, values in zip(features.names, features.values.T, strict=True):
        if name not in features.levels and (sign := _prescaled(values[np.isfinite(values)])):
            scaled.append(f'"{name}" ({sign})')
    if scaled:
        yield Flaw(
            f"These look prepared over all rows: {listed(scaled)}.",
            "Use the raw columns if you can. If they were prepared so, declare it (preprocessed = true).",
        )


def _leak(sites: Sites, values: Floats, is_text: bool) -> str:
    known = np.isfinite(values) & np.isfinite(sites.target)
    values, target = values[known], sites.target[known]
    group, levels = pd.factorize(values)
    if len(levels) < 2:
        return ""
    if sites.classes and len(levels) == len(np.unique(target)) <= len(values) / 3:
        first = np.unique(group, return_index=True)[1]
        if (target[first][group] == target).all():
            return "the target under other labels"
    if is_text:
        return ""

    step = written_step(levels)
    if len(levels) > _MOST_GROUPS:
        # A match must hold in every group, so a few thousand whole groups settle it.
        some = group < _MOST_GROUPS
        group, target, levels = group[some], target[some], levels[:_MOST_GROUPS]
    if sites.classes:
        shares = (_summarises(levels, group, (target == c) * 1.0, step, "mean") for c in np.unique(target))
        return "the share of a class in each group, over all rows" if any(shares) else ""
    if _keeps_order(levels[group], target):
        return "the target itself on another scale"
    for form in (target, *([np.log(target)] if target.min() > 0 else [])):
        if _is_rescaled(levels[group], form, step):
            return "the target itself, perhaps rescaled or rounded"
        for statistic in ("mean", "median"):
            if _summarises(levels, group, form, step, statistic):
                return f"the {statistic} target of each group, over all rows"
    # The other way round: the logarithm of a mean, which is no mean of logarithms.
    if target.min() >= 0 and _summarises(levels, group, target, step, "mean", logged=True):
        return "the logarithm of the mean target of each group, over all rows"
    return ""


def _keeps_order(values: Floats, target: Floats) -> bool:
    """Whether the values rank the rows just as the target does, as its logarithm, root or rank would."""
    for signed in (values, -values):
        order = np.lexsort((target, signed))
        rises = np.diff(target[order])
        if rises.min() >= 0 and np.count_nonzero(rises * np.diff(signed[order])) >= _FEWEST_RISES:
            return True
    return False


def _line(values: Floats, of: Floats) -> tuple[float, Floats]:
    """The slope of the best straight line from `of` to `values`, and what it leaves."""
    of, values = of - of.mean(), values - values.mean()
    slope = float(of @ values / (of @ of)) if of.any() else 0.0
    return slope, values - slope * of


def _slack(values: Floats, step: float) -> float:
    """Half a step of rounding and as much for the fitted line; or a trace, if scaling hid the rounding."""
    return max(step, 1e-4 * float(values.std()))


def _is_rescaled(values: Floats, target: Floats, step: float) -> bool:
    if np.array_equal(values, target):
        return True
    distinct = len(np.unique(values))
    if distinct < _FEWEST_GROUPS or not np.ptp(target):
        return False
    # Either may be the rounded one.
    for rounded, exact, its_step in ((values, target, step), (target, values, written_step(target))):
        miss = min(np.abs(_line(rounded, exact)[1]).max(), np.abs(rounded - exact).max())
        fine = min(distinct, len(np.unique(rounded))) >= 10 and len(values) >= 20
        if miss <= 1e-4 * rounded.std() or (fine and miss <= 0.6 * its_step):
            return True
    return False


def _summarises(levels: Floats, group: Ints, target: Floats, step: float, statistic: str, logged: bool = False) -> bool:
    """Whether each distinct value is its own group's mean or median target, or its logarithm, perhaps rescaled."""
    if len(levels) < _FEWEST_GROUPS:
        return False
    summary = pd.Series(target).groupby(group).agg(statistic).to_numpy()
    if logged and summary.min() <= 0:
        return False
    shown = np.log(summary) if logged else summary
    slope, left = _line(levels, shown)
    if np.abs(left).max() > _slack(levels, step) or not slope:
        return False
    # An honest feature misses each group's summary by that group's sampling noise. With coarse values, such
    # as a grade from 1 to 5, rounding hides that noise and a match proves nothing.
    sizes = np.bincount(group)
    within = np.sqrt(((target - summary[group]) ** 2).sum() / max(1, len(target) - len(levels)))
    if not within:
        return False
    unscaled = np.abs(levels - shown).max() <= 0.501 * _slack(levels, step)
    miss = max(np.abs(left).max(), 1e-12 * levels.std())
    noise = abs(slope) * within / np.sqrt(sizes) / (summary if logged else 1)
    chances = np.sort(np.minimum(1, 0.8 * miss / noise))
    # A fitted line can pass through two groups for nothing.
    return bool(np.log(chances[0 if unscaled else 2 :]).sum() < np.log(_BY_CHANCE))


def _prescaled(values: Floats) -> str:
    if len(values) < 20 or len(np.unique(values[:5000])) < 10:
        return ""
    mean, spread = values.mean(), values.std()
    if abs(mean) < 1e-3 and min(abs(spread - 1), abs(values.std(ddof=1) - 1)) < 1e-3:
        return "mean 0 and spread 1"
    if values.min() == 0 and values.max() == 1 and ((values == 0) | (values == 1)).sum() <= 4:
        return "from exactly 0 to exactly 1"
    return "gaps filled with the mean" if _filled_with_mean(values) else ""


def _filled_with_mean(values: Floats) -> bool:
    """Whether the mean itself is a common value, and stands out: by how common, or by how finely written."""
    mean = values.mean()
    at_mean = np.abs(values - mean) <= 1e-6 * values.std() + 4 * np.spacing(abs(mean))
    if at_mean.sum() < 5 or at_mean.all():
        return False
    others, repeats = np.unique(values[~at_mean], return_counts=True)
    return bool(at_mean.sum() > 2 * repeats.max() or written_step(values) < 0.75 * written_step(others))
