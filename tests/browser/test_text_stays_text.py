from zipfile import ZipFile

import pandas as pd
import tomli_w

# Each would show as something else, fetch from the server, or break a map if it were interpreted.
TARGET = "**sales** <b>x</b> ![i](/leak.png) :smile:"
DESIGN = "@@=design <img src=/leak.png> $x$"
REGION = "=1+1 <script>leak()</script> _north_"
LABELS = ["@@=bad(", "<i>chain</i> {t}"]


def test_marked_up_names_show_literally_everywhere(server, new_tab, shops, tmp_path):
    table = pd.read_csv(shops(8, count=80))
    table["shop_id"] = "@@=<u>" + table["shop_id"]
    table["[a.b]\\"] = LABELS * (len(table) // 2)
    table[TARGET] = [LABELS[above] for above in (table.pop("sales") > 1050).astype(int)]
    table.to_csv(tmp_path / "__t__.csv", index=False)
    regions = [{"name": name, "x": x, "y": 50.3, "radius_km": 14} for name, x in ((REGION, 10.2), ("@@#x", 10.8))]
    study = {
        "data": {"path": "/elsewhere/__t__.csv", "x": "lon", "y": "lat", "crs": "EPSG:4326", "site": "shop_id"}
        | {"target": TARGET, "features": ["floor_area", "[a.b]\\"], "breakdown": ["[a.b]\\"]},
        "holdout": {"buffers_km": [0, 3]},
        "model": {"trees": 5},
        "designs": {"rows": {"kind": "random"}, DESIGN: {"kind": "discs", "regions": regions}},
    }
    (tmp_path / "study.toml").write_text(tomli_w.dumps(study))

    tab = new_tab(server)
    fetched = []
    tab.page.on("request", lambda request: fetched.append(request.url))

    def shows(*texts):
        tab.scroll_through()
        said = tab.text()
        assert [text for text in texts if text not in said] == []
        assert (
            tab.page.locator(
                "[data-testid=stException], [data-testid=stAlert], [data-testid=stApp] :is(u, script)"
            ).count()
            == 0
        )
        assert "unexpected" not in said

    tab.upload(tmp_path / "study.toml", tmp_path / "__t__.csv")
    shows("__t__.csv", TARGET, *LABELS)
    tab.go("Design")
    shows(TARGET, DESIGN)
    assert tab.table("Radius (km)")[0]["Region"] == REGION
    tab.press("Lock and run")
    shows(DESIGN)
    for look in ("Breakdowns", "Measured and predicted", "Error by distance", "Features"):
        tab.press(look)
        shows()
    assert all(label in tab.page.locator(".stVegaLiteChart").last.text_content() + tab.text() for label in LABELS)
    tab.go("Models")
    tab.press("Add the usual models")
    shows("[a.b]\\")
    tab.go("Predict")
    shows("[a.b]\\")
    tab.go("Explain")
    shows(TARGET, *LABELS)
    for _ in range(5):
        tab.press("Next")
        shows()
    tab.go("Export")
    shows(DESIGN)
    folds = pd.read_csv(ZipFile(tab.download("Folds and table")).extract("folds.csv", tmp_path))
    assert set(folds["fold"]) == {"'" + REGION, "'@@#x"} and set(folds["design"]) == {"'" + DESIGN}
    assert not [url for url in fetched if "leak" in url]

    report = new_tab(tab.download("Report").rename(tmp_path / "report.html").as_uri()).page
    assert all(text in report.locator("body").inner_text() for text in (TARGET, DESIGN, REGION, "__t__.csv"))
    assert report.locator("script, img, b, u").count() == 0
