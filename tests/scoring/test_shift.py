import pytest

from holdout_core.scoring.shift import feature_shift
from tests.builders import discs, line, modelled

TABLE = line(0, 1, 50, 51, v=[1.5, 2, 3, 4], same=[1, 2, 1, 2], moved=[8, 9, 1, 2], half=list("acab"))


@pytest.mark.parametrize(
    ("deployment", "shifts"),
    [
        (None, [("moved", 1), ("half", 0.5), ("same", 0)]),
        (TABLE[2:].assign(same=7), [("same", 1), ("moved", 0), ("half", 0)]),
    ],
)
def test_the_most_shifted_feature_comes_first(deployment, shifts):
    features = ["same", "moved", "half"]
    plan = modelled(TABLE, site=None, features=features, designs={"d": discs((0, 0, 5))}, deployment=deployment)
    table = feature_shift(plan.features, plan.headline.folds[0], plan.planned_features(plan.features))
    assert list(table.groupby("feature", sort=False)["shift"].first().items()) == shifts
    assert table.groupby(["feature", "role"]).share.sum().to_numpy() == pytest.approx(1)
