import pytest

from holdout_core import checks
from tests.builders import in_degrees, modelled, survey

DEGREES = {"crs": "EPSG:4326"}


def data_findings(plan):
    return checks.data_findings(plan.sites, plan.study.data.features)


def sound():
    table = survey()
    return table.assign(**dict(zip("xy", in_degrees(table.x, table.y, 10, 50), strict=True))).round(6)


def edited(rows, **cells):
    table = sound().astype(object)
    table.loc[rows, list(cells)] = list(cells.values())
    return table.astype(str).replace("None", "")


def test_a_sound_table_has_no_findings():
    assert data_findings(modelled(sound(), **DEGREES, catchment_km=0.1)) == []


@pytest.mark.parametrize(
    ("table", "code", "level", "said"),
    [
        (edited([4], v=None), "unused-rows", "note", '"v": 1 row'),
        (edited([4, 5, 6, 7], x=None), "unused-rows", "warn", "coordinates: 4 rows"),
        (edited([0], id="s001"), "duplicate-sites", "warn", "more than one place"),
        (edited([0], id="twin"), "duplicate-sites", "note", "same coordinates"),
        (edited([0, 1], x=0, y=0), "coordinate-quality", "warn", "At 0, 0"),
        (edited([0, 1], x=-10.123456), "coordinate-quality", "warn", "Far from all other sites"),
        (edited([0, 1], x=10.1, y=50.2), "coordinate-quality", "warn", "tenth of a degree"),
        (sound().round({"x": 1, "y": 1}), "coordinate-quality", "warn", "rounded to about 11"),
        (edited([3], a=-9999), "no-data-code", "note", '1 cell in "a"'),
        (edited([3], v="<0.5"), "below-detection", "note", "half the limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_each_flaw_is_found(table, code, level, said):
    findings = data_findings(modelled(table, **DEGREES))
    assert [(finding.code, finding.level) for finding in findings if said in finding.message] == [(code, level)]


def test_a_flaw_in_a_column_that_is_not_used_is_no_finding():
    assert data_findings(modelled(edited([3], a=-9999, b="<0.5"), **DEGREES, features=["x"])) == []


@pytest.mark.parametrize(("radius_km", "rows"), [(2, []), (2.1, [(0, 1)])])
def test_catchments_overlap_when_sites_are_within_two_radii(radius_km, rows):
    findings = data_findings(modelled(survey(3, 1).assign(x=[0, 4, 500], y=0), catchment_km=radius_km))
    assert [finding.rows for finding in findings if finding.code == "overlapping-catchments"] == rows
