"""The pages on a study that cannot go on until the user answers a question."""

from pathlib import Path

from streamlit.testing.v1 import AppTest

from holdout_core.dashboard import intake
from holdout_core.dashboard.editing import with_design, with_settings
from holdout_core.designs.given import Given
from holdout_core.settings.read_options import ReadOptions
from holdout_core.workspace import studies
from holdout_core.workspace.home import owner_key, shared_workspace

APP = Path(__file__).parents[2] / "app.py"
SHOPS = b"along,across,fit,sales\n3,40,1,12\n18,22,0,30\n35,9,1,18\n51,33,1,25\n70,5,0,41\n88,61,1,9\n"


def said(app):
    assert not app.exception
    text = " ".join(element.proto.body for element in app.get("html"))
    assert "stopped on an unexpected" not in text
    return text


def box(app, label):
    return next(each for each in app.selectbox if each.label == label)


def test_coordinates_and_the_training_value_are_asked_for():
    stored = intake.take_uploads(shared_workspace(), {"shops.csv": SHOPS}, ReadOptions())
    studies.revise(stored, lambda study: with_settings(study, "data", crs="km"))
    studies.revise(stored, lambda study: with_design(study, "mine", Given(column="fit")))
    app = AppTest.from_file(APP, default_timeout=60)
    app.query_params["key"] = owner_key()
    app.session_state["kept_study"] = stored.id
    app.session_state[f"{stored.id}/design"] = "mine"
    app.run()
    for page in ("compare", "explain", "export"):
        said(app.switch_page(f"pages/{page}.py").run())
    for page in ("design", "sites"):
        assert "Which columns hold the coordinates" in said(app.switch_page(f"pages/{page}.py").run())

    box(app, "Longitude or x").set_value("along").run()
    box(app, "Latitude or y").set_value("across").run()
    assert "6 rows at 6 sites" in said(app)
    assert studies.load(stored.workspace, stored.id).study.data.features == ("fit",)

    assert "does not say which rows train" in said(app.switch_page("pages/design.py").run())
    box(app, "Which rows train?").set_value("1").run()
    assert "does not say which rows train" not in said(app)
