import pandas as pd

from holdout_core.views.vega import amount, category, coloured, layer


def tips(spec):
    return [row.get("tooltip") for row in spec["data"]["values"]]


def test_a_tooltip_tells_what_the_axes_mean_and_no_helper_field():
    table = [{"label": "North", "error": 120_456.7, "zero": 0, "colour": "#fff"}]
    x = amount("error", "RMSE (dollars), with its 90% range")
    bars = layer("bar", table, x=x, x2={"field": "zero"}, y=category("label"), color=category("colour", scale=None))
    assert tips(bars) == [{"title": "North", "RMSE (dollars) ": "120,000"}]


def test_ranges_shares_counts_dates_and_blanks_are_written_as_such():
    table = pd.DataFrame({"low": [1.234, None], "high": [5.678, None], "share": 0.255, "n": 12_345, "at": 86_400_000})
    spans = layer(
        "rule", table, x=amount("low", "Low"), x2={"field": "high"}, y=amount("share", "Share", axis={"format": "%"})
    )
    assert tips(spans) == [{"Low ": "1.23 to 5.68", "Share ": "25.5%"}, {"Low ": "–", "Share ": "25.5%"}]
    dated = layer("circle", table[:1], x=amount("at", "Day", type="temporal"), y=amount("n", "Rows"))
    assert tips(dated) == [{"Day ": "1970-01-02", "Rows ": "12,345"}]


def test_values_far_from_zero_can_be_told_apart():
    spec = layer("circle", pd.DataFrame({"v": [47.612, 47.634]}), x=amount("v", "lat", scale={"zero": False}))
    assert tips(spec) == [{"lat ": "47.6120"}, {"lat ": "47.6340"}]


def test_a_line_tells_at_its_points_only():
    spec = layer("line", [{"km": 1, "of": "A"}], x=amount("km", "Distance"), color=coloured("of", {"A": "#fff"}))
    assert spec["mark"]["tooltip"] is None and spec["mark"]["point"]["tooltip"]


def test_guides_and_maps_say_nothing():
    table, x = [{"x": 1}], amount("x", "Measured")
    silent = [layer("tick", table, x=x), layer({"type": "line", "strokeDash": [5, 4]}, table, x=x)]
    assert [tips(spec) for spec in (*silent, layer("line", table, x=amount("x")))] == [[None]] * 3
