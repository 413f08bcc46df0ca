import pytest
from sklearn.linear_model import LinearRegression

from holdout_core import HoldoutError
from holdout_core.workspace import locks
from holdout_core.workspace.home import shared_workspace
from tests.builders import CLUSTERS, ROWS, discs, evaluated, held_rows, levels, modelled, survey

MOVED = {"buffers_km": [20]}
GROUPS = {"d": {"kind": "groups", "folds": 3}}


def changed(result):
    return levels(result.findings, "changed-after-scores")


@pytest.mark.parametrize(
    ("change", "wanted"),
    [
        ({}, []),
        ({"features": ["a"], "trees": 4, "log_target": True}, []),
        ({"target": "b", "features": ["a"], **MOVED}, []),
        ({"designs": GROUPS | ROWS}, ["warn"]),
        ({"buffers_km": [0, 9]}, ["warn"]),
        ({"designs": {"d": GROUPS["d"] | {"buffers_km": [20]}}}, ["hold"]),
        ({"designs": CLUSTERS}, ["hold"]),
        ({"seed": 1}, ["hold"]),
        ({"site": "pair"}, ["hold"]),
        ({"deployment": {"distance_km": 9}}, ["warn"]),
        ({"deployment": {"distance_km": 9}, "seed": 1}, ["hold"]),
        ({"deployment": {"distance_km": 9}, "designs": {"d": discs((50, 50, 20))}}, ["hold"]),
        ({"time": "day", "test_from": "2024-01-01"}, ["hold"]),
        ({"seed": 1, "reason": "The first seed was a typing slip"}, ["warn"]),
        ({"seed": 1, "reason": " "}, ["hold"]),
    ],
    ids=str,
)
def test_what_counts_as_a_change_after_scores(change, wanted):
    table = survey().assign(pair=lambda t: t.index // 4, day=["2023-01-01", "2024-01-01"] * 30)
    assert changed(evaluated(table, designs=GROUPS)) == []
    assert changed(evaluated(table, **{"designs": GROUPS} | change)) == wanted


def test_another_crs_is_a_change():
    evaluated(buffers_km=[0.02])
    assert changed(evaluated(buffers_km=[0.02], crs="m")) == ["hold"]


def test_a_lock_survives_renaming_reordering_and_a_new_column(tmp_path):
    survey().to_csv(tmp_path / "first.csv", index=False)
    survey().sample(frac=1, random_state=0).assign(new=1).rename(columns={"v": "sales"}).to_csv(tmp_path / "next.csv")
    first = evaluated(tmp_path / "first.csv")
    assert evaluated(tmp_path / "next.csv", target="sales").lock.id == first.lock.id
    moved = evaluated(tmp_path / "next.csv", target="sales", **MOVED)
    assert moved.verdict == "hold"
    assert moved.locks[0].id == first.lock.id
    assert "RMSE" in moved.findings[0].message


def test_running_again_does_not_clear_a_hold():
    evaluated()
    assert changed(evaluated(**MOVED)) == changed(evaluated(**MOVED)) == ["hold"]


def test_a_change_before_any_score_is_free():
    locks.take(shared_workspace(), modelled())
    result = evaluated(**MOVED)
    assert (changed(result), len(result.locks)) == ([], 2)


def test_settings_left_out_come_from_the_lock():
    first = evaluated(designs=GROUPS | CLUSTERS, buffers_km=[1, 2, 7], seed=4, headline={"design": "c", "buffer_km": 7})
    second = evaluated(designs={}, buffers_km=None, features=["b"])
    assert (first.plan.inherited, set(second.plan.inherited)) == ((), {"designs", "buffers_km", "headline", "seed"})
    assert second.plan.study.holdout == first.plan.study.holdout
    assert [lock.id for lock in second.locks] == [first.lock.id]


def test_a_damaged_lock_is_never_passed_over(home):
    evaluated()
    next(home.glob("locks/*/*.json")).write_text("{")
    with pytest.raises(HoldoutError, match="damaged"):
        evaluated()


def test_a_first_deployment_brings_its_defaults_and_a_second_is_a_change():
    defaults = {"designs": {}, "buffers_km": None}
    evaluated(**defaults)
    for _ in range(2):
        stated = evaluated(**defaults, deployment={"distance_km": 15})
        assert ("matched" in stated.plan.study.designs, changed(stated), len(stated.locks)) == (True, ["warn"], 2)
    assert changed(evaluated(**defaults, deployment={"distance_km": 5})) == ["hold"]


def test_every_attempt_stays_on_record_once():
    tried = [{"features": ["a"]}, {"features": ["b"]}, {"features": ["a"]}, {"estimator": LinearRegression()}]
    results = [evaluated(**settings) for settings in tried]
    assert [(each.model, each.features, each.score) for each in results[-1].attempts] == [
        ("random forest, 3 trees", ("a",), results[0].headline["rmse"]),
        ("random forest, 3 trees", ("b",), results[1].headline["rmse"]),
        ("LinearRegression()", ("a", "b"), results[3].headline["rmse"]),
    ]


def test_new_features_do_not_move_clusters_in_feature_space():
    designs = {"c": {"kind": "clusters", "folds": 3, "space": "features"}}
    first = evaluated(designs=designs, features=["a"])
    second = evaluated(designs=designs, features=["b"])
    assert (second.lock.id, held_rows(second.plan.headline)) == (first.lock.id, held_rows(first.plan.headline))
    assert changed(evaluated(designs={"c": designs["c"] | {"features": ["b"]}})) == ["hold"]
