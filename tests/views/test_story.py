import numpy as np
import pandas as pd
import pytest

from holdout_core import evaluate
from holdout_core.views import sentences
from holdout_core.views.report import report_html
from holdout_core.views.story import story

RANDOM = {"rows": {"kind": "random"}}
AREAS = {"areas": {"kind": "clusters", "folds": 4}}


def result_of(target, designs=RANDOM | AREAS, **settings):
    """Forty simulated sites of four rows. `own` depends on the site, and `plain` only on a feature."""
    random = np.random.RandomState(0)
    x, y, mark, own = (np.repeat(random.uniform(0, 100, 40), 4) for _ in range(4))
    size = random.choice([0, 10], 160)
    table = pd.DataFrame(
        {"x": x, "y": y, "mark": mark, "size": size, "own": own, "plain": size + random.normal(0, 2, 160)}
    )
    table["kind"] = np.where(own > 50, "ore", "waste")
    features = ["size"] if target == "plain" else ["mark"]
    settings = {"buffers_km": [0, 5], "trees": 10} | settings
    return evaluate(table, x="x", y="y", crs="km", target=target, features=features, designs=designs, **settings)


def told(result):
    return {slide.title: slide.text for slide in (make() for make in story(result).values())}


def test_flattering_rows_are_called_so():
    result = result_of("own")
    assert sentences.result_sentence(result).startswith("Random rows flatter this model. On the same 160 rows")
    assert "from the very same place" in told(result)["Why it was easy"]


def test_rows_that_did_not_flatter_are_not_accused():
    result = result_of("plain")
    assert sentences.result_sentence(result).startswith("Random rows were not optimistic here")
    assert "Why it was easy" not in told(result)
    assert "was not optimistic" in told(result)["The honest number"]


def test_a_class_has_no_typical_miss():
    said = " ".join(told(result_of("kind")).values())
    assert "named the right class" in said
    assert "typical miss" not in said


def test_no_number_is_quoted_for_a_deployment_out_of_reach():
    result = result_of("own", deployment={"distance_km": 3000})
    assert "no honest number" in told(result)["The honest number"]
    assert sentences.expected_sentence(result).startswith("No holdout of this data resembles the deployment")


def test_a_held_score_is_not_offered_for_quoting():
    result = result_of("own", headline={"design": "rows"})
    assert "should not be quoted" in told(result)["The honest number"]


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


def test_scores_on_different_rows_are_never_called_the_same():
    said = told(result_of("own", {"rows": {"kind": "random", "test_share": 0.25}} | AREAS))["A fair test"]
    assert "On the rows that both tests hid" in said
    assert "these same rows" not in said
