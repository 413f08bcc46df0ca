"""scikit-learn's trees, grown just as its random forest grows them.

The forest's wrapper clones and checks each tree, which on a small table takes longer than growing it. A test holds
the two equal.
"""

from typing import Any, Self

import numpy as np
import sklearn
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from holdout_core.basics.arrays import Floats


class Trees:
    """It takes arrays of single precision with no gaps, and checks nothing."""

    def __init__(self, classes: bool, seeds: list[int]) -> None:
        self._classes, self._seeds = classes, seeds

    def fit(self, x: Any, y: Any) -> Self:
        self.classes_ = np.unique(y)
        self.estimators_ = []
        # Seeding one generator again is far quicker than making another.
        random = np.random.RandomState(0)
        with sklearn.config_context(skip_parameter_validation=True, assume_finite=True):
            for seed in self._seeds:
                random.seed(seed)
                times_drawn = np.bincount(random.randint(0, len(y), len(y)), minlength=len(y)).astype(float)
                random.seed(seed)
                if self._classes:
                    tree = DecisionTreeClassifier(max_features="sqrt", random_state=random)
                else:
                    tree = DecisionTreeRegressor(max_features=1 / 3, random_state=random)
                self.estimators_.append(tree.fit(x, y, times_drawn, check_input=False))
        return self

    def predict_proba(self, x: Any) -> Floats:
        x = np.ascontiguousarray(x)
        total: Any = sum(tree.tree_.predict(x) for tree in self.estimators_)
        return total / len(self.estimators_)

    def predict(self, x: Any) -> Floats:
        return self.predict_proba(x)[:, 0]

    @property
    def feature_importances_(self) -> Floats:
        total: Any = sum(tree.tree_.compute_feature_importances() for tree in self.estimators_)
        return total / (total.sum() or 1)
