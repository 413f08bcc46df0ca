import numpy as np
import pandas as pd
import pytest

from holdout_core import plan_folds
from holdout_core.checks import fold_findings

# An even grid of 225 sites whose value is 0, or 10 in one corner; and 100 more sites crowded into that corner.
EVEN = pd.DataFrame(np.mgrid[:15, :15].reshape(2, -1).T, columns=["x", "y"]).astype(float)
CROWDED = pd.concat([EVEN, EVEN[(EVEN < 10).all(axis=1)] * 0.4 + 0.1], ignore_index=True)
EVERYWHERE = EVEN + 0.3


def messages(sites, deployment, inside=10.5, outside=0.5):
    table = sites.assign(v=np.where((sites < 5).all(axis=1), inside, outside))
    designs = {"sites": {"kind": "groups"}}
    plan = plan_folds(table, x="x", y="y", crs="km", target="v", designs=designs, buffers_km=[0], deployment=deployment)
    return [each.message for each in fold_findings(plan) if each.code == "uneven-sampling"]


@pytest.mark.parametrize(
    ("inside", "outside", "said"),
    [
        # 125 of the 325 sites are in the corner, and 25 of the 225 planned ones.
        (10.5, 0.5, 'over-represent high values of "v". Their mean is 4.35, and 1.61 when'),
        (0.5, 10.5, "over-represent low values"),
        ("ore", "rock", 'over-represent "ore". It makes up 38% of them, and 11% when'),
    ],
)
def test_sites_crowded_into_one_kind_of_ground_are_found(inside, outside, said):
    (message,) = messages(CROWDED, EVERYWHERE, inside, outside)
    assert said in message


@pytest.mark.parametrize(
    ("sites", "deployment"),
    [
        (EVEN, EVERYWHERE),
        (EVEN, EVEN - [15, 0]),
        (CROWDED, {"among_sites": True}),
        (CROWDED, {"distance_km": 5}),
        (CROWDED, None),
        (EVEN, EVERYWHERE[-3:]),
    ],
    ids=["even", "new district", "among", "distance", "no deployment", "three planned sites"],
)
def test_nothing_is_said_otherwise(sites, deployment):
    assert not messages(sites, deployment)
