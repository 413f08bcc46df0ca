"""Remake docs/pictures: python -m scripts.make_pictures"""

import os
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from holdout_core import plan_folds
from holdout_core.views import maps
from holdout_core.views.picture import picture_of
from holdout_core.views.svg import svgs_of
from scripts.browser import ROOT, chromium, open_tab, serving

FOLDER = ROOT / "docs" / "pictures"
DESIGNS: dict[str, dict[str, Any]] = {
    "random": {},
    "groups": {},
    "discs": {"regions": [{"x": 62, "y": 30, "radius_km": 14}]},
    "polygons": {"regions": [{"points": [[15, 15], [50, 10], [42, 45], [22, 38]]}]},
    "clusters": {},
    "blocks": {"size_km": 20, "assign": "checkerboard", "buffers_km": [0]},
    "leave_one_out": {"count": 1, "buffers_km": [15]},
    "matched": {"folds": 5},
    "given": {"column": "split"},
}


def designs() -> None:
    """One fold of each kind."""
    x, y = np.repeat(np.random.RandomState(3).uniform(size=(2, 220)) * [[100], [60]], 3, axis=1)
    table = pd.DataFrame({"x": x, "y": y, "split": np.where(x + y > 115, "test", "train")})
    for kind, keys in DESIGNS.items():
        settings = {"buffers_km": [7], "designs": {kind: {"kind": kind, **keys}}, "simulated": True}
        split = plan_folds(table, x="x", y="y", crs="km", deployment={"distance_km": 7}, **settings).splits[0]
        scene = maps.role_map(split, split.folds[0], maps.whole_view(split.sites))
        (FOLDER / f"design-{kind}.svg").write_text(svgs_of([picture_of(scene, 240, 170)], 240)[0])


def pages(home: Path) -> None:
    with serving(home) as address, chromium() as browser:
        tab = open_tab(browser, address)

        def shoot(name: str, height: int) -> None:
            tab.page.set_viewport_size({"width": 1280, "height": height})
            tab.page.mouse.move(0, 0)
            tab.settle(2000)
            tab.page.screenshot(path=FOLDER / f"{name}.png")

        tab.press("Open")
        tab.go("Design")
        tab.press("Lock and run")
        shoot("houses", 900)
        tab.go("Sites")
        tab.press("Open other data")
        tab.press("Open", nth=1)
        shoot("sites", 700)
        tab.go("Design")
        shoot("design", 1290)
        tab.press("Lock and run")
        shoot("compare", 960)
        tab.go("Predict")
        shoot("predict", 720)
        tab.go("Explain")
        tab.press("A fair test")
        shoot("explain", 720)
        tab.go("Models")
        tab.press("Add the usual models")
        shoot("models", 620)


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["HOLDOUT_HOME"] = scratch
        designs()
        pages(Path(scratch))
