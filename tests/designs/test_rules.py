"""Each simple kind's rule, on tables small enough to check by eye."""

import numpy as np
import pandas as pd
import pytest

from holdout_core import HoldoutError
from tests.builders import all_distances_km, discs, held_rows, line, planned, roles, survey


def folds_of(table, buffers_km=(0,), **design):
    return planned(table, design, buffers_km).splits[0]


def test_random_rows_are_stratified_on_classes():
    table = line(*range(12), v=list("aaaaaaaaabbb"))
    split = planned(table, {"kind": "random", "folds": 3}, target="v").headline
    assert ["".join(table.v[rows]) for rows in held_rows(split)] == ["aaab"] * 3


def test_a_random_share_is_stratified_on_the_target():
    split = planned(line(*range(50), v=np.arange(50) + 0.5), {"kind": "random", "test_share": 0.2}, target="v").headline
    assert (split.folds[0].test // 5).tolist() == list(range(10))


def test_a_fold_for_each_group_is_named_after_it_and_a_blank_group_is_on_neither_side():
    split = folds_of(line(0, 1, 2, 3, lab=["B", "A", "B", None]), kind="groups", column="lab", folds=2)
    assert {fold.name: roles(fold) for fold in split.folds} == {
        "A": "train test train unused",
        "B": "test train test unused",
    }


@pytest.mark.parametrize(("share", "rows"), [(0.2, 4), (0.25, 6), (0.99, 18)])
def test_groups_are_taken_until_the_share_is_reached(share, rows):
    assert folds_of(survey(10, 2), kind="groups", test_share=share).folds[0].counts["test"] == rows


def test_groups_of_sites_default_to_no_buffer():
    assert [split.buffer_km for split in planned(survey(), {"kind": "groups"}, [0, 5]).splits] == [0]


HUDDLES = line(0, 1, 2, 100, 101, 200, 201, 202, 203, 204, a=[0, 9] * 5)


@pytest.mark.parametrize("folds", [3, "elbow"])
def test_a_fold_for_each_cluster(folds):
    table = HUDDLES.assign(y=[0] * 3 + [170] * 2 + [0] * 5)
    assert held_rows(folds_of(table, kind="clusters", folds=folds)) == [[0, 1, 2], [3, 4], [5, 6, 7, 8, 9]]


@pytest.mark.parametrize(
    ("share", "rows"), [(0.8, [0, 1, 2, 5, 6, 7, 8, 9]), (0.7, [5, 6, 7, 8, 9]), (0.1, [5, 6, 7, 8, 9])]
)
def test_the_smallest_clusters_train_and_the_largest_always_tests(share, rows):
    assert held_rows(folds_of(HUDDLES, kind="clusters", folds=3, test_share=share)) == [rows]


def test_clusters_in_feature_space_ignore_place():
    plan = planned(HUDDLES, {"kind": "clusters", "folds": 2, "space": "features"}, features=["a"])
    assert held_rows(plan.headline) == [[0, 2, 4, 6, 8], [1, 3, 5, 7, 9]]


def test_a_disc_is_buffered_from_its_rim_and_other_designs_from_their_rows():
    table = line(0, 5, 7, 7.1, part=["a", "b", "b", "b"])
    assert roles(planned(table, discs((0, 0, 2)), [5]).splits[0].folds[0]) == "test buffer buffer train"
    assert roles(folds_of(table, [5], kind="groups", column="part", folds=2).folds[0]) == "test buffer train train"


def test_discs_spread_evenly_sit_on_sites():
    assert held_rows(folds_of(HUDDLES.drop(4), kind="discs", count=3, radius_km=1)) == [[0, 1, 2], [3], [5, 6, 7]]


def test_two_folds_of_squares_are_a_chessboard():
    table = pd.DataFrame({"x": [0, 9, 10, 20, 0, 10], "y": [0, 9, 0, 0, 10, 10]})
    assert held_rows(folds_of(table, kind="blocks", size_km=10, assign="checkerboard")) == [[0, 1, 3, 5], [2, 4]]


def test_no_two_hexagons_of_a_fold_touch():
    table = survey(400, 1)
    for rows in held_rows(folds_of(table, kind="blocks", size_km=30, shape="hexagon", assign="checkerboard")):
        assert len(rows) == pytest.approx(400 / 3, rel=0.3)
    centres = pd.DataFrame([(10 * i + 5 * (j % 2), 10 * j * 3**0.5 / 2) for i in range(5) for j in range(5)])
    for rows in held_rows(
        folds_of(
            centres.set_axis(["x", "y"], axis=1), kind="blocks", size_km=10, shape="hexagon", assign="checkerboard"
        )
    ):
        km = all_distances_km(*centres.loc[rows].T.to_numpy(), *centres.loc[rows].T.to_numpy())
        assert km[km > 0].min() > 17


def test_balanced_blocks_put_every_class_in_every_fold_before_evening_the_counts():
    table = line(0, 1, 2, 10, 20, 21, 30, 31, v=list("aaaabbbb"))
    split = planned(table, {"kind": "blocks", "size_km": 10, "folds": 2}, target="v").headline
    assert sorted("".join(table.v[rows]) for rows in held_rows(split)) == ["aaabb", "abb"]


def test_leave_one_out_has_a_fold_for_each_site():
    split = planned(line(0, 5, 0, 9, id=list("bcba")), {"kind": "leave_one_out"}, site="id").headline
    assert {fold.name: fold.test.tolist() for fold in split.folds} == {"a": [3], "b": [0, 2], "c": [1]}


@pytest.mark.parametrize(
    ("labels", "folds"),
    [
        ([10, 2, 2, None], {"2": "train test test unused", "10": "test train train unused"}),
        (["Train", "TEST", "train", "buffer"], {"test": "train test train unused"}),
        (
            ["train", "test", "validation", "train"],
            {"test": "train test unused train", "validation": "train unused test train"},
        ),
    ],
)
def test_given_labels_are_taken_as_they_are(labels, folds):
    split = folds_of(line(0, 0, 1, 2, part=labels), [5], kind="given", column="part")
    assert (split.buffer_km, {fold.name: roles(fold) for fold in split.folds}) == (0, folds)


@pytest.mark.parametrize(
    ("design", "said"),
    [
        ({"kind": "random", "folds": 5}, "at most 4"),
        ({"kind": "groups", "folds": 4}, "at most 3"),
        ({"kind": "clusters", "folds": 4}, "at most 3"),
        ({"kind": "discs", "count": 4, "radius_km": 1}, "at most 3"),
        ({"kind": "blocks", "size_km": 10, "folds": 3}, "at most 2"),
        ({"kind": "leave_one_out", "count": 4}, "at most 3"),
        ({"kind": "given", "column": "y"}, "fold labels"),
        ({"kind": "discs", "regions": []}, "no regions"),
        ({"kind": "clusters", "folds": 2, "space": "features"}, "need a feature"),
        ({"kind": "matched", "folds": 2}, "where the model will be used"),
        ({"kind": "leave_one_out", "match": True}, "where the model will be used"),
    ],
)
def test_a_design_that_cannot_be_made_says_why(design, said):
    with pytest.raises(HoldoutError, match=f'design "d".*{said}'):
        planned(line(0, 0, 5, 15), design)


def test_groups_that_differ_only_in_case_are_held_out_together():
    table = line(0, 10, 20, 30, lab=["North", "north", "South", None])
    assert held_rows(planned(table, {"kind": "groups", "column": "lab", "folds": 2}).headline) == [[0, 1], [2]]
