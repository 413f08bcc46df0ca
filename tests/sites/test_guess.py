import pandas as pd
import pytest

from holdout_core.reading import table_from_frame
from holdout_core.sites.guess import Guess, guess_columns, guess_task

LON, LAT = [8.5417, 8.5417, 7.4474, 7.4474, 7.5886, 7.5886], [47.3769, 47.3769, 46.948, 46.948, 47.56, 47.56]
EAST, NORTH = [713_887, 712_787, 714_000] * 2, [9_558_536, 9_558_916, 9_559_000] * 2
AMOUNT = [3.5, 1, 4, 1.5, 9, 2.6]


def guess(**columns):
    return guess_columns(table_from_frame(pd.DataFrame(columns)))


def test_every_role():
    assert guess(
        Borehole=[1, 1, 2, 2, 3, 3],
        sample_id=[11, 52, 13, 74, 15, 96],
        decimalLatitude=LAT,
        decimalLongitude=LON,
        easting=EAST,
        northing=NORTH,
        logged=["2024-01-31", "2024-02-29"] * 3,
        depth_m=[10, 20] * 3,
        rock=["shale", "sand"] * 3,
        remark=["a", "b", "c", "d", "e", "f"],
        faulty=[1, 2, 3, 4, 5, "oops"],
        constant=[1] * 6,
        fold=[1, 2, 3] * 2,
        part=["train", "test"] * 3,
        NO2=AMOUNT,
        zinc=AMOUNT,
        zinc_estimate=AMOUNT,
    ) == Guess(
        "decimalLongitude",
        "decimalLatitude",
        "EPSG:4326",
        "zinc",
        "Borehole",
        "logged",
        "depth_m",
        ("depth_m", "rock", "NO2"),
    )


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ({"x": EAST, "y": NORTH}, ("x", "y", "m")),
        ({"X_km": AMOUNT, "Y_km": AMOUNT}, ("X_km", "Y_km", "km")),
        ({"North (ft)": NORTH, "East (ft)": EAST}, ("East (ft)", "North (ft)", "ft")),
        ({"x": LON, "y": LAT}, ("x", "y", "EPSG:4326")),
        ({"x": AMOUNT, "y": AMOUNT}, ("x", "y", None)),
        ({"x": EAST, "y": NORTH, "epsg": [32717] * 6}, ("x", "y", "EPSG:32717")),
        ({"long_term": AMOUNT, "Lat": LAT, "Long": LON}, ("Long", "Lat", "EPSG:4326")),
        ({"eastness": AMOUNT, "northness": AMOUNT}, (None, None, None)),
    ],
)
def test_coordinates(columns, expected):
    found = guess(**columns)
    assert (found.x, found.y, found.crs) == expected


def test_the_target_by_name_then_by_place():
    assert guess(log_price=AMOUNT, price=AMOUNT, area=AMOUNT) == Guess(target="price", features=("area",))
    assert guess(slid=[True, False] * 3, slope=AMOUNT).target == "slid"
    assert guess(slope=AMOUNT, zinc=AMOUNT).target == "zinc"


def test_a_site_is_what_keeps_to_one_place():
    assert guess(lon=LON, lat=LAT, chain=list("ababab"), shed=list("aabbcc")).site == "shed"
    assert guess(lon=LON, lat=LAT, id=range(6)).site is None
    assert guess(well=list("aabbcc"), x=[0, 1, 500, 501, 900, 902], y=[0] * 6).site == "well"


def test_a_fault_outside_the_sample_rules_a_feature_out():
    values = [str(row % 7) for row in range(60_000)]
    assert guess(a=[*values[:1100], "oops", *values[1101:]], b=values, price=values).features == ("b",)


@pytest.mark.parametrize(
    ("values", "task"),
    [
        (["oak", "ash"], "classification"),
        ([True, False], "classification"),
        ([0, 1, None, -9999], "classification"),
        ([1, 2], "regression"),
        (["<0.5", "2"], "regression"),
    ],
)
def test_task(values, task):
    assert guess_task(table_from_frame(pd.DataFrame({"v": values})), "v") == task


@pytest.mark.parametrize(
    ("x", "y"),
    [
        ("XCOLLAR", "YCOLLAR"),
        ("Xlocation", "Ylocation"),
        ("coordx", "coordy"),
        ("x_lon", "y_lat"),
        ("X6 longitude", "X5 latitude"),
        ("X6.longitude", "X5.latitude"),
        ("経度", "緯度"),
        ("店舗経度", "店舗緯度"),
        ("经度", "纬度"),
        ("X坐标", "Y坐标"),
        ("경도", "위도"),
        ("Долгота", "Широта"),
        ("BOYLAM", "ENLEM"),
        ("Długość geograficzna", "Szerokość geograficzna"),
        ("dlugosc", "szerokosc"),
    ],
)
def test_names_of_coordinates(x, y):
    found = guess(**{"X1 age": AMOUNT, y: LAT, x: LON})
    assert (found.x, found.y, found.crs) == (x, y, "EPSG:4326")


def test_a_length_and_a_width_are_no_coordinates():
    sizes = {"Długość": AMOUNT, "Szerokość": AMOUNT}
    assert guess(**sizes, price=AMOUNT) == Guess(target="price", features=tuple(sizes))


LEVEL, WHOLE = [1, 2, 4] * 2, [310, 120, 450, 170, 980, 260]


@pytest.mark.parametrize(
    ("columns", "target"),
    [
        ({"Rent": AMOUNT, "Sales": AMOUNT}, "Sales"),
        ({"Rent": AMOUNT, "Annual sales (GBP)": AMOUNT, "Sales area": AMOUNT}, "Annual sales (GBP)"),
        ({"sales_target": AMOUNT, "sales": AMOUNT}, "sales"),
        ({"price": LEVEL, "annual_revenue": AMOUNT}, "annual_revenue"),
        ({"sales": LEVEL, "profit": AMOUNT}, "profit"),
        ({"response_level": LEVEL, "revenue": AMOUNT}, "revenue"),
        ({"target": LEVEL, "revenue": AMOUNT}, "target"),
        ({"Y house price of unit area": AMOUNT, "age": AMOUNT}, "Y house price of unit area"),
        ({"birds": WHOLE, "month": [4, 7, 5, 11, 2, 9]}, "birds"),
        ({"birds": WHOLE, "customer_no": WHOLE, "PARCELID": WHOLE}, "birds"),
        ({"month": [4, 7, 5, 11, 2, 9]}, None),
        ({"slope": AMOUNT, "grade": LEVEL}, None),
        ({"Cu": AMOUNT, "Zn": AMOUNT}, None),
        ({"pH": AMOUNT, "salinity": AMOUNT, "oxygen": AMOUNT, "redox": AMOUNT}, None),
    ],
)
def test_the_target_is_unset_when_in_doubt(columns, target):
    assert guess(**columns).target == target


@pytest.mark.parametrize("name", ["", "Unnamed: 0", "...1", "field_1", "level_0"])
def test_a_saved_index_is_no_feature(name):
    assert guess(**{name: [7, 0, 2, 9, 4, 1]}, slope=AMOUNT, price=AMOUNT).features == ("slope",)


@pytest.mark.parametrize("name", ["datasetKey", "key"])
def test_a_key_that_spans_a_country_is_no_site(name):
    lon, lat = [-70.45, -69.15, 11.54, 12.84, 140.54, 141.84], [43.21, 43.91, 46.21, 46.91, 36.21, 36.91]
    assert guess(**{name: list("aabbcc")}, lon=lon, lat=lat).site is None


def test_a_grid_that_the_file_does_not_name_is_not_taken_for_degrees():
    table = table_from_frame(pd.DataFrame({"x": LON, "y": LAT}))
    table.unknown_grid = True
    assert guess_columns(table).crs is None
