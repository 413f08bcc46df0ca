"""What holds for every kind of design. A kind with no entry in `designs_on` is tested as it is first offered."""

from datetime import date

import numpy as np
import pandas as pd
import pytest

from holdout_core.designs import DESIGNS
from holdout_core.designs.roles import BUFFER, TEST, TRAIN, UNUSED
from holdout_core.designs.splits import splits_of
from holdout_core.reading import table_from_frame
from holdout_core.settings import Data
from holdout_core.sites.checked import check_sites
from tests.builders import all_distances_km, discs, in_degrees, planned, survey

WIDTHS_KM = (0, 4, 15)
UNGUARDED = ("random", "given")
# Where the middle of the table lies: on a local grid, across the date line, or beside the pole.
GROUNDS = {"grid": None, "date-line": (180, -35), "polar": (40, 88)}


def designs_on(place):
    """The designs under test. `place` turns grid kilometres into the table's coordinates."""
    triangle = [place(20, 20), place(75, 30), place(45, 70)]
    entries = {
        "random": {"kind": "random", "folds": 3, "repeats": 2},
        "random-share": {"kind": "random", "test_share": 0.3},
        "groups": {"kind": "groups", "folds": 4, "buffers_km": WIDTHS_KM},
        "groups-column": {"kind": "groups", "column": "lab", "test_share": 0.2},
        "clusters": {"kind": "clusters", "folds": 4},
        "clusters-share": {"kind": "clusters", "folds": 5, "test_share": 0.3},
        "clusters-features": {"kind": "clusters", "folds": 3, "space": "features"},
        "discs": discs((*place(50, 50), 22), (*place(30, 60), 25)),
        "discs-spread": {"kind": "discs", "count": 3, "radius_km": 12},
        "polygons": {"kind": "polygons", "regions": [{"points": triangle}]},
        "blocks": {"kind": "blocks", "size_km": 30, "folds": 3},
        "blocks-hexagons": {"kind": "blocks", "size_km": 30, "shape": "hexagon", "assign": "checkerboard"},
        "leave_one_out": {"kind": "leave_one_out", "count": 6},
        "leave_one_out-match": {"kind": "leave_one_out", "count": 8, "match": True},
        "matched": {"kind": "matched", "folds": 4},
        "given": {"kind": "given", "column": "part"},
    }
    entered = {design["kind"] for design in entries.values()}
    sites = check_sites(table_from_frame(survey()), Data(x="x", y="y", crs="km"))
    offered = (kind.offers()[0].make(sites) for kind in DESIGNS)
    return entries | {
        design.kind: design.model_dump(exclude_none=True) for design in offered if design.kind not in entered
    }


NAMES = list(designs_on(lambda x, y: (x, y)))


def awkward_table(seed):
    """With sites that wander, two sites at one place, and rows that cannot be used."""
    random, table = np.random.RandomState(seed), survey(30, 3, seed)
    table.loc[::7, "x"] += random.uniform(-9, 9, 13)
    table.loc[3, ["x", "y"]] = table.loc[10, ["x", "y"]]
    table["lab"] = random.choice(list("ABCDEFGH"), 90)
    table["part"] = random.choice(["1", "2", "3"], 90)
    table["day"] = random.choice(["2023-01-01", "2023-06-01", "2024-01-01"], 90)
    for row, column in enumerate(("x", "id", "v", "lab", "day"), start=20):
        table.loc[row, column] = None
    return table


def plan_on(table, name, middle, **settings):
    def place(x, y):
        return in_degrees(x, y, *middle) if middle else (x, y)

    table = table.assign(**dict(zip("xy", place(table.x, table.y), strict=True)))
    design = designs_on(lambda x, y: tuple(map(float, place(x, y))))[name]
    settings |= {"site": "id", "target": "v", "features": ["a", "b"], "deployment": {"distance_km": 20}}
    return table, planned(table, design, WIDTHS_KM, crs="EPSG:4326" if middle else "km", **settings)


@pytest.mark.parametrize(("seed", "ground"), list(enumerate([*GROUNDS, *GROUNDS])))
@pytest.mark.parametrize("name", NAMES)
def test_roles(name, seed, ground):
    dated = {"time": "day", "test_from": date(2024, 1, 1)} if seed >= len(GROUNDS) else {}
    table, plan = plan_on(awkward_table(seed), name, GROUNDS[ground], seed=seed, **dated)
    km = all_distances_km(table.x, table.y, table.x, table.y, degrees=ground != "grid")
    assert plan.splits[0].feasible

    # Every usable row has a part to play, unless its date or its group rules it out.
    usable = len(table.dropna(subset=["x", "id", "v"]))

    for split in plan.splits:
        for fold, narrowest in zip(split.folds, plan.splits[0].folds, strict=True):
            assert fold.roles.shape == (len(table),)
            assert set(fold.roles) <= {TRAIN, BUFFER, TEST, UNUSED}
            counted = fold.counts["train"] + fold.counts["buffer"] + fold.counts["test"]
            if dated or name in ("groups-column", "given"):
                assert counted <= usable
            else:
                assert counted == usable
            assert (fold.roles[20:23] == UNUSED).all()
            assert fold.test.tolist() == narrowest.test.tolist()
            assert set(fold.train) <= set(narrowest.train)
            if dated:
                assert set(table.day[fold.test]) <= {"2024-01-01"}
                assert set(table.day[fold.train]) <= {"2023-01-01", "2023-06-01"}
            if not fold.feasible:
                continue
            gaps_km = km[np.ix_(fold.test, fold.train)].min(axis=1)
            assert fold.distances_km == pytest.approx(gaps_km, rel=1e-3, abs=1e-6)
            if split.kind.kind in UNGUARDED:
                assert BUFFER not in fold.roles
            else:
                assert not set(table.id[fold.test]) & set(table.id[fold.train])
                assert gaps_km.min() > split.buffer_km * 0.999


@pytest.mark.parametrize(("seed", "ground"), list(enumerate(GROUNDS)))
@pytest.mark.parametrize("name", NAMES)
def test_row_order_has_no_effect(name, seed, ground):
    table, order = awkward_table(seed), np.random.RandomState(seed).permutation(90)
    plans = (plan_on(each, name, GROUNDS[ground])[1] for each in (table, table.iloc[order]))
    first, shuffled = (np.array([fold.roles for split in plan.splits for fold in split.folds]) for plan in plans)
    assert np.array_equal(first[:, order], shuffled)


@pytest.mark.parametrize("name", NAMES)
def test_the_date_line_is_like_any_other_meridian(name):
    """A turn of the globe renumbers the places, so only how hard the folds are must stay."""
    plans = (plan_on(awkward_table(0), name, (lon, -35))[1] for lon in (180, 20))
    across, away = (pd.concat(split.counts() for split in plan.splits) for plan in plans)
    assert len(across) == len(away)
    assert across.train.sum() == pytest.approx(away.train.sum(), rel=0.25)
    if name in ("discs", "polygons", "blocks-hexagons", "groups", "leave_one_out", "given"):
        assert across.train.tolist() == away.train.tolist()


@pytest.mark.parametrize("name", NAMES)
def test_a_design_on_a_subset_is_the_design_on_a_table_of_those_rows(name):
    table, rows = awkward_table(0), np.arange(12, 84)
    whole, alone = plan_on(table, name, None)[1], plan_on(table.iloc[rows], name, None)[1]
    folds = splits_of("d", whole.splits[0].kind, whole.sites.subset(rows), whole.deployment, whole.study.holdout)[
        0
    ].folds
    assert [fold.roles[rows].tolist() for fold in folds] == [fold.roles.tolist() for fold in alone.splits[0].folds]
    assert all((np.delete(fold.roles, rows) == UNUSED).all() for fold in folds)
