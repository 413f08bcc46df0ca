import base64
import io

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from holdout_core.views import forecast as views
from holdout_core.views import palette
from holdout_core.views.forecast_maps import APPLICABILITY, PREDICTION, WIDTH, map_names, planned_map, planned_view
from holdout_core.views.report import report_html
from tests.builders import ROWS, evaluated, survey


def test_a_map_of_many_rows_is_a_picture_of_them_all_with_north_up():
    x, y = np.mgrid[0:100:2.0, 0:100:2.0].reshape(2, -1)
    # Only the northern quarter is unlike the training rows.
    planned = pd.DataFrame({"x": x, "y": y, "a": np.where(y >= 75, 50, 0), "b": 0})
    result = evaluated(deployment=planned, designs=ROWS)
    surface = planned_map(result.forecast, APPLICABILITY, planned_view(result.forecast)).surface
    pixels = np.array(Image.open(io.BytesIO(base64.b64decode(surface.png.partition(",")[2]))))
    unlike = (pixels == palette.rgba(palette.ALERT)).all(axis=2)
    assert (pixels[..., 3] == 255).all() and unlike[0].all() and not unlike[-1].any()
    assert unlike.mean() == pytest.approx(0.24, abs=0.03)
    assert views.applicability_sentence(result.forecast).startswith("24% of the planned rows have features unlike")
    assert "data:image/png" in report_html(result)


def test_sites_are_ranked_by_the_mean_of_their_rows():
    forecast = evaluated(deployment=survey(8, 3, seed=1), designs=ROWS).forecast
    means = forecast.table.groupby("site")["predicted"].mean().sort_values(ascending=False)
    ranked = views.ranked_sites(forecast, 5)
    assert (ranked["site"].tolist(), ranked["predicted"].tolist()) == (
        list(means.index[:5]),
        pytest.approx(list(means[:5])),
    )
    assert "mean over its rows" in views.ranked_caption(forecast, ranked)
    assert sum(len(dots.flat) for dots in planned_map(forecast, PREDICTION, planned_view(forecast)).dots[:-1]) == 8


def test_with_no_like_holdout_no_width_is_mapped_and_the_page_says_why():
    forecast = evaluated(deployment=survey(5, 1, seed=1).assign(x=3000), designs=ROWS).forecast
    assert WIDTH not in map_names(forecast)
    assert "no interval is given" in views.interval_sentence(forecast)


def test_with_no_like_holdout_no_error_is_quoted_for_unlike_rows(monkeypatch):
    monkeypatch.setattr(views, "_FEWEST_ROWS", 1)
    sites, planned = survey(), survey(5, 1, seed=1).assign(a=50)
    sites.loc[0, "a"] = 30
    near, far = (evaluated(sites, deployment=each, designs=ROWS).forecast for each in (planned, planned.assign(x=3000)))
    assert "for such rows" in views.applicability_sentence(near)
    assert views.applicability_sentence(far).endswith("should not be trusted.")


def test_the_template_keeps_the_planned_places_and_adds_what_they_lack():
    result = evaluated(deployment=survey(2, 1, seed=1).drop(columns=["b", "v"]), designs=ROWS)
    template = views.template(result.forecast, result.plan.sites, result.plan.features)
    assert (result.forecast.lacking, list(template)) == (["b"], ["id", "x", "y", "a", "b"])
    assert template.notna().all().tolist() == [True, True, True, True, False]
