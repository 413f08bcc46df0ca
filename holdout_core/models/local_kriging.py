"""Ordinary kriging from the nearest places, with a Matérn covariance and a nugget fitted by maximum likelihood."""

import warnings

import numpy as np
from scipy.spatial import KDTree
from sklearn.exceptions import ConvergenceWarning
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import ConstantKernel, Matern, WhiteKernel

from holdout_core.basics.arrays import Floats, evenly
from holdout_core.models.estimators import MeanEstimator, place_means

# The likelihood costs the cube of its places, so it takes this many, each with its nearest neighbour.
_LIKELIHOOD_PAIRS = 150
_CELLS_AT_ONCE = 1_000_000


class LocalKriging(MeanEstimator):
    def __init__(self, classes: bool, n_neighbors: int = 24, nu: float = 0.5) -> None:
        self.classes, self.n_neighbors, self.nu = classes, n_neighbors, nu

    def _learn(self, x: Floats, target: Floats) -> None:
        self.places_, self.means_ = place_means(x, target)
        self.tree_ = KDTree(self.places_)
        # Pairs of neighbours show the nugget, which places spread evenly would not.
        pairs = self.tree_.query(evenly(self.places_, _LIKELIHOOD_PAIRS), min(2, len(self.places_)))[1]
        some = np.unique(pairs)
        extent_km = float(np.linalg.norm(np.ptp(self.places_, axis=0))) or 1.0
        surface = ConstantKernel(0.7, (1e-3, 100)) * Matern(extent_km / 10, (extent_km / 1e4, 10 * extent_km), self.nu)
        with warnings.catch_warnings():
            # A bound is a sound answer: no nugget, or no pattern at all.
            warnings.simplefilter("ignore", ConvergenceWarning)
            process = GaussianProcessRegressor(surface + WhiteKernel(0.3, (1e-4, 10)), normalize_y=True)
            fitted = process.fit(self.places_[some], self.means_[some]).kernel_
        self.surface_, self.nugget_ = fitted.k1, fitted.k2.noise_level

    def _means(self, x: Floats) -> Floats:
        count = min(self.n_neighbors, len(self.places_))
        return np.concatenate(
            [self._kriged(some, count) for some in np.array_split(x, 1 + len(x) * count**2 // _CELLS_AT_ONCE)]
        )

    def _kriged(self, points: Floats, count: int) -> Floats:
        distances_km, nearest = self.tree_.query(points, range(1, count + 1))
        near = self.places_[nearest]
        between_km = np.sqrt(sum((along[:, :, None] - along[:, None]) ** 2 for along in near.transpose(2, 0, 1)))
        # The last row and column make the weights sum to one, so that the mean is the neighbours' own.
        system = np.ones((len(points), count + 1, count + 1))
        system[:, :count, :count] = self._covariance(between_km) + self.nugget_ * np.eye(count)
        system[:, count, count] = 0
        wanted = np.c_[self._covariance(distances_km), np.ones(len(points))]
        weights = np.linalg.solve(system, wanted[..., None])[:, :count]
        return (weights * self.means_[nearest]).sum(axis=1)

    def _covariance(self, distances_km: Floats) -> Floats:
        return self.surface_(np.zeros((1, 1)), distances_km.reshape(-1, 1)).reshape(distances_km.shape)
