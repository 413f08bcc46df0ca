"""Features that are an average of the target over each site's neighbours.

A smooth honest driver also resembles a local mean of the target. But the same local mean of the driver
resembles it at least as well, since neither knows the noise in the neighbours' targets. A leak is the other
way round: it follows that noise, and averaging it again loses it. So each feature is paired with the local
means that it fits best, and is a leak if it fits one far better than its own local mean does.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from holdout_core.basics.arrays import Floats, Ints
from holdout_core.checks.local_means import KernelMeans, LocalMeans, Neighbourhoods, local_means, neighbourhoods
from holdout_core.checks.rounding import written_step
from holdout_core.sites.checked import Sites
from holdout_core.sites.features import Features

_MOST_SAMPLED, _FEWEST_SAMPLED = 120, 20
_FEWEST_EXACT = 15
_MOST_CLASSES = 8
# Of a wider table, only this many of the likeliest features are searched in full.
_MOST_FEATURES = 60
_MOST_TRIED = 3
# A local mean is tried only if the feature leaves less than this share of its variance unexplained.
_MOST_UNEXPLAINED = 0.4
# A leak's miss as a share of its own local mean's: without its rounding, and with it. Honest features are near 1.
_CLOSE, _CLOSE_IF_ROUNDED = 0.25, 0.5

_Change = Callable[[Floats], Floats]


@dataclass(frozen=True, eq=False)
class _Match:
    """The one local mean, of a family, that a feature fits best."""

    unexplained: float
    near: Neighbourhoods
    family: LocalMeans | KernelMeans
    column: int
    of_target: Floats  # at each sampled row


def neighbour_averages(sites: Sites, features: Features) -> set[str]:
    """The names of the features that were made from the target at nearby sites."""
    numeric = [column for column, name in enumerate(features.names) if name not in features.levels]
    if not numeric or len(sites.places) < _FEWEST_SAMPLED:
        return set()
    places = np.linspace(0, len(sites.places) - 1, min(len(sites.places), _MOST_SAMPLED))
    sampled = sites.place_row[places.round().astype(int)]
    site_row = np.empty(len(sites.site_names), np.int64)
    site_row[sites.site[sites.rows]] = sites.rows
    at_sampled = np.column_stack([_standard(features.values[sampled, column]) for column in numeric])
    strength = _unexplained(at_sampled, _standard(sites.target[sampled, None]))[:, 0]
    strongest = [numeric[each] for each in np.argsort(strength)[:_MOST_TRIED]]

    def is_leak(column: int, match: _Match) -> bool:
        rows = site_row[match.near.members] if match.near.by_site else match.near.members
        mean = match.family.one(match.column)

        def local_mean(of: int) -> Floats:
            return mean.of(_standard(features.values[rows[:, : mean.weights.shape[-1]], of]))[:, 0]

        values = features.values[sampled, column]
        if not _follows_noise(values, match.of_target, local_mean(column)):
            return False
        # The neighbours' average of a very strong predictor is nearly that of the target, and is honest.
        rivals = [local_mean(other) for other in strongest if other != column]
        shares = _unexplained(_standard(values[:, None]), np.column_stack([match.of_target, *rivals]))[0]
        return bool(shares[0] <= 2 * shares.min() + 1e-9)

    if len(numeric) > _MOST_FEATURES:
        likeliest = np.argsort(_rough_fit(sites, sampled, at_sampled), kind="stable")[:_MOST_FEATURES]
        numeric, at_sampled = [numeric[each] for each in likeliest], at_sampled[:, likeliest]
    matches = zip(numeric, _best_matches(sites, sampled, at_sampled), strict=True)
    return {features.names[column] for column, best in matches if any(is_leak(column, match) for match in best)}


def _rough_fit(sites: Sites, sampled: Ints, values: Floats) -> Floats:
    """The least that each column of `values` leaves unexplained, of the plainest local means."""
    least = np.ones(values.shape[1])
    for near in islice(neighbourhoods(sites, sampled), 2):
        for family in islice(local_means(near), 1):
            for form, _ in _forms(sites):
                least = np.minimum(least, _unexplained(values, family.of(form[near.members])).min(axis=1))
    return least


def _best_matches(sites: Sites, sampled: Ints, values: Floats) -> list[list[_Match]]:
    """For each column of `values`, the few local means of the target that it fits best."""
    forms = [(form, sites.site_means(form), back) for form, back in _forms(sites)]
    best: list[list[_Match]] = [[] for _ in values.T]
    for near in neighbourhoods(sites, sampled):
        families = list(local_means(near))
        for of_rows, of_sites, back in forms:
            at_members = (of_sites if near.by_site else of_rows)[near.members]
            for family in families:
                plain = family.of(at_members)
                for means in (plain, back(plain)) if back else (plain,):
                    shares = _unexplained(values, means)
                    for feature in np.flatnonzero(shares.min(axis=1) < _MOST_UNEXPLAINED):
                        column = int(shares[feature].argmin())
                        match = _Match(shares[feature, column], near, family, column, means[:, column].copy())
                        ranked = sorted([*best[feature], match], key=lambda each: each.unexplained)
                        best[feature] = ranked[:_MOST_TRIED]
    return best


def _forms(sites: Sites) -> Iterator[tuple[Floats, _Change | None]]:
    """What may have been averaged, in standard units, and what may have been done to its mean afterwards."""
    target = np.where(sites.usable, sites.target, np.nan)
    if sites.classes:
        commonest = np.argsort(-np.bincount(target[sites.rows].astype(int)), kind="stable")
        # Of two classes, each one's share tells the other's.
        for each in commonest[: 1 if len(commonest) == 2 else _MOST_CLASSES]:
            yield (target == each) * 1.0, None
        return
    lowest, highest, mean, spread = (measure(target[sites.rows]) for measure in (np.min, np.max, np.mean, np.std))
    # Over a narrow range a logarithm is as good as a straight line.
    if lowest < 0 or highest <= 1.1 * lowest:
        yield _standard(target), None
        return
    # Where there are zeros, people take the logarithm of one more.
    shift = 0 if lowest > 0 else 1
    yield _standard(target), lambda means: np.log(np.maximum(means * spread + mean, lowest) + shift)
    logs = np.log(target + shift)
    log_spread = np.nanstd(logs)
    yield _standard(logs), lambda means: np.exp(means * log_spread)


def _standard(values: Floats) -> Floats:
    """With mean 0 and spread 1, so that no units or offset can cost precision."""
    known = values[np.isfinite(values)]
    if not len(known) or not known.std():
        return values * 0
    return (values - known.mean()) / known.std()


def _unexplained(values: Floats, means: Floats) -> Floats:
    """One minus the squared correlation of each feature with each mean, over the rows that have both."""
    has_value, has_mean = np.isfinite(values), np.isfinite(means)
    values, means = np.where(has_value, values, 0).T, np.where(has_mean, means, 0)
    # Features with the same gaps, as most have, share the sums that need no feature's values.
    if has_value.all():
        has_value = has_value[:, :1]
    value_weights, mean_weights = has_value.T * 1.0, has_mean * 1.0
    rows = value_weights @ mean_weights
    value_sums, mean_sums = values @ mean_weights, value_weights @ means
    value_spread = rows * (values**2 @ mean_weights) - value_sums**2
    mean_spread = rows * (value_weights @ means**2) - mean_sums**2
    together = rows * (values @ means) - value_sums * mean_sums
    telling = (rows >= _FEWEST_SAMPLED) & (value_spread > 1e-6) & (mean_spread > 1e-6)
    return np.where(telling, 1 - together**2 / np.where(telling, value_spread * mean_spread, 1), 1)


def _follows_noise(values: Floats, of_target: Floats, of_feature: Floats) -> bool:
    """Whether a feature fits a local mean of the target far better than the feature's own local mean does."""
    known = np.isfinite(values) & np.isfinite(of_target) & np.isfinite(of_feature)
    values, of_target, of_feature = values[known], of_target[known], of_feature[known]
    if len(values) < _FEWEST_SAMPLED:
        return False
    miss, noise = _miss(values, of_target), _miss(of_feature, of_target)
    # A noise of next to nothing is that of arithmetic. And a few odd rows can agree by chance.
    if noise.mean() < 1e-8 or noise.sum() ** 2 < 4 * (noise**2).sum():
        return False
    step = written_step(values) / values.std()
    # Rounding to a step adds a twelfth of its square to the variance.
    if miss.mean() <= min(_CLOSE**2 * noise.mean() + step**2 / 12, _CLOSE_IF_ROUNDED**2 * noise.mean()):
        return True
    # Ties, and rows dropped since the feature was made, spoil some rows and leave the others exact.
    slack = max(step, 1e-3 * np.sqrt(np.median(noise)))
    if slack > 0.02 * np.sqrt(np.median(noise)):
        return False
    exact = _most_on_a_line(values, of_target, slack)
    return exact >= max(_FEWEST_EXACT, len(values) / 5) and exact > 3 * _most_on_a_line(of_feature, of_target, slack)


def _most_on_a_line(values: Floats, of_target: Floats, slack: float) -> int:
    """The most distinct values that lie on one straight line, of the lines through two far-apart rows."""
    values, first = np.unique(_standard(values).round(9), return_index=True)
    of_target = _standard(of_target)[first]
    half = len(values) // 2
    low, high = np.meshgrid(np.arange(0, half, 2), np.arange(half, len(values), 2))
    low, high = low.reshape(-1, 1), high.reshape(-1, 1)
    slope = (of_target[high] - of_target[low]) / (values[high] - values[low])
    on_line = np.abs(of_target - of_target[low] - slope * (values - values[low])) <= slack
    # A level line runs through every row whose neighbours are all 0, or all of one class.
    return int(on_line[np.abs(slope[:, 0]) > 0.5].sum(axis=1).max(initial=0))


def _miss(values: Floats, of_target: Floats) -> Floats:
    """Each row's squared distance from the best straight line, in units of the variance of `of_target`."""
    values, of_target = _standard(values), _standard(of_target)
    return (of_target - values * (values * of_target).mean()) ** 2
