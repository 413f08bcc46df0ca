from datetime import date

import pytest

from holdout_core.checks import plan_findings
from tests.builders import discs, levels, line, planned, survey

THREE = discs((20, 20, 18), (80, 20, 18), (50, 80, 18))
GROUPS = {"kind": "groups"}


def found(code, table, design, buffers_km=(0,), **settings):
    settings.setdefault("headline", {"design": "d", "buffer_km": buffers_km[-1]})
    return levels(plan_findings(planned(table, design, buffers_km, **settings)), code)


def test_a_sound_plan_has_no_findings():
    assert plan_findings(planned(survey(80), THREE, [5], deployment={"distance_km": 15})) == []


@pytest.mark.parametrize(
    ("visits", "design", "deployment", "wanted"),
    [
        (1, {"kind": "random"}, None, ["hold"]),
        (1, {"kind": "random"}, {"among_sites": True}, ["hold"]),
        (1, GROUPS, None, ["hold"]),
        (1, GROUPS, {"distance_km": 30}, ["hold"]),
        (1, {"kind": "blocks", "size_km": 0.1}, None, ["hold"]),
        (1, GROUPS, {"among_sites": True}, []),
        (4, GROUPS, None, []),
        (1, {"kind": "clusters"}, None, []),
    ],
)
def test_random_headline(visits, design, deployment, wanted):
    assert found("random-headline", survey(150, visits), design, deployment=deployment) == wanted


@pytest.mark.parametrize(
    ("x", "ids", "wanted"), [((0, 1, 9), "abb", ["hold"]), ((0, 9, 9), "abc", ["hold"]), ((0, 0, 9), "aac", [])]
)
def test_shared_site(x, ids, wanted):
    table = line(*x, id=list(ids), part=["train", "train", "test"])
    assert found("shared-site", table, {"kind": "given", "column": "part"}, site="id") == wanted


@pytest.mark.parametrize(
    ("width_km", "headline_km", "wanted"),
    [(10, 10, []), (11, 11, ["warn"]), (18, 18, ["warn"]), (19, 19, ["hold"]), (19, 0, ["warn"])],
)
def test_thin_training(width_km, headline_km, wanted):
    headline = {"design": "d", "buffer_km": headline_km}
    assert found("thin-training", line(*range(21)), discs((0, 0, 0.1)), (0, width_km), headline=headline) == wanted


@pytest.mark.parametrize(
    ("design", "buffers_km", "wanted"),
    [
        (discs((0, 0, 1)), (0, 12), []),
        (discs((0, 0, 1), (99, 0, 1)), (0,), ["warn"]),
        (discs((0, 0, 1), (10, 0, 1)), (0, 12), ["hold", "warn"]),
        (discs((99, 0, 1)), (0,), ["hold", "warn"]),
    ],
)
def test_infeasible_fold(design, buffers_km, wanted):
    assert found("infeasible-fold", line(0, 10, 20), design, buffers_km) == wanted


@pytest.mark.parametrize(
    ("km", "side"), [(3, "much longer"), (6, ""), (19, ""), (25, "much shorter"), (900, "much shorter")]
)
def test_deployment_mismatch_says_which_way(km, side):
    findings = plan_findings(planned(line(0, 10, 20), discs((0, 0, 1)), deployment={"distance_km": km}))
    assert [side in each.message for each in findings if each.code == "deployment-mismatch"] == [True] * bool(side)


@pytest.mark.parametrize(("x", "wanted"), [(5, ["note"]), (6, [])])
def test_regions_overlap_when_they_share_a_row(x, wanted):
    assert found("overlapping-regions", line(0, 10, 20), discs((0, 0, 5), (x, 0, 5))) == wanted


@pytest.mark.parametrize(
    ("design", "wanted"),
    [({"kind": "clusters", "folds": 2}, ["warn"]), (THREE, []), ({"kind": "groups", "test_share": 0.3}, [])],
)
def test_few_regions(design, wanted):
    assert found("few-regions", survey(), design) == wanted


@pytest.mark.parametrize(("labels", "lacks"), [("abb", True), ("aab", False)])
def test_a_class_or_a_category_that_training_lacks(labels, lacks):
    table, design = line(0, 10, 20, k=list(labels)), discs((0, 0, 1))
    assert found("class-missing", table, design, target="k") == ["warn"] * lacks
    assert found("unknown-category", table, design, features=["k"]) == ["note"] * lacks
    assert found("unknown-category", table, design, regional_average=["k"]) == ["note"] * lacks


@pytest.mark.parametrize(("design", "wanted"), [(THREE, ["note"]), (GROUPS, [])])
def test_repeats_ignored(design, wanted):
    assert found("repeats-ignored", survey(), design | {"repeats": 2}) == wanted


def test_rows_set_aside_by_date_are_counted():
    table = line(0, 0, 9, 9, day=["2023-01-01", "2024-01-01"] * 2)
    findings = plan_findings(planned(table, discs((0, 0, 1)), time="day", test_from=date(2024, 1, 1)))
    assert ["sets aside 2 rows" in each.message for each in findings if each.code == "unused-rows"] == [True]
