import numpy as np
import pandas as pd
import pytest
from scipy.stats import wasserstein_distance

from holdout_core import plan_folds


def test_a_large_fold_samples_its_distances_but_not_its_smallest_gap():
    table = pd.DataFrame(np.random.RandomState(0).uniform(-50, 50, (40_000, 2)), columns=["x", "y"])
    disc = {"kind": "discs", "regions": [{"x": 0, "y": 0, "radius_km": 35}]}
    [fold] = plan_folds(table, x="x", y="y", crs="km", buffers_km=[3], designs={"disc": disc}).headline.folds
    assert len(fold.site_distances_km) <= 5000 < len(fold.test) / 2
    assert fold.min_gap_km == pytest.approx(fold.distances_km.min(), abs=1e-12)
    assert wasserstein_distance(fold.site_distances_km, fold.distances_km) < 0.02 * fold.distances_km.mean()
