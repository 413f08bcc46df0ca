"""How each feature's distribution differs between train, test and deployment."""

import numpy as np
import pandas as pd

from holdout_core.basics.arrays import Floats, evenly
from holdout_core.designs.fold import Fold
from holdout_core.sites.features import Features

_BINS = 14
_MOST_ROWS = 20_000


def feature_shift(features: Features, fold: Fold, planned: Features | None) -> pd.DataFrame:
    """A line for each feature, set of rows and bin, most shifted feature first.

    `shift` is the share of rows that would have to change bin to match training: deployment's, if it has
    features, and otherwise the test rows'.
    """
    sets = {
        role: features.values[evenly(rows, _MOST_ROWS)] for role, rows in (("train", fold.train), ("test", fold.test))
    }
    if planned:
        sets["deployment"] = evenly(planned.values, _MOST_ROWS)
    tables = []
    for column, name in enumerate(features.names):
        known = {role: values[np.isfinite(values[:, column]), column] for role, values in sets.items()}
        known = {role: values for role, values in known.items() if len(values)}
        if "train" not in known or len(known) < 2:
            continue
        shares, bins = _binned(known, (planned or features).levels.get(name))
        shift = np.abs(shares[list(shares)[-1]] - shares["train"]).sum() / 2
        tables += [bins.assign(feature=name, role=role, share=share, shift=shift) for role, share in shares.items()]
    if not tables:
        return pd.DataFrame(columns=["value", "label", "feature", "role", "share", "shift"])
    return pd.concat(tables, ignore_index=True).sort_values("shift", ascending=False, kind="stable")


def _binned(known: dict[str, Floats], levels: tuple[str, ...] | None) -> tuple[dict[str, Floats], pd.DataFrame]:
    if levels:
        shares = {role: np.bincount(v.astype(int), minlength=len(levels)) / len(v) for role, v in known.items()}
        common = np.sort(np.argsort(-sum(shares.values()), kind="stable")[:8])
        bins = pd.DataFrame({"value": np.nan, "label": [*(levels[each] for each in common), "(others)"]})
        shares = {role: np.r_[share[common], max(0, 1 - share[common].sum())] for role, share in shares.items()}
        shown = len(common) + (len(common) < len(levels))
        return {role: share[:shown] for role, share in shares.items()}, bins[:shown]
    middles = np.unique(np.concatenate(list(known.values())))
    if len(middles) > 2 * _BINS:
        ends = np.array([np.quantile(values, [0.01, 0.99]) for values in known.values()])
        # Fewer bins for fewer rows, or chance alone would look like a shift.
        edges = np.histogram_bin_edges(ends, int(np.clip(min(map(len, known.values())) // 15, 5, _BINS)))
        middles = (edges[:-1] + edges[1:]) / 2
    between = (middles[:-1] + middles[1:]) / 2
    shares = {
        role: np.bincount(np.searchsorted(between, v), minlength=len(middles)) / len(v) for role, v in known.items()
    }
    return shares, pd.DataFrame({"value": middles, "label": ""})
