import pandas as pd
import tomli_w
from playwright.sync_api import expect

from holdout_core.views.score_charts import Estimate, bars_chart
from holdout_core.views.svg import svgs_of

LABEL = '<img src=/leak.png> \\" + datum.x'
UNIT = '<b>"t"</b> \\'


def test_a_tooltip_shows_a_users_text_literally(server, new_tab, shops, tmp_path):
    table = pd.read_csv(shops(21, count=20)).assign(image=LABEL, sales=[10, 20, 30] * 20)
    table.to_csv(tmp_path / "shops.csv", index=False)
    data = {"path": "shops.csv", "x": "lon", "y": "lat", "crs": "EPSG:4326", "target": "sales", "unit": UNIT}
    study = {"data": data | {"features": ["floor_area"], "breakdown": ["image"]}}
    (tmp_path / "study.toml").write_text(tomli_w.dumps(study))
    tab = new_tab(server)
    # The opening page's pictures leave room for the way in.
    expect(tab.page.get_by_test_id("stFileUploaderDropzone")).to_be_in_viewport(ratio=1)
    tab.upload(tmp_path / "study.toml", tmp_path / "shops.csv")

    tab.page.locator(".stVegaLiteChart .mark-symbol path").last.hover()
    tooltip = tab.page.locator("#vg-tooltip-element")
    expect(tooltip.locator("td")).to_have_text(
        ["image", LABEL, f"Median ({UNIT})", "20", f"Middle half ({UNIT})", "10 to 30"]
    )
    assert tooltip.locator("img, b").count() == 0


def test_the_reports_labels_keep_their_room_in_a_wider_font(browser):
    bars = [Estimate("Random rows, on the same 1,080 rows", 35_500, "#b5519b")]
    [svg] = svgs_of([bars_chart(bars, "RMSE (dollars)", str)], 680)
    page = browser.new_page()
    page.set_content(f"<style>text {{ font-family: 'DejaVu Sans', Verdana, sans-serif }}</style>{svg}")
    frame, label = page.locator("svg").bounding_box(), page.get_by_text(bars[0].label).bounding_box()
    page.close()
    assert label["x"] >= frame["x"]
