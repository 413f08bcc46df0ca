import pytest
from sklearn.dummy import DummyRegressor

from tests.builders import discs, evaluated, levels, line

# Three regions of two rows. Guessing the training mean scores 12.3 on them.
TABLE = line(0, 1, 10, 11, 20, 21, v=[0, 2, 10, 12, 20, 22])
REGIONS = {"designs": {"d": discs((0, 0, 2), (10, 0, 2), (20, 0, 2))}, "site": None, "features": ["said"]}


class Says(DummyRegressor):
    def predict(self, features):
        return features["said"].to_numpy()


@pytest.mark.parametrize(
    ("misses", "wanted"), [([0.1] * 6, []), ([20, 20, 1, 1, 1, 1], ["warn"]), ([13] * 6, ["hold"])]
)
def test_skill_is_judged_against_guessing_the_average(misses, wanted):
    result = evaluated(TABLE.assign(said=TABLE.v + misses), Says(), **REGIONS)
    assert levels(result.findings, "no-skill") == wanted


def test_the_average_itself_has_no_skill():
    assert levels(evaluated(estimator=DummyRegressor()).findings, "no-skill") == ["hold"]
