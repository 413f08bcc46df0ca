import pytest

from holdout_core.basics.errors import HoldoutError


@pytest.mark.parametrize(
    "cell",
    [
        *["2024-07-31", "2024/7/31", "31/07/2024", "7/31/24", "31.07.2024", "31-Jul-24", "July 31st, 2024"],
        *["Wed, 31 Jul 2024", "31 de julio de 2024", "31JUL2024", "2024-07-31T00:00:00+02:00"],
        "7/31/2024 12:00 AM",
    ],
)
def test_spellings(column, cell):
    table = column(cell, "NA")
    assert table.kind("v") == "date"
    assert table.dates("v").astype(str).tolist() == ["2024-07-31T00:00:00", "NaT"]


@pytest.mark.parametrize(
    ("cell", "date"),
    [
        ("45474", "2024-07-01T00:00:00"),
        ("45474.75", "2024-07-01T18:00:00"),
        ("2024", "2024-01-01T00:00:00"),
        ("2024-07", "2024-07-01T00:00:00"),
        ("202407", "2024-07-01T00:00:00"),
        ("20240701", "2024-07-01T00:00:00"),
        ("2024 Q3", "2024-07-01T00:00:00"),
        ("2024-07-01 14:30:15.25", "2024-07-01T14:30:15"),
        ("01.07.2024", "2024-07-01T00:00:00"),
        ("-9999", "NaT"),
    ],
)
def test_when_asked_for_as_dates(column, cell, date):
    assert str(column(cell).dates("v")[0]) == date


def test_the_order_is_settled_by_the_column_or_the_user(column):
    assert str(column("03/04/2024", "13/04/2024").dates("v")[0])[:10] == "2024-04-03"
    assert str(column("03/04/2024", "04/13/2024").dates("v")[0])[:10] == "2024-03-04"
    assert str(column("03/04/2024", date_order="month-first").dates("v")[0])[:10] == "2024-03-04"


@pytest.mark.parametrize(
    ("cells", "options", "message"),
    [
        (["01/01/2024", "03/04/2024"], {}, '"03/04/2024" on line 3 could be 03 April or 04 March.*date_order'),
        (["13/04/2024", "04/13/2024"], {}, "day first .* line 2.* month first .* line 3"),
        (["13/04/2024"], {"date_order": "month-first"}, "cannot be month-first"),
        (["2024-01-01", "2024-02-30"], {}, '"2024-02-30" on line 3, which is not a date'),
        (["7"], {}, "not a date"),
    ],
)
def test_faults_are_named(column, cells, options, message):
    with pytest.raises(HoldoutError, match=message):
        column(*cells, **options).dates("v")
