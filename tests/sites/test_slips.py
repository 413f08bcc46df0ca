"""Slips in a table that would otherwise change a result in silence."""

import numpy as np
import pandas as pd
import pytest

from holdout_core.basics.errors import HoldoutError
from holdout_core.checks import data_findings
from holdout_core.reading import table_from_frame
from holdout_core.settings import Data
from holdout_core.settings.read_options import ReadOptions
from holdout_core.sites.checked import categories, check_sites
from holdout_core.sites.coordinates import find_crs
from holdout_core.sites.deployment import at_planned_sites
from holdout_core.sites.features import features_of
from holdout_core.study.starter import guessed_data, left_open

LON, LAT = [11.7132, 11.8451, 11.9, 12.2], [46.1123, 46.3471, 46.2, 46.4]
NORTH = [5_110_104, 5_136_548, 5_123_433, 5_142_561]
OWN_ZONES, ONE_ZONE = [709_661, 718_917, 269_547, 281_253], [709_661, 718_917, 732_547, 744_253]


def table(read=None, **columns):
    return table_from_frame(pd.DataFrame(columns), read or ReadOptions())


def sites_with(target=None, read=None, **columns):
    data = Data(x="lon", y="lat", crs="EPSG:4326", target=target)
    return check_sites(table(read, lon=LON, lat=LAT, **columns), data)


def said(sites, code, features=()):
    return " ".join(each.message for each in data_findings(sites, features) if each.code == code)


def test_letter_case_does_not_make_a_class():
    setting = ["URBAN", "urban", "rural", "urban"]
    sites = sites_with("setting", setting=setting)
    assert (sites.classes, sites.target.tolist()) == (("rural", "urban"), [1, 1, 0, 1])
    assert '"URBAN" as "urban" in "setting"' in said(sites, "letter-case")
    as_written = sites_with("setting", ReadOptions(text_columns=("setting",)), setting=setting)
    assert as_written.classes == ("URBAN", "rural", "urban")


def test_the_spelling_does_not_depend_on_the_order_of_rows():
    assert set(table(a=["Oak", "OAK"]).labels("a")) == set(table(a=["OAK", "Oak"]).labels("a")) == {"Oak"}


def test_codes_keep_their_zeros():
    assert sites_with("soil", soil=["01", "001", "010", "01"]).classes == ("001", "01", "010")
    assert categories(table(a=["02134", "1.0", "1"]), "a").tolist() == ["02134", "1", "1"]
    assert table(month=["01", "02", "1"]).kind("month") == "number"


def test_planned_sites_take_the_sites_spelling():
    sites = sites_with("tree", tree=["oak", "ash"] * 2, setting=["urban", "rural"] * 2, ward=["07", "12"] * 2)
    planned = table(lon=LON[:2], lat=LAT[:2], setting=["URBAN", "Rural"], ward=[7, 12], true=["Oak", "ASH"])
    known = features_of(sites, ["setting", "ward"], as_labels=["ward"])
    deployment = at_planned_sites(planned, sites)
    np.testing.assert_array_equal(deployment.features(known).values, known.values[:2])
    assert categories(deployment.table, "true").tolist() == ["oak", "ash"]


def test_a_stray_word_does_not_drop_a_feature_in_silence():
    area = ["276", "569", "tbc", "310", "120", "95"]
    shops = table(lon=[*LON, 12, 12.1], lat=[*LAT, 46, 46.1], area=area, sales=[17, 95, 30, 41, 8, 66])
    data = guessed_data(shops, None, ReadOptions())[0]
    assert data.features == ()
    assert '"area" has "tbc"' in said(check_sites(shops, data), "unreadable-column")
    [note] = left_open(shops, data)
    assert '"area" has "tbc"' in note


@pytest.mark.parametrize(
    "zones",
    [{"utm_zone": [32, 32, 33, 33]}, {"UTMZone": ["32T", "32T", "33 T", "33T"]}, {"EPSG": [32632] * 2 + [32633] * 2}],
)
def test_two_zones_are_not_one_grid(zones):
    soil = table(easting=OWN_ZONES, northing=NORTH, **zones)
    data = guessed_data(soil, None, ReadOptions())[0]
    assert data.crs is None
    assert "more than one zone" in left_open(soil, data)[0]
    for crs in (None, "m", "EPSG:32632"):
        with pytest.raises(HoldoutError, match="more than one zone"):
            check_sites(soil, Data(x="easting", y="northing", crs=crs))


@pytest.mark.parametrize(
    ("eastings", "zones", "warned"),
    [
        (ONE_ZONE, {"utm_zone": [32, 32, 33, 33]}, True),
        (OWN_ZONES, {"zone": [32, 32, 33, 33]}, True),
        (OWN_ZONES, {"zone": [1, 1, 2, 2]}, False),
        (OWN_ZONES, {"zone": ["east", "east", "west", "west"]}, False),
        (OWN_ZONES, {"utm_zone": ["32T", "32T", "32U", "32U"]}, False),
        (OWN_ZONES, {"utm_zone": [None] * 4}, False),
    ],
)
def test_zones_that_may_be_one_grid_are_not_refused(eastings, zones, warned):
    sites = check_sites(table(x=eastings, y=NORTH, **zones), Data(x="x", y="y", crs="m"))
    assert ("more than one zone" in said(sites, "coordinate-quality")) == warned


def test_swapped_planned_sites_are_named_as_swapped():
    with pytest.raises(HoldoutError, match='"lon" and "lat" look swapped'):
        at_planned_sites(table(lon=[46.2012, 46.3021], lat=[11.9013, 12.1042]), sites_with())
    far_away = at_planned_sites(table(lon=[30.2, 30.3], lat=[11.9, 12.1]), sites_with())
    assert far_away.distances_km.min() > 4000


@pytest.mark.parametrize("words", ["UTM 30N", "ETRS89 UTM 33N", "25833"])
def test_a_crs_is_found_once(words):
    codes = [code for code, _ in find_crs(words)]
    assert codes
    assert len(set(codes)) == len(codes)
