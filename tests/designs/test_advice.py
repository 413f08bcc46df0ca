import numpy as np
import pytest

from holdout_core import plan_folds
from holdout_core.designs.advice import ASSUMPTION, out_of_reach, ranked, recommend, suggest_widths
from holdout_core.designs.variogram import variograms
from tests.builders import GRID, all_distances_km, discs, planned, survey

DISCS = discs((25, 25, 8), (75, 25, 8), (50, 75, 8))


def advised(deployment, buffers_km=(0, 10, 20)):
    designs = {"rows": {"kind": "random"}, "sites": {"kind": "groups"}, "d": DISCS}
    plan = plan_folds(survey(200, 1), **GRID, designs=designs, buffers_km=buffers_km, deployment=deployment)
    return plan, recommend(plan.splits, plan.deployment)[1]


@pytest.mark.parametrize(("km", "width_km"), [(14, 10), (25, 20)])
def test_the_width_that_resembles_deployment_is_the_headline(km, width_km):
    plan, _ = advised({"distance_km": km})
    assert plan.headline is plan.cv("d", width_km) is ranked(plan.splits, plan.deployment)[0].split
    assert not out_of_reach(plan.splits, plan.deployment)


def test_among_the_sites_whole_sites_are_the_honest_match_and_never_random_rows():
    plan, why = advised({"among_sites": True})
    assert plan.headline.design == "sites"
    assert "honest match" in why


def test_a_thin_width_is_never_recommended():
    plan, _ = advised({"distance_km": 60}, [10, 55])
    assert ranked(plan.splits, plan.deployment)[0].split.buffer_km == 55
    assert plan.headline.buffer_km == 10


def test_with_no_deployment_the_assumption_is_stated():
    plan, why = advised(None)
    assert plan.headline is plan.cv("d", 10)
    assert ASSUMPTION in why


def test_a_deployment_out_of_reach_is_said_to_be():
    assert "No holdout of this data resembles" in advised({"distance_km": 3000})[1]


def test_widths_follow_deployment():
    plan, _ = advised({"distance_km": 20})
    assert suggest_widths(plan.sites, (), plan.deployment)[0] == (0, 10, 20)


def field(range_km, seed):
    """Sites whose target has an exponential covariance with this practical range."""
    table = survey(400, 1, seed)
    covariance = np.exp(-3 * all_distances_km(table.x, table.y, table.x, table.y) / range_km)
    table["v"] = np.linalg.cholesky(covariance) @ np.random.RandomState(seed).normal(size=400)
    return planned(table, DISCS, target="v").sites


def test_the_variogram_finds_a_known_range():
    assert np.median([variograms(field(20, seed), ())[0].range_km for seed in range(5)]) == pytest.approx(20, rel=0.35)


@pytest.mark.parametrize("seed", range(12))
def test_noise_has_no_range(seed):
    assert "no range to find" in suggest_widths(field(0.001, seed), (), None)[1]


def test_a_trend_has_no_range_and_few_sites_have_no_variogram():
    table = survey(200, 1)
    sites = planned(table.assign(v=table.x + table.a), DISCS, target="v").sites
    assert [each.why_none[:10] for each in variograms(sites, ())] == ["sites keep", "near sites"]
    assert variograms(planned(survey(10), DISCS, target="v").sites, ()) == ()


def test_a_design_that_holds_out_most_of_the_table_is_passed_over():
    designs = {"most": discs((50, 50, 48)), "d": DISCS}
    plan = plan_folds(survey(200, 1), **GRID, designs=designs, buffers_km=[0], deployment={"distance_km": 25})
    assert ranked(plan.splits, plan.deployment)[0].split.design == "most"
    assert plan.headline.design == "d"
