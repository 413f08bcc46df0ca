import numpy as np
import pytest

from holdout_core import HoldoutError
from holdout_core.basics.limits import MAX_CLASSES
from tests.builders import discs, line, planned, roles

DISC = discs((0, 0, 1))


def test_rows_that_lack_a_place_a_site_or_a_target_are_unused():
    table = line(0, np.nan, 5, 6, 7, id=["a", "b", None, "d", "e"], v=[1.5, 2.5, 3.5, np.nan, 4.5])
    plan = planned(table, DISC, site="id", target="v", task="regression")
    assert roles(plan.headline.folds[0]) == "test unused unused unused train"


def test_without_a_site_column_equal_coordinates_are_one_site():
    assert planned(line(5, 0, 5, -0.0), DISC).sites.site.tolist() == [1, 0, 1, 0]


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ({"y": "x"}, "both the column"),
        ({"crs": None}, "crs is missing"),
        ({"site": "blank"}, "No row can be used"),
        ({"target": "same", "task": "classification"}, "1 class"),
        ({"target": "x", "task": "classification"}, f"{MAX_CLASSES + 1} classes"),
    ],
)
def test_columns_that_cannot_play_their_role_are_refused(settings, said):
    with pytest.raises(HoldoutError, match=said):
        planned(line(*range(MAX_CLASSES + 1), blank="", same="k"), DISC, **settings)
