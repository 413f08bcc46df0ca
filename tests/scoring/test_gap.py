"""The gap is put down to the cause that was planted in simulated tables."""

import numpy as np
import pandas as pd
import pytest
from sklearn.neighbors import KNeighborsRegressor

from holdout_core import evaluate
from holdout_core.demos.fields import field
from holdout_core.views.gap_steps import cause_sentence
from tests.builders import ROWS, discs, evaluated, survey

CENTRES = [(x, y) for x in (12, 37, 62, 87) for y in (12, 37, 62, 87)]


def planted(cause, seed):
    """400 wells of three rows. The model sees only where they are, and the target has one part that it can learn."""
    random = np.random.RandomState(seed)
    points = random.uniform(0, 100, (400, 2))
    well = np.repeat(np.arange(400), 3)
    learnable = {
        "sites": random.normal(size=400),
        "regions": field(points, 15, random),
        "buffer": field(points, 60, random),
        None: np.zeros(400),
    }[cause]
    noise = random.normal(0, 0.1 if cause == "sites" else 0.4, len(well))
    table = pd.DataFrame({"well": well, "x": points[well, 0], "y": points[well, 1], "v": learnable[well] + noise})
    # The buffer can matter most only where the regions are small beside it.
    radius_km, width_km = (4, 30) if cause == "buffer" else (11, 1)
    return evaluate(
        table,
        estimator=KNeighborsRegressor(2 if cause == "sites" else 12),
        **{"x": "x", "y": "y", "crs": "km", "site": "well", "target": "v", "features": ["x", "y"]},
        designs={"areas": discs(*((x, y, radius_km) for x, y in CENTRES))},
        buffers_km=[width_km],
    )


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize(
    ("cause", "words"),
    [
        ("sites", "gap comes from other rows of the same well"),
        ("regions", "gap comes from neighbours in the same region"),
        ("buffer", "gap comes from sites within the 30 km buffer"),
        (None, "This test shows no gap to explain"),
    ],
)
def test_the_gap_is_put_down_to_its_planted_cause(cause, words, seed):
    result = planted(cause, seed)
    assert (result.gap.cause and result.gap.cause.name) == cause
    assert cause_sentence(result).split(". ")[0].removesuffix(".").endswith(words)


def test_the_steps_are_made_though_the_study_lists_none_of_them():
    result = evaluated(buffers_km=[5])
    steps = result.gap_steps
    assert steps["step"].tolist() == ["rows", "sites", "regions", "buffer"]
    assert set(steps["n"]) == {60}
    assert steps["rmse"].iloc[-1] == pytest.approx(result.headline["rmse"])
    assert steps["rise"][1:].tolist() == pytest.approx(steps["rmse"].pct_change()[1:].tolist())
    assert (list(result.lock.designs), result.lock.holdout.buffers_km) == (["c"], (5,))


def test_the_steps_agree_with_the_splits_that_the_study_lists():
    designs = ROWS | {"d": discs((30, 30, 25), (70, 70, 25))}
    result = evaluated(designs=designs, buffers_km=[0, 5], headline={"design": "d", "buffer_km": 5})
    steps = result.gap_steps.set_index("step")["rmse"]
    assert steps["rows"] == pytest.approx(result.headline["random_rmse"])
    assert steps["regions"] == pytest.approx(result.score(result.plan.cv("d", 0)).error)


@pytest.mark.parametrize(
    ("visits", "design", "steps"),
    [
        (1, {"kind": "clusters", "folds": 3}, ["rows", "regions"]),
        (2, {"kind": "groups"}, ["rows", "sites"]),
        (2, {"kind": "leave_one_out", "count": 4}, ["rows", "sites"]),
        (2, {"kind": "random"}, []),
    ],
)
def test_only_steps_that_take_something_away_are_made(visits, design, steps):
    assert evaluated(survey(visits=visits), designs={"d": design}).gap_steps["step"].tolist() == steps
