"""Loading, while the user reads the first page, what the later ones will need."""

import threading
from functools import cache
from importlib import import_module

_MODULES = ("holdout_core.fitting.work", "holdout_core.models.trees", "sklearn.cluster", "sklearn.metrics")


@cache
def warm_up() -> None:
    """Once for each process, in the background."""
    threading.Thread(target=_load, daemon=True).start()


def _load() -> None:
    for name in _MODULES:
        import_module(name)
