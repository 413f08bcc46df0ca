import numpy as np
import pytest

from holdout_core import plan_folds
from holdout_core.designs.advice import ASSUMPTION, out_of_reach, ranked, recommend, suggest_widths
from holdout_core.designs.idle_widths import idle_sentence, idle_widths
from holdout_core.designs.variogram import variograms
from holdout_core.settings import Holdout
from tests.builders import GRID, all_distances_km, discs, line, planned, survey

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
    assert "No design here comes near" in advised({"distance_km": 3000})[1]


def test_widths_follow_deployment():
    plan, _ = advised({"distance_km": 20})
    assert suggest_widths(plan.sites, (), plan.deployment, plan.study.designs, plan.study.holdout)[0] == (0, 10, 20)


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
    assert "no range to find" in suggest_widths(field(0.001, seed), (), None, {}, Holdout())[1]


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


def test_widths_that_remove_no_more_rows_are_named():
    def said(*buffers_km):
        return idle_sentence(planned(line(0, 6, 19, 90), discs((0, 0, 1)), buffers_km).splits)

    assert said(0, 5, 18) == ""
    assert said(0, 1, 2, 5, 8).startswith(
        "1 km and 2 km remove no more rows than 0 km; 8 km removes no more rows than 5 km:"
    )


def test_suggested_widths_are_widened_until_they_reach_sites():
    # 2% and 5% of the extent reach nothing: the nearest sites lie 8 and 25 km beyond the circle.
    plan = planned(line(0, 9, 26, 97, 98, 99, 100), discs((0, 0, 1)), None)
    assert [(split.buffer_km, split.folds[0].counts["buffer"]) for split in plan.splits] == [(0, 0), (10, 1), (30, 2)]


def test_no_width_is_suggested_if_the_first_to_remove_a_row_removes_most():
    plan = planned(line(0, 1, 99, 100), discs((0, 0, 2)), None)
    assert plan.study.holdout.buffers_km == (0,)


@pytest.mark.parametrize("seed", range(8))
def test_no_suggested_width_is_idle_among_camps_of_sites(seed):
    random = np.random.RandomState(seed)
    x, y = np.repeat(random.uniform(0, 100, (2, 12)), 4, axis=1) + random.normal(0, 0.2, (2, 48))
    designs = {"c": {"kind": "clusters"}, "b": {"kind": "blocks", "size_km": 25, "folds": 4}}
    plan = plan_folds(survey(48, 1).assign(x=x, y=y), **GRID, designs=designs)
    assert [idle_widths(plan.widths_of(name)) for name in designs] == [{}, {}]


def test_matched_is_the_headline_even_where_a_buffer_comes_nearer_to_the_deployments_distances():
    plan = plan_folds(survey(200, 1), **GRID, deployment={"distance_km": 25})
    assert ranked(plan.splits, plan.deployment)[0].split.buffer_km > 0
    assert plan.headline.design == "matched"
    assert "closest" not in recommend(plan.splits, plan.deployment)[1]
