"""All preprocessing, fitted on one fold's training rows alone."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, OrdinalEncoder, TargetEncoder

from holdout_core.basics.arrays import Floats, Ints
from holdout_core.models.neighbour_average import NeighbourAverage
from holdout_core.models.problem import UNTUNED, Problem, Tuning
from holdout_core.models.rescale import Rescaling, rescaling_for
from holdout_core.sites.features import Features
from holdout_core.sites.metric import as_predicted

_INNER_FOLDS = 5


class Preparation:
    """What some training rows teach about the columns. It holds none of those rows."""

    def __init__(self, problem: Problem, tuning: Tuning = UNTUNED) -> None:
        self.tuning, self.names = tuning, problem.features.names
        self._model, self._classes, self._seed = problem.model, problem.classes, problem.seed
        self._encoders: dict[str, Any] = {}
        self._neighbours: NeighbourAverage | None = None
        self.target_rescaling = Rescaling()

    def fit_transform(self, training: Features, y: Floats) -> tuple[Any, Floats]:
        """The training rows and their target, as the estimator takes them."""
        training = self._selected(training)
        self.feature_of_column: Ints = np.arange(len(training.names))
        if self._model.takes in ("raw", "places"):
            return self.transform(training), y
        self._medians = pd.DataFrame(training.values).median().fillna(0).to_numpy()
        self._encoders = {name: self._encoder(name, training, y) for name in training.levels}
        if self._model.neighbour_average:
            # Of two classes, one's share says it all.
            target = as_predicted(y, self._classes)[:, int(self._classes == 2) :]
            self._neighbours = NeighbourAverage(self._model.neighbour_average, training.points, training.site, target)
        blocks = self._blocks(training, y)
        # The feature that each column came from. The neighbours' average counts as one more.
        self.feature_of_column = np.repeat(np.arange(len(blocks)), [block.shape[1] for block in blocks])
        columns = np.hstack(blocks)
        if self._model.takes == "trees":
            self._rescalings = [rescaling_for(column) for column in columns.T]
            self.target_rescaling = rescaling_for(y) or Rescaling()
        return self._finished(columns, training), (y - self.target_rescaling.origin) / self.target_rescaling.unit

    def transform(self, features: Features) -> Any:
        features = self._selected(features)
        if self._model.takes == "places":
            return features.points
        if self._model.takes == "raw":
            return features.as_frame()
        return self._finished(np.hstack(self._blocks(features)), features)

    def _selected(self, features: Features) -> Features:
        return features if self.tuning.features is None else features.select(self.tuning.features)

    def _blocks(self, features: Features, y: Floats | None = None) -> list[Floats]:
        """The columns made from each feature. Given the target, the encoders are fitted first."""
        blocks = []
        for name, values, median in zip(features.names, features.values.T[..., None], self._medians, strict=True):
            if name not in self._encoders:
                blocks.append(np.where(np.isnan(values), median, values))
            elif y is None:
                blocks.append(self._encoders[name].transform(values))
            else:
                blocks.append(self._encoders[name].fit_transform(values, y))
        if self._neighbours:
            blocks.append(self._neighbours.at(features.points, features.site))
        return blocks

    def _finished(self, columns: Floats, features: Features) -> Any:
        if self._model.takes == "trees":
            for number, rescaling in enumerate(self._rescalings):
                if rescaling:
                    columns[:, number] = rescaling.apply(columns[:, number])
            return columns.astype(np.float32)
        names: list[str] = []
        for name in features.names:
            names.extend(self._encoders[name].get_feature_names_out([name]) if name in self._encoders else [name])
        names += [f"neighbour_average_{each}" for each in range(columns.shape[1] - len(names))]
        return pd.DataFrame(columns, columns=names)

    def _encoder(self, name: str, training: Features, y: Floats) -> Any:
        if name in self._model.regional_average:
            encoder = self._regional_average(training.site, y)
        elif self._model.takes == "trees":
            encoder = OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1, encoded_missing_value=-2)
        else:
            # A tree can cut numbered labels apart; most other models would read an order into them.
            encoder = OneHotEncoder(handle_unknown="ignore", sparse_output=False, max_categories=100)
        # The caller may have asked all of scikit-learn for DataFrames.
        return encoder.set_output(transform="default")

    def _regional_average(self, site: Ints, y: Floats) -> Any:
        """Mean target by label. A training row gets the mean from other sites, as a test row will."""
        sites, site = np.unique(site, return_inverse=True)
        if len(sites) < 2:
            return FunctionTransformer(np.zeros_like, feature_names_out="one-to-one")
        inner = (np.random.RandomState(self._seed).permutation(len(sites)) % _INNER_FOLDS)[site]
        splits = [(np.flatnonzero(inner != fold), np.flatnonzero(inner == fold)) for fold in np.unique(inner)]
        many_classes = self._classes and len(np.unique(y)) > 2
        return TargetEncoder(target_type="multiclass" if many_classes else "continuous", smooth=1.0, cv=splits)
