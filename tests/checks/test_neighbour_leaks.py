import numpy as np
import pandas as pd
import pytest

from holdout_core.checks import data_findings
from tests.builders import all_distances_km, modelled, survey


def shops(seed=0, sites=150, visits=1):
    """The target follows a smooth `income`, the rough feature `a`, and noise."""
    table = survey(sites, visits, seed)
    table["income"] = 40 + 5 * np.sin(table.x / 15) + 5 * np.cos(table.y / 20)
    return table.assign(v=(table.income + 2 * table.a + 2 * table.b).round(2))


def apart(table, degrees=False):
    return all_distances_km(table.x, table.y, table.x.to_numpy(), table.y.to_numpy(), degrees)


def nearest(table, count, itself=False, degrees=False):
    rank = apart(table, degrees).argsort(axis=1).argsort(axis=1)
    return rank < count if itself else (rank > 0) & (rank <= count)


def mean(weights, values):
    return pd.Series(weights @ np.asarray(values, float)) / weights.sum(axis=1)


def held(table, features=("f",), **settings):
    plan = modelled(table, features=list(features), designs={"d": {"kind": "groups", "folds": 2}}, **settings)
    return [
        finding for finding in data_findings(plan.sites, plan.study.data.features) if finding.code == "leaked-feature"
    ]


LEAKS = {
    "nearest one": lambda t: mean(nearest(t, 1), t.v),
    "nearest five": lambda t: mean(nearest(t, 5), t.v),
    "nearest twenty, with itself": lambda t: mean(nearest(t, 20, itself=True), t.v),
    "radius, with itself": lambda t: mean(apart(t) <= 15, t.v),
    "radius in miles, blank where alone": lambda t: mean((apart(t) > 0) & (apart(t) <= 5 * 1.609344), t.v),
    "inverse distance": lambda t: mean(nearest(t, 8) / (apart(t) + 1e-9), t.v),
    "inverse square of all": lambda t: mean(nearest(t, 999) / (apart(t) + 1e-9) ** 2, t.v),
    "Gaussian": lambda t: mean(np.exp(-((apart(t) / 7) ** 2) / 2), t.v),
    "whole numbers": lambda t: mean(nearest(t, 4), t.v).round(),
    "turned over": lambda t: 3 - mean(nearest(t, 5), t.v) / 7,
    "with gaps": lambda t: mean(nearest(t, 5), t.v).where(t.a > 0),
}
HONEST = {
    "smooth driver": lambda t: t.income,
    "smooth driver, coarse": lambda t: t.income.round(),
    "neighbours' driver": lambda t: mean(nearest(t, 5), t.income),
    "neighbours' predictor": lambda t: mean(nearest(t, 5), t.income + 2 * t.a),
    "coordinate": lambda t: t.x,
    "last year, often unchanged": lambda t: t.v.where(t.a > 0, t.v + t.b),
}


@pytest.mark.parametrize("name", [*LEAKS, *HONEST])
def test_an_average_of_the_neighbours_targets_holds_and_a_smooth_driver_does_not(name):
    for seed in range(2):
        assert bool(held(shops(seed).assign(f=(LEAKS | HONEST)[name]))) == (name in LEAKS)


def test_the_finding_names_the_feature_and_the_remedy():
    [finding] = held(shops().assign(f=LEAKS["nearest five"]), features=["a", "f", "income"])
    assert finding.level == "hold"
    assert '"f"' in finding.message
    assert "neighbour_average" in finding.remedy


@pytest.mark.parametrize(("scale", "offset"), [(1e-12, 0), (1e15, 0), (1, 1e9)])
@pytest.mark.parametrize("column", ["f", "v"])
def test_units_do_not_count(column, scale, offset):
    for feature, leaks in ((LEAKS["whole numbers"], True), (HONEST["smooth driver"], False)):
        table = shops().assign(f=feature)
        table[column] = table[column] * scale + offset
        assert bool(held(table)) == leaks


@pytest.mark.parametrize(("before", "after"), [(np.log, np.asarray), (np.asarray, np.log), (np.log, np.exp)])
def test_logarithms_of_a_skewed_target(before, after):
    table = shops().assign(v=lambda t: np.exp(t.v / 4))
    assert held(table.assign(f=after(mean(nearest(table, 6), before(table.v)))))


@pytest.mark.parametrize("label", ["low", "middle", "high"])
def test_the_share_of_a_class(label):
    table = shops().assign(v=lambda t: pd.qcut(t.v, 3, ["low", "middle", "high"]).astype(str))
    assert held(table.assign(f=mean(nearest(table, 7), table.v == label).round(2)))
    assert not held(table.assign(f=table.income))


def test_an_average_of_site_means():
    table = shops(visits=3).sample(frac=0.8, random_state=0)
    sites = table.groupby("id", as_index=False)[["x", "y", "v"]].mean()
    assert held(table.merge(sites[["id"]].assign(f=mean(nearest(sites, 5), sites.v))))


@pytest.mark.parametrize("on_the_ground", [True, False])
def test_far_north_where_degrees_and_the_ground_give_other_neighbours(on_the_ground):
    table = shops().assign(x=lambda t: 20 + t.x / 50, y=lambda t: 68 + t.y / 100)
    assert held(table.assign(f=mean(nearest(table, 5, degrees=on_the_ground), table.v)), crs="EPSG:4326")


def test_rows_dropped_after_the_average_was_made():
    assert held(shops().assign(f=LEAKS["nearest five"])[15:])


def test_the_neighbours_average_of_a_very_strong_predictor_is_honest():
    table = shops().assign(v=lambda t: t.a + t.b / 10, f=lambda t: mean(nearest(t, 5), t.a))
    assert not held(table, features=["a", "f"])


def test_a_driver_with_no_noise_is_honest():
    table = shops().assign(v=lambda t: t.income > 42)
    assert not held(table, features=["income"])


def test_one_leak_among_many_features():
    table = shops()
    honest = {f"h{each}": table.income + np.roll(table.a, each + 1) for each in range(70)}
    [finding] = held(table.assign(**honest, f=LEAKS["inverse distance"]), features=[*honest, "f"])
    assert '"f"' in finding.message
