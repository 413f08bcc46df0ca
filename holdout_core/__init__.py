"""Spatial Holdout: how wrong will a model be where it is going to be used?"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from holdout_core.basics.errors import HoldoutError
from holdout_core.version import __version__

if TYPE_CHECKING:
    from holdout_core.api import (
        Forecast,
        Plan,
        Result,
        Split,
        buffered_region_split,
        evaluate,
        plan_folds,
        predict,
        write_predictions,
        write_results,
    )

__all__ = [
    "Forecast",
    "HoldoutError",
    "Plan",
    "Result",
    "Split",
    "__version__",
    "buffered_region_split",
    "evaluate",
    "plan_folds",
    "predict",
    "write_predictions",
    "write_results",
]


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that `holdout --help` and the workers do not wait for them.
    if name not in __all__:
        raise AttributeError(f"module 'holdout_core' has no attribute {name!r}")
    return getattr(import_module("holdout_core.api"), name)


def __dir__() -> list[str]:
    return __all__
