import json
from dataclasses import replace

import numpy as np
import pandas as pd

from holdout_core import plan_folds
from holdout_core.views import maps
from holdout_core.views.deck import deck_of
from holdout_core.views.picture import picture_of
from holdout_core.views.projection import View
from holdout_core.views.scene import Fills
from holdout_core.views.svg import svgs_of

SQUARE = np.array([[-1.0, -1], [1, -1], [1, 1], [-1, 1], [-1, -1]])


def test_a_shaded_ring_lies_under_the_dots_and_keeps_its_hole():
    sites = plan_folds(pd.DataFrame({"x": [0, 6, 19], "y": 0}), x="x", y="y", crs="km").sites
    ring = Fills("Buffer", "#11223344", [[20 * SQUARE + [0, 10], 10 * SQUARE + [0, 10]]])
    scene = replace(maps.plain_map(sites, View(0, 0, 100, 100)), fills=[ring])
    assert scene.legend[-1] == {"label": "Buffer", "colour": "#11223344", "mark": "area"}

    drawn = [layer for layer in json.loads(deck_of(scene, 100, 1).to_json())["layers"] if layer["data"]]
    assert [layer["@@type"] for layer in drawn] == ["SolidPolygonLayer", "ScatterplotLayer"]
    assert drawn[0]["data"] == [[each.tolist() for each in ring.polygons[0]]]

    [svg] = svgs_of([picture_of(scene, 100, 100)], 100)
    assert "M30,60L70,60L70,20L30,20ZM40,50L40,30L60,30L60,50Z" in svg
