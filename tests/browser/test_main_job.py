import io
import re
import sys
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from playwright.sync_api import expect

from holdout_core.basics.wording import number
from holdout_core.views import palette
from scripts.browser import serving

# The dashboard, with each run held at its preview for as long as a file exists. A held run can be cancelled.
HOLDING = """
import sys, time
from contextlib import closing
from pathlib import Path
from holdout_core import cli
from holdout_core.dashboard import open_studies
from holdout_core.dashboard.jobs import Job

open_studies.PREVIEW_SECONDS = 0
hold, run = Path(sys.argv.pop(1)), Job._run

def held(work):
    with closing(work()) as steps:
        for step in steps:
            yield step
            while step.result and step.result.preview and hold.exists():
                time.sleep(0.05)
                yield step

Job._run = lambda job, work, slots: run(job, lambda: held(work), slots)
cli.main()
"""


@pytest.fixture
def hold(tmp_path):
    (tmp_path / "hold").touch()
    return tmp_path / "hold"


@pytest.fixture
def holding_server(tmp_path, hold):
    with serving_held(tmp_path / "home", hold) as address:
        yield address


def serving_held(home, hold):
    return serving(home, (sys.executable, "-c", HOLDING, hold))


def set_trees(tab, trees):
    tab.press("Options")
    tab.choose("Trees", trees)
    tab.page.keyboard.press("Escape")


def shows_training_dots(tab, key):
    """Only pydeck draws in this colour inside a map, so it is there only if WebGL still works."""
    pixels = np.array(Image.open(io.BytesIO(tab.page.locator(f".st-key-map-{key}").screenshot())).convert("RGB"))
    return (np.abs(pixels - palette.rgba(palette.ROLE["train"])[:3]).max(axis=2) < 12).sum() > 100


def test_upload_draw_pick_lock_reload_and_download(holding_server, hold, new_tab, shops, tmp_path):
    tab = new_tab(holding_server)
    tab.upload(shops(seed=1, count=400))
    assert "1,200 rows at 400 sites" in tab.text()
    tab.press("Next: design the test")
    expect(tab.button("Lock and run")).to_be_disabled()

    tab.drag(tab.spot("editor", 0.42, 0.35), tab.spot("editor", 0.42, 0.5))
    tab.settle()
    tab.page.get_by_role("button", name="Pick a site").click()
    tab.page.mouse.click(*tab.spot("editor", 0.62, 0.72))
    tab.settle()
    assert [line["Region"] for line in tab.table("Radius (km)")][:2] == ["A", "B"]
    tab.page.get_by_role("textbox", name="Buffer widths").fill("0, 4, 9")
    tab.page.keyboard.press("Enter")
    tab.settle()
    tab.choose("Headline", "regions at 4 km")
    set_trees(tab, "100")
    assert "RMSE" not in tab.text()
    tab.go("Compare")
    assert "No score exists until the test is locked" in tab.text()
    tab.go("Design")

    tab.button("Lock and run").click()
    tab.button("Cancel").wait_for()
    tab.page.reload()
    tab.page.get_by_text("Preview from the first trees").wait_for()
    hold.unlink()
    tab.page.get_by_text("Preview from the first trees").wait_for(state="detached")
    tab.settle()
    assert "Preview" not in tab.text()
    assert re.search(r"On the same [\d,]+ rows, the RMSE is .+ in held-out regions, with a 4 km buffer", tab.text())

    by_region = tab.table("4 km")
    tab.choose("Region", "All regions")
    tab.press("Previous")
    on_screen = [tab.page.locator(f".st-key-width-{n} .counts").inner_text() for n in range(3)]
    assert f"This region {number(float(by_region[1]['4 km']))}" in " ".join(
        tab.page.locator(".st-key-above-1").inner_text().split()
    )
    tab.go("Export")
    headline = pd.read_csv(ZipFile(tab.download("Folds and table")).extract("folds.csv", tmp_path))
    assert set(headline["buffer_km"]) == {4}
    tab.choose("A role for every row", "All designs")
    folds = pd.read_csv(ZipFile(tab.download("Folds and table")).extract("folds.csv", tmp_path), dtype={"fold": str})
    for width, shown in zip((0, 4, 9), on_screen, strict=True):
        roles = folds[(folds["fold"] == "B") & (folds["buffer_km"] == width)]["role"]
        assert shown.split() == [
            word for role in ("train", "buffer", "test") for word in (f"{(roles == role).sum():,}", role)
        ]
    scores = pd.read_csv(tab.download("Scores by region")).query("design == 'regions' and buffer_km == 4")
    assert [(line["Region"], number(float(line["4 km"]))) for line in by_region] == list(
        zip("AB", map(number, scores["rmse"]), strict=True)
    )

    for _ in range(3):
        tab.go("Design")
        tab.go("Compare")
    assert shows_training_dots(tab, "widths-0")
    tab.go("Design")
    tab.scroll_through()
    assert all(shows_training_dots(tab, key) for key in ("editor", "widths-0"))


def test_cancel_then_a_restart_then_unlock(tmp_path, hold, new_tab, shops):
    with serving_held(tmp_path / "home", hold) as address:
        tab = new_tab(address)
        # Floor area matters enough for the model to beat the average, which a pass needs.
        tab.upload(shops(seed=2, count=400, area_effect=900))
        tab.press("Next: design the test")
        tab.press("Spread evenly")
        tab.press("Place the circles")
        tab.page.keyboard.press("Escape")
        set_trees(tab, "100")
        tab.button("Lock and run").click()
        tab.page.get_by_text("Preview from the first trees").wait_for()
        tab.button("Cancel").click()
        tab.button("Resume").wait_for()
        query = tab.page.url.partition("?")[2]

    with serving(tmp_path / "home") as address:
        # Straight to a page of a server that has shown none yet.
        tab = new_tab(address.replace("/?", f"/design?{query}&"))
        expect(tab.page.get_by_role("textbox", name="Buffer widths")).to_be_disabled()
        assert tab.page.get_by_role("button", name="Pick a site").count() == 0
        tab.press("Unlock")
        tab.press("Unlock the test")
        tab.choose("Headline", "regions at 0 km")
        assert "Will be on hold" in tab.text()
        set_trees(tab, "25")
        tab.press("Lock and run")
        tab.go("Export")
        assert "Hold: The headline's folds changed after scores" in tab.text()
        assert [bool(line["Unlocked"]) for line in tab.table("Unlocked")] == [True, False]
        tab.page.get_by_role("textbox", name="Why did the test change").fill("New shops open beside old ones.")
        tab.page.keyboard.press("Enter")
        tab.page.get_by_text("Pass: nothing found stands against").wait_for()
        assert tab.table("Reason")[-1]["Reason"] == "New shops open beside old ones."
