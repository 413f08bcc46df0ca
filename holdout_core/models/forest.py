"""scikit-learn's random forest, grown in rounds whose mean equals the single forest."""

import math
from importlib import import_module
from importlib.util import find_spec
from typing import Annotated, Any, ClassVar, Literal, Self

import numpy as np
from pydantic import Field

from holdout_core.basics.errors import HoldoutError
from holdout_core.basics.limits import MAX_TREES
from holdout_core.models.model import Input, Model
from holdout_core.settings.section import changed
from holdout_core.sites.checked import Sites

ROUND_TREES = 25
_AUTO_MOST_TREES = 500
_TUNING_TREES = 50
_PYTHON_SECONDS = 0.0004  # for each tree
_ENGINES = {"sklearn": "sklearn.ensemble", "fast": "sklearnex.ensemble"}


class Forest(Model):
    kind: Literal["forest"] = "forest"
    trees: Annotated[int, Field(ge=1, le=MAX_TREES)] | Literal["auto"] = "auto"
    engine: Literal["sklearn", "fast"] = "sklearn"
    summary: ClassVar[str] = "Random forest: a sound first choice for most tables"
    usual_grid: ClassVar = {"min_samples_leaf": (1, 5, 20)}

    @property
    def takes(self) -> Input:
        return "trees"

    @property
    def for_tuning(self) -> Self:
        return changed(self, trees=min(sum(self.rounds), _TUNING_TREES))

    @property
    def gives_spread(self) -> bool:
        return self.engine == "sklearn" and sum(self.rounds) > 1

    @property
    def _is_plain(self) -> bool:
        return self.engine == "sklearn" and not self.grid

    def round_seconds(self, rows: int) -> float:
        growing = 4.5e-8 * rows * math.log2(rows + 1) * max(1, len(self.columns) // 3)
        return self.rounds[0] * (growing + (_PYTHON_SECONDS if self._is_plain else 2.5 * _PYTHON_SECONDS))

    def python_seconds(self, rows: int) -> float:
        return self.rounds[0] * _PYTHON_SECONDS if self._is_plain else self.round_seconds(rows)

    @property
    def title(self) -> str:
        return "random forest" if self.engine == "sklearn" else "random forest (fast engine)"

    @property
    def key(self) -> str:
        """The number of trees is no part of it, so that a larger forest goes on from a smaller."""
        return self.engine

    @property
    def rounds(self) -> tuple[int, ...]:
        most = _AUTO_MOST_TREES if self.trees == "auto" else self.trees
        return tuple(min(ROUND_TREES, most - grown) for grown in range(0, most, ROUND_TREES))

    @property
    def settles(self) -> bool:
        return self.trees == "auto"

    def check(self, sites: Sites) -> None:
        if self.engine == "fast" and not find_spec("sklearnex"):
            raise HoldoutError(
                'engine = "fast" needs scikit-learn-intelex, which runs on x86-64 Linux and Windows. Install '
                'the `fast` extra, or use engine = "sklearn".'
            )
        super().check(sites)

    def estimator(self, classes: bool, seed: int, number: int) -> Any:
        # Each tree draws one seed, so passing over the earlier rounds' draws gives the trees that follow them.
        random = np.random.RandomState(seed)
        random.randint(2**31 - 1, size=number * ROUND_TREES)
        trees = self.rounds[number]
        if self._is_plain:
            from holdout_core.models.trees import Trees

            return Trees(classes, random.randint(2**31 - 1, size=trees).tolist())
        forests = import_module(_ENGINES[self.engine])
        if classes:
            return forests.RandomForestClassifier(trees, max_features="sqrt", random_state=random, n_jobs=1)
        return forests.RandomForestRegressor(trees, max_features=1 / 3, random_state=random, n_jobs=1)
