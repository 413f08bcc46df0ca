"""The pages, run without a browser, over every design that they offer."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from streamlit.testing.v1 import AppTest

from holdout_core.dashboard import intake
from holdout_core.dashboard.districts import districts_of
from holdout_core.dashboard.editing import three_partitions, with_design, with_settings
from holdout_core.dashboard.regions import with_regions
from holdout_core.dashboard.roles import with_features, with_role
from holdout_core.designs import offers
from holdout_core.designs.discs import Disc
from holdout_core.run import plan_study
from holdout_core.settings import DeploymentSettings, Shape, changed
from holdout_core.settings.read_options import ReadOptions
from holdout_core.sites.checked import open_sites
from holdout_core.workspace import studies
from holdout_core.workspace.home import owner_key, shared_workspace
from tests.builders import contents

APP = Path(__file__).parents[2] / "app.py"


@pytest.fixture
def stored():
    """Thirty simulated holes of two rows each, on a grid in kilometres."""
    random = np.random.RandomState(0)
    x, y = np.repeat(random.uniform(200, 300, (2, 30)), 2, axis=1)
    table = pd.DataFrame({"hole": np.repeat(np.arange(30), 2), "x_km": x, "y_km": y, "depth": [5, 9] * 30})
    table = table.assign(lab=np.repeat(list("abc"), 20), fold=[1, 2, 3] * 20, date=["2024-01-15", "2024-06-15"] * 30)
    table = table.assign(rock=random.choice(["ore", "waste", "cover"], 60), gold=x + random.normal(size=60))
    stored = intake.take_uploads(shared_workspace(), {"holes.csv": table.to_csv(index=False).encode()}, ReadOptions())
    roles = {"site": "hole", "crs": "km", "target": "gold", "features": ["depth", "lab"], "time": "date"}
    return studies.revise(stored, lambda s: with_settings(with_settings(s, "data", **roles), "model", trees=2))


def shown(app, page):
    app.switch_page(f"pages/{page}.py").run()
    while app.get("progress"):
        app.run()
    said = " ".join(element.proto.body for element in app.get("html"))
    assert not app.exception and "stopped on an unexpected" not in said
    return said


def opened(stored):
    app = AppTest.from_file(APP, default_timeout=60)
    app.query_params["key"] = owner_key()
    app.session_state["kept_study"] = stored.id
    return app.run()


def walk(stored):
    """Lock the study, and visit each design, look and step."""
    app = opened(stored)
    assert "60 rows at 30 sites" in shown(app, "sites")
    shown(app, "design")
    for name in stored.study.designs:
        app.session_state[f"{stored.id}/design"] = name
        assert "callout hold" not in shown(app, "design")
    studies.lock(stored, plan_study(stored.study, stored.workspace))
    assert "On the same" in shown(app, "compare")
    for name in stored.study.designs:
        app.selectbox[0].set_value(name)
        assert "Smallest gap" in shown(app, "compare")
    for page, label in (("compare", "A closer look"), ("explain", "Step")):
        shown(app, page)
        for option in next(each for each in app.segmented_control if each.label == label).options:
            next(each for each in app.segmented_control if each.label == label).set_value(option)
            shown(app, page)
    # Neither feature says anything of the target.
    assert "the model has no skill" in shown(app, "export")


@pytest.mark.parametrize("target", ["gold", "rock"])
def test_every_offered_design_goes_through_every_page(stored, target):
    def with_every_design(study):
        study = changed(with_role(study, "target", target), deployment=DeploymentSettings(distance_km=25))
        for offer in offers().values():
            study = with_design(study, offer.name, offer.make(open_sites(study.data)))
        study = with_regions(study, "regions", [Disc(x=250, y=250, radius_km=30), Disc(x=0, y=0, radius_km=1)])
        study = with_regions(study, "areas", [Shape(points=[(200, 200), (260, 200), (200, 260)])])
        study = with_design(study, "leave one out", changed(study.designs["leave one out"], count=3))
        return with_settings(study, "holdout", buffers_km=[0, 10], headline={"design": "clusters", "buffer_km": 10})

    walk(studies.revise(stored, with_every_design))


def test_the_three_partitions_in_a_later_month(stored):
    def preset(study):
        return with_settings(
            with_settings(three_partitions(study), "model", trees=2), "holdout", test_from="2024-03-01"
        )

    walk(studies.revise(stored, preset))


def test_a_matched_design_says_what_it_lacks(stored):
    study = studies.revise(
        stored, lambda study: with_design(study, "near", offers()["Just like my deployment (matched)"].make(None))
    )
    assert "Say where the model will be used" in shown(opened(study), "design")


@pytest.mark.parametrize("page", ["design", "compare", "models", "predict", "explain", "export"])
def test_an_empty_page_says_what_to_do(page):
    assert "No sites are open yet" in shown(AppTest.from_file(APP, default_timeout=60).run(), page)


def test_export_lists_attempts_and_refuses_a_fold_file_past_its_limit(stored, monkeypatch):
    def folds_are_offered():
        return not next(each for each in app.get("download_button") if each.label == "Folds and table").disabled

    stored = studies.revise(stored, lambda study: changed(study, designs={}))
    plan = plan_study(stored.study, stored.workspace)
    monkeypatch.setattr("holdout_core.basics.limits.MAX_DOWNLOADED_FOLD_LINES", 60 * len(plan.headline.folds))
    studies.lock(stored, plan)
    app = opened(stored)
    assert "a download may have" not in shown(app, "export") and folds_are_offered()
    assert "depth, lab" in str(app.dataframe[-1].value["Features"])
    app.selectbox[0].set_value(-1).run()
    assert "a download may have" in shown(app, "export") and not folds_are_offered()


def test_models_are_added_in_one_click_overruled_and_removed(stored):
    def press(label=None, key=None):
        next(each for each in app.button if each.label == label or (key and each.key == key)).click()
        return shown(app, "models")

    stored = studies.revise(stored, lambda study: changed(study, designs={"c": {"kind": "clusters", "folds": 3}}))
    stored = studies.revise(stored, lambda study: with_settings(study, "holdout", buffers_km=[0]))
    studies.lock(stored, plan_study(stored.study, stored.workspace))
    app = opened(stored)
    assert "Only one model has been tested" in shown(app, "models")
    assert "Use &quot;" in press("Add the usual models")
    next(each for each in app.selectbox if each.label == "Model to use").set_value("linear")
    assert "You chose &quot;linear&quot;" in shown(app, "models")
    assert "for &quot;linear&quot;, the chosen one of 6" in shown(app, "compare")
    shown(app, "models")
    assert "Use &quot;" in press(key="remove-model-linear")
    now = studies.load(stored.workspace, stored.id)
    assert (len(now.study.models), now.study.model.use, bool(now.lock_id)) == (5, None, True)


@pytest.mark.parametrize("target", ["gold", "rock"])
def test_a_second_district_is_predicted_and_changes_no_lock(stored, target, home):
    def upload(text):
        app.file_uploader[0].set_value(("district.csv", text.encode(), "text/csv"))
        return shown(app, "predict")

    stored = studies.revise(stored, lambda study: with_role(study, "target", target))
    stored = studies.revise(
        stored, lambda study: with_features(changed(study, designs={"r": {"kind": "random"}}), ["depth", "lab"], False)
    )
    studies.lock(stored, plan_study(stored.study, stored.workspace))
    app = opened(stored)
    assert "needs the columns x_km, y_km, depth and lab" in shown(app, "predict")
    locks = contents(home / "locks")
    assert "The planned sites lack lab" in upload("x_km,y_km,depth\n310,250,5\n")
    said = upload("x_km,y_km,depth,lab\n310,250,5,a\n305,240,9,b\n")
    assert "Used at 2 planned sites, expect" in said
    for name in app.segmented_control[0].options:
        app.segmented_control[0].set_value(name)
        assert "color:#" in shown(app, "predict"), "the legend has a key for the dots"
    assert contents(home / "locks") == locks

    studies.revise(stored, lambda study: with_features(study, ["depth", "fold"], False))
    assert "The planned sites lack fold" in shown(app, "predict")
    assert len(districts_of(stored)) == 1, "a file that was taken is kept for when the model fits it again"
