import re
from itertools import product

import numpy as np
import pandas as pd
import pytest

from holdout_core import evaluate, plan_folds
from holdout_core.basics.wording import number
from holdout_core.designs import DESIGNS
from holdout_core.run import run_plan
from holdout_core.views import sentences
from holdout_core.views.gap_steps import cause_sentence, finding_sentences
from holdout_core.views.report import report_html
from holdout_core.views.story import story
from holdout_core.workspace.home import shared_workspace
from tests.builders import discs

RANDOM = {"rows": {"kind": "random"}}
AREAS = {"areas": {"kind": "clusters", "folds": 4}}
EVERY_DESIGN = {
    "discs": discs((25, 25, 25), (75, 75, 25), (25, 75, 20)),
    "polygons": {"kind": "polygons", "regions": [{"points": [[0, 0], [50, 0], [50, 50], [0, 50]]}]},
    "sites": {"kind": "groups"},
    "labs": {"kind": "groups", "column": "lab", "folds": 3},
    "clusters": AREAS["areas"],
    "blocks": {"kind": "blocks", "size_km": 30},
    "leave_one_out": {"kind": "leave_one_out", "count": 6},
    "matched": {"kind": "matched", "folds": 4},
    "given": {"kind": "given", "column": "lab"},
    "random": {"kind": "random"},
}


def plan_of(target, designs=RANDOM | AREAS, **settings):
    """Forty simulated sites of four rows. `own` depends on the site, and `plain` only on a feature."""
    random = np.random.RandomState(0)
    x, y, mark, own = (np.repeat(random.uniform(0, 100, 40), 4) for _ in range(4))
    size = random.choice([0, 10], 160)
    table = pd.DataFrame(
        {"x": x, "y": y, "mark": mark, "size": size, "own": own, "plain": size + random.normal(0, 2, 160)}
    )
    table["kind"] = np.where(own > 70, "ore", "waste")
    table["lab"] = np.repeat(np.resize(["A", "B", "C"], 40), 4)
    features = ["size"] if target == "plain" else ["mark"]
    settings = {"buffers_km": [0, 5], "trees": 5} | settings
    return plan_folds(table, x="x", y="y", crs="km", target=target, features=features, designs=designs, **settings)


def result_of(*arguments, **settings):
    return evaluate(plan_of(*arguments, **settings))


def told(result):
    return {name: make().text for name, make in story(result).items()}


def test_every_kind_of_design_is_told():
    assert {design["kind"] for design in EVERY_DESIGN.values()} == {
        kind.model_fields["kind"].default for kind in DESIGNS
    }


@pytest.mark.parametrize(
    ("name", "target"), [*product(EVERY_DESIGN, ["own"]), *product(["discs", "sites", "random"], ["plain", "kind"])]
)
def test_the_story_agrees_with_its_numbers(name, target):
    deployment = {"among_sites": True} if name == "matched" else None
    result = result_of(target, {"d": EVERY_DESIGN[name]}, deployment=deployment)
    steps, said = result.gap_steps, told(result)
    everything = " ".join([*said.values(), *finding_sentences(result)])
    assert not re.search(
        r"\bnan\b|None|typical miss|copy the answer|–|worst fold is|[Ww]ith matched|No ring", everything
    )
    assert ("whole area" in said["A fair test"]) == (name in ("discs", "polygons", "clusters", "blocks"))
    assert number(result.score().error) in said["A fair test"]
    assert ("worse than guessing" in everything) == (result.score().error > 1.01 * result.score().baseline.error)
    _check_misses(result, said["What to expect"])
    if name == "random":
        assert "The cause" not in said
        assert "No place was held out" in everything
        return

    # One score of random rows throughout, on the headline's own rows.
    random, last = steps.iloc[0], steps.iloc[-1]
    assert random["n"] == result.score().n
    for text in (said["The usual score"], said["A fair test"], sentences.result_sentence(result)):
        assert number(random[result.metric.name]) in text
    has_gap = last[result.metric.name] >= 1.05 * random[result.metric.name]
    has_cause = has_gap and ((steps["rise_low"] > 0) & (steps["rise"] >= 0.025)).any()
    assert ("of the gap comes from" in said["The cause"]) == ("That helped it" in everything) == has_cause
    assert ("No cause is clear" in said["The cause"]) == (has_gap and not has_cause)
    assert ("no gap to explain" in said["The cause"]) == ("not optimistic" in everything) == (not has_gap)
    assert ("Random rows flatter" in everything) == (has_gap and result.gap.range.low > 0)


def _check_misses(result, text):
    tested = result.tested[result.plan.headline]
    if result.plan.sites.classes:
        commonest = tested.observed.mean(axis=0).max()
        assert f"would be right {commonest:.0%} of the time" in text
        return
    half, most = (float(each) for each in re.findall(r"under (\d+\.?\d*)", text))
    misses = np.abs(tested.predicted - tested.observed)
    for bound, share in ((half, 0.5), (most, 0.9)):
        assert np.mean(misses <= bound * 1.01) >= share >= np.mean(misses < bound * 0.99)


def test_flattering_rows_are_called_so():
    result = result_of("own")
    assert sentences.result_sentence(result).startswith("Random rows flatter this model. On the same 160 rows")
    assert cause_sentence(result).startswith("Most of the gap comes from other rows of the same site.")
    assert "from the very same place" in told(result)["Near neighbours"]


def test_rows_that_did_not_flatter_are_not_accused():
    result = result_of("plain")
    assert sentences.result_sentence(result).startswith("Random rows were not optimistic here")
    assert "That helped it" not in told(result)["Near neighbours"]


def test_a_gap_from_one_region_gets_no_cause():
    one_row_each = plan_of("own").sites.table.numbers("x")[::4]
    table = pd.DataFrame({"x": one_row_each, "y": 0, "v": one_row_each})
    result = evaluate(table, x="x", y="y", crs="km", target="v", features=["x"], designs={"d": discs((90, 0, 25))})
    assert sentences.result_sentence(result).startswith("Random rows may flatter this model")
    assert cause_sentence(result).endswith("The test is too small to tell.")


def test_a_preview_gives_numbers_and_concludes_nothing():
    plan = plan_of("own", trees=50, deployment={"among_sites": True}, headline={"design": "areas"})
    preview = next(step.result for step in run_plan(plan, shared_workspace(), previews=True) if step.result)
    said = " ".join(finding_sentences(preview))
    assert said.startswith("So far, on the same 160 rows")
    assert not re.search("flatter|optimistic|gap|skill|worse|hardest|runs from|expect", said)


def test_no_number_is_quoted_for_a_deployment_out_of_reach():
    result = result_of("own", deployment={"distance_km": 3000})
    assert "no honest number" in told(result)["What to expect"]
    assert sentences.expected_sentence(result).startswith("No holdout that is matched to the deployment comes near")


def test_a_held_score_is_not_offered_for_quoting():
    result = result_of("own", headline={"design": "rows"})
    assert "should not be quoted" in told(result)["What to expect"]


@pytest.mark.parametrize(
    "settings",
    [
        {"target": "kind", "deployment": {"among_sites": True}},
        {"target": "own", "designs": AREAS},
        {"target": "own", "buffers_km": [0, 500], "headline": {"design": "areas", "buffer_km": 500}},
    ],
)
def test_the_report_shows_no_raw_blanks(settings):
    page = report_html(result_of(**settings))
    words = pd.Series([page]).str.replace(r"(?s)<style.*?</style>|<[^>]+>", " ", regex=True).str.split()[0]
    assert "locks" in words
    assert not {"nan", "NaN", "None", "null", "undefined", "inf"} & set(words)


def test_random_rows_that_miss_some_of_the_headline_give_way_to_ones_that_test_it_all():
    result = result_of("own", {"rows": {"kind": "random", "test_share": 0.25}} | AREAS)
    assert result.score().shared_n == 40
    assert "On the same 160 rows" in sentences.result_sentence(result)
