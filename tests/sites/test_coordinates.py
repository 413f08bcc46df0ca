import numpy as np
import pytest

from holdout_core.basics.errors import HoldoutError
from holdout_core.sites.coordinates import check_coordinates, crs_name, find_crs

LON, LAT = [-114.0712, -114.2034, -113.9056], [51.0512, 51.1034, 51.3056]
EAST, NORTH = [713_887, 712_787, 714_000], [9_558_536, 9_558_916, 9_559_000]


def check(x, y, crs, names="x y"):
    return check_coordinates(np.array(x, float), np.array(y, float), *names.split(), crs)


@pytest.mark.parametrize(
    ("x", "y", "crs", "names", "message"),
    [
        (EAST, NORTH, "EPSG:4326", "lon lat", "metres"),
        (LON, LAT, "km", "lon lat", "EPSG:4326"),
        (LON, LAT, "m", "x y", "EPSG:4326"),
        (LON, LAT, "EPSG:32611", "x y", "EPSG:4326"),
        (LON, LAT, "EPSG:3857", "x y", "EPSG:4326"),
        (LAT, LON, "EPSG:4326", "lon lat", "swap"),
        ([47], [8], "EPSG:4326", "lat lon", "swap"),
        (NORTH, EAST, "EPSG:32717", "x y", "swap"),
        ([148, 149], [8, 9], "EPSG:4149", "x y", "far outside"),
        ([47, 46.5], [8, 9], "EPSG:4149", "x y", "swap"),
        ([114, 113], [51, 52], "EPSG:4269", "x y", "west is negative"),
    ],
)
def test_faults_of_the_whole_column(x, y, crs, names, message):
    with pytest.raises(HoldoutError, match=message):
        check(x, y, crs, names)


@pytest.mark.parametrize(
    ("x", "y", "crs", "names"),
    [
        ([0, 6.123, 19.456], [0, 1.789, 0], "km", "x y"),
        ([0.123, 1.456, 2.789], [0.321, 2.654, 1.987], "m", "x y"),
        (EAST, NORTH, "m", "lon lat"),
        (EAST, NORTH, "EPSG:32717", "lon lat"),
        ([180.05, 359, np.nan], [0, 0, 0], "EPSG:4326", "lon lat"),
        ([10, 11, 12], [50, 95, 51], "EPSG:4326", "lon lat"),
        (LON, LAT, "EPSG:4326", "lat lon"),
        ([179, -179], [-17, -17], "EPSG:4720", "lon lat"),
        ([np.nan], [1], "EPSG:4326", "lon lat"),
    ],
)
def test_sound_coordinates(x, y, crs, names):
    assert check(x, y, crs, names) == []


def test_kilometres_that_look_like_degrees_are_only_a_warning():
    assert [finding.level for finding in check(LON, LAT, "km")] == ["warn"]


def test_a_few_points_outside_the_area_are_marked():
    (finding,) = check([np.nan, *EAST, 2_000_000], [0, *NORTH, 9_558_000], "EPSG:32717")
    assert (finding.code, finding.rows) == ("coordinate-quality", (4,))


@pytest.mark.parametrize(
    ("words", "code"),
    [
        ("27700", "EPSG:27700"),
        ("epsg:2263", "EPSG:2263"),
        ("wgs84", "EPSG:4326"),
        ("NAD83", "EPSG:4269"),
        ("british nat", "EPSG:27700"),
        ("UTM zone 33 north", "EPSG:32633"),
        ("web mercator", "EPSG:3857"),
        ("long island feet", "EPSG:2263"),
        ("km", "km"),
    ],
)
def test_a_crs_is_found(words, code):
    assert find_crs(words)[0][0] == code


def test_no_crs_fits():
    assert find_crs("zzzz") == find_crs(" ") == []
    with pytest.raises(HoldoutError, match="not a known"):
        crs_name("EPSG:0")
