"""A model and what it is to learn, as plain arrays that can travel to a worker."""

import hashlib
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from holdout_core.basics.arrays import Floats
from holdout_core.basics.errors import HoldoutError
from holdout_core.models.model import Model, Setting
from holdout_core.models.rescale import rescaling_for
from holdout_core.sites.checked import Sites
from holdout_core.sites.features import Features, features_of


@dataclass(frozen=True)
class Tuning:
    """What was chosen inside one training fold."""

    settings: tuple[tuple[str, Setting], ...] = ()
    features: tuple[str, ...] | None = None  # all, if they are not selected

    @property
    def settings_text(self) -> str:
        return ", ".join(f"{name} = {value}" for name, value in self.settings)

    @property
    def features_text(self) -> str:
        return ", ".join(self.features or ())


UNTUNED = Tuning()


@dataclass(frozen=True, eq=False)
class Problem:
    model: Model
    features: Features
    target: Floats  # in its own units, or the position of its class
    classes: int  # 0 for regression
    seed: int

    @cached_property
    def digest(self) -> str:
        """Changes whenever a round's predictions could. Stored fits are found by it."""
        features, model = self.features, self.model
        treated = [(name in features.levels, name in model.regional_average) for name in features.names]
        digest = hashlib.sha256(repr((treated, self.classes, model.key, model.log_target, self.seed)).encode())
        arrays = [*features.values.T, self.target]
        if any(map(rescaling_for, [*arrays, self.as_fitted(self.target[self.target > 0])])):
            digest.update(b"rescaled")
        if model.regional_average:
            arrays.append(features.site)
        if model.takes == "places":
            arrays += list(features.points.T)
        if model.takes == "raw":
            digest.update(repr([name in features.dates for name in features.names]).encode())
        if model.neighbour_average:
            arrays += [features.site, *features.points.T, np.array([model.neighbour_average])]
        for array in arrays:
            digest.update(as_bytes(array))
        return digest.hexdigest()

    def as_fitted(self, target: Floats) -> Floats:
        return np.log(target) if self.model.log_target else target

    def in_own_units(self, fitted: Floats) -> Floats:
        return np.exp(fitted) if self.model.log_target else fitted

    def variance_in_own_units(self, variance: Floats, fitted: Floats) -> Floats:
        return variance * np.exp(2 * fitted[:, 0]) if self.model.log_target else variance


def as_bytes(array: np.ndarray) -> bytes:
    """The same on every machine, and for each of the many bit patterns of NaN."""
    return np.where(np.isnan(array), np.inf, array).astype("<f8").tobytes()


def make_problem(sites: Sites, model: Model, seed: int) -> Problem:
    """Raises if the model cannot be fitted to these sites."""
    target = sites.data.target
    if not target:
        raise HoldoutError("There is no target. Name the column to predict (data.target in a study file).")
    if not np.ptp(sites.target[sites.rows]):
        raise HoldoutError(f'"{target}" is the same in every usable row, so there is nothing to predict. Change it.')
    if target in model.regional_average:
        raise HoldoutError(f'regional_average lists the target, "{target}". List the districts to average it over.')
    if (np.abs(sites.target[sites.rows]) > 1e30).any():
        raise HoldoutError(f'"{target}" holds numbers too large to score. Rescale or blank them.')
    model.check(sites)
    if model.log_target:
        _check_logarithm(sites)
    features = features_of(sites, model.columns, model.regional_average)
    return Problem(model, features, sites.target, len(sites.classes), seed)


def _check_logarithm(sites: Sites) -> None:
    target, low = sites.data.target, sites.rows[sites.target[sites.rows] <= 0]
    if sites.classes:
        raise HoldoutError(f'log_target is for numbers, and "{target}" holds classes. Turn it off.')
    if len(low):
        raise HoldoutError(
            f'log_target needs values above zero, and "{target}" is {sites.target[low[0]]:g} on '
            f"{sites.table.line(int(low[0]))}. Turn it off, or correct the {len(low):,} such cells."
        )
