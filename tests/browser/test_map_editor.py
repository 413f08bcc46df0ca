import io

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from playwright.sync_api import expect
from scipy import ndimage

from holdout_core.views import palette


def circles(tab):
    lines = [list(line.values())[-4:] for line in tab.table("Radius (km)")]
    return {name: tuple(map(float, numbers)) for name, *numbers in lines if name}


def designing(new_tab, server, path):
    tab = new_tab(server)
    tab.upload(path)
    tab.press("Next: design the test")
    return tab


def test_draw_move_resize_pan_and_remove_on_a_local_grid(server, new_tab, shops):
    tab = designing(new_tab, server, shops(3, x="x_km", y="y_km", origin=(200, 200), size=100))
    x, y = tab.spot("editor", 0.5, 0.5)
    tab.drag((x, y), (x + 50, y))
    tab.settle()
    across, up, radius = circles(tab)["A"]
    assert (across, up) == pytest.approx((250, 232.8), abs=1)
    km_per_pixel = radius / 50

    tab.drag((x, y), (x + 100, y - 50))
    tab.settle()
    assert circles(tab)["A"] == pytest.approx((across + 100 * km_per_pixel, up + 50 * km_per_pixel, radius), abs=0.2)
    tab.drag((x + 50, y - 50), (x + 20, y - 50))
    tab.settle()
    assert circles(tab)["A"][2] == pytest.approx(80 * km_per_pixel, abs=0.2)

    # The map follows a pan while the button is still down, before Python has heard of it.
    tab.page.get_by_role("button", name="Pan", exact=True).click()
    tab.page.mouse.move(x, y)
    tab.page.mouse.down()
    tab.page.mouse.move(x - 100, y + 50, steps=2)
    chart = tab.page.locator(".st-key-map-editor .stDeckGlJsonChart")
    expect(chart).to_have_css("transform", "matrix(1, 0, 0, 1, -100, 50)")
    tab.page.mouse.up()
    expect(chart).to_have_css("transform", "matrix(1, 0, 0, 1, 0, 0)")

    # Two gestures with no wait between them both count.
    tab.page.get_by_role("button", name="Draw", exact=True).click()
    tab.drag((x - 200, y), (x - 170, y))
    tab.page.mouse.click(x + 80 * 0.707, y - 80 * 0.707)
    tab.settle()
    assert list(circles(tab)) == ["B"]


def test_the_keyboard_does_what_the_mouse_does_across_the_date_line(server, new_tab, shops):
    tab = designing(new_tab, server, shops(4, count=40, origin=(179.5, -17)))
    box = tab.page.get_by_role("combobox", name="Centre a circle on a site")
    box.focus()
    tab.page.keyboard.type("S17")
    tab.page.keyboard.press("Enter")
    tab.settle()
    assert list(circles(tab)) == ["A"]

    tab.page.get_by_test_id("stDataFrame").first.locator("canvas").first.focus()
    selected = tab.page.get_by_test_id("stDataFrame").first.locator("td[aria-selected=true]")
    tab.page.keyboard.press("Control+Home")
    expect(selected).to_have_count(1)
    tab.page.keyboard.press("End")
    expect(selected).to_have_text(list(tab.table("Radius (km)")[0].values())[-1])
    tab.page.keyboard.press("Enter")
    tab.page.locator("#portal input").fill("0.5")
    tab.settle()
    tab.page.keyboard.press("Enter")
    tab.settle()
    assert circles(tab)["A"][2] == 0.5
    assert "3 test" in tab.page.locator(".st-key-width-0").inner_text()

    # The row of widths is one chart, and each of its maps has its own tooltips.
    tab.page.locator(".st-key-map-widths-0").evaluate("map => map.scrollIntoView({block: 'center'})")
    picture = tab.page.locator(".st-key-map-widths-0").screenshot()
    pixels = np.array(Image.open(io.BytesIO(picture)).convert("RGB"))
    orange = np.abs(pixels - palette.rgba(palette.ROLE["test"])[:3]).max(axis=2) < 12
    down, across = np.argwhere(ndimage.binary_erosion(orange, np.ones((4, 4))))[-1]
    x, y = tab.spot("widths-0", across / orange.shape[1], down / orange.shape[0])
    tab.page.mouse.move(x - 9, y)
    tab.page.mouse.move(x, y, steps=3)
    expect(tab.page.locator(".st-key-map-widths-0 .deck-tooltip")).to_have_text("Site S17 Test", use_inner_text=True)


def test_draw_a_shape_and_the_area_of_use(server, new_tab, shops):
    tab = designing(new_tab, server, shops(5))
    tab.press("Add")
    tab.page.get_by_role("menuitem", name="any shape").click()
    tab.settle()
    square = [(0.35, 0.3), (0.5, 0.3), (0.5, 0.6), (0.35, 0.6)]
    tab.drag(*(tab.spot("editor", *corner) for corner in square))
    tab.settle()
    assert tab.table("Outline (WKT)")[0]["Outline (WKT)"].startswith("POLYGON ((10.")

    tab.choose("Where will the model be used?", "Across an area")
    tab.drag(*(tab.spot("editor", across + 0.45, down) for across, down in square))
    tab.settle()
    assert tab.table("Mismatch")[0]["Design"].startswith("areas at")


def test_planned_sites_come_from_the_chosen_sheet(server, new_tab, shops, tmp_path):
    with pd.ExcelWriter(tmp_path / "planned.xlsx") as book:
        for sheet, count in (("old", 3), ("new", 7)):
            pd.DataFrame({"lon": 11.1, "lat": 50 + np.arange(count) / 20}).to_excel(book, sheet_name=sheet, index=False)
    tab = designing(new_tab, server, shops(9, count=40))
    tab.drag(tab.spot("editor", 0.5, 0.5), tab.spot("editor", 0.5, 0.7))
    tab.settle()
    tab.choose("Where will the model be used?", "At planned sites")
    tab.press("File")
    tab.page.get_by_role("textbox", name="Sheet or layer").fill("new")
    tab.page.keyboard.press("Enter")
    tab.settle()
    tab.upload(tmp_path / "planned.xlsx")
    tab.page.keyboard.press("Escape")
    tab.press("Lock and run")
    assert "Used at 7 planned sites, expect an RMSE" in tab.text()


def test_slips_of_the_hand_undo_keys_and_a_phone(server, new_tab, shops):
    tab = designing(new_tab, server, shops(21, count=40))
    page, bar = tab.page, tab.page.get_by_test_id("stBottom")
    page.get_by_role("button", name="Pick a site").click()
    page.mouse.dblclick(*tab.spot("editor", 0.5, 0.5))
    tab.settle()
    assert list(circles(tab)) == ["A"]
    page.keyboard.press("Control+z")
    tab.settle()
    assert not circles(tab)

    # The cross of a circle of 50 pixels is at its top right.
    x, y = tab.spot("editor", 0.5, 0.5)
    page.get_by_role("button", name="Draw", exact=True).click()
    tab.drag((x, y), (x + 50, y))
    tab.settle()
    page.get_by_role("button", name="Pick a site").click()
    page.mouse.dblclick(x + 35, y - 35)
    tab.settle()
    assert not circles(tab)
    page.keyboard.press("Control+z")
    tab.settle()
    page.get_by_role("textbox", name="Buffer widths").press("Control+z")
    tab.settle()
    assert list(circles(tab)) == ["A"]

    tab.choose("Where will the model be used?", "Across an area")
    tab.drag(*(tab.spot("editor", *corner) for corner in [(0.8, 0.3), (0.95, 0.3), (0.95, 0.6), (0.8, 0.6)]))
    tab.settle()
    page.get_by_role("button", name="Area of use").click()
    tab.drag((x, y), (x + 20, y), (x + 20, y + 20))
    tab.settle()
    page.keyboard.press("Control+z")
    expect(bar).to_contain_text("No deployment")
    page.keyboard.press("Control+Shift+z")
    expect(bar).to_contain_text("Used across an area")

    page.set_viewport_size({"width": 390, "height": 844})
    tab.settle()
    assert bar.bounding_box()["height"] < 844 / 6
    assert page.locator(".st-key-map-editor .hint").bounding_box()["height"] < 36
