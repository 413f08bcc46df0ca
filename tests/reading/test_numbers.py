from math import nan

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from holdout_core.basics.errors import HoldoutError


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1,234.5", "1,234", "12,34,567"], [1234.5, 1234, 1234567]),
        (["1.234,5", "1.234", "2,25"], [1234.5, 1234, 2.25]),
        (["1,234", "0,5"], [1.234, 0.5]),
        (["1.234", "2.345"], [1.234, 2.345]),
        (["1 234,5", "1\u202f234", "1'234"], [1234.5, 1234, 1234]),
        (["$1,200.50", "-$5", "($7.25)", "$-8"], [1200.5, -5, -7.25, -8]),
        (["12,5 €", "3€"], [12.5, 3]),
        (["12%", "0.5 %"], [12, 0.5]),
        (["12 m", "3m", "4"], [12, 3, 4]),
        (["−2", "3-", "+4", "１２", "1E3", ".5", "'7"], [-2, -3, 4, 12, 1000, 0.5, 7]),
        (["1", "", "NA", "n/a", "--", "#DIV/0!", "None", "inf", "1e999"], [1, *[nan] * 8]),
    ],
)
def test_spellings(column, cells, values):
    table = column(*cells)
    assert table.kind("v") == "number"
    assert_array_equal(table.numbers("v"), values)


@pytest.mark.parametrize("mark", ".,")
def test_floats_come_back_exactly(column, mark):
    values = (np.random.default_rng(0).normal(size=500) * 10.0 ** np.arange(-10, 10).repeat(25)).tolist()
    assert column(*(repr(value).replace(".", mark) for value in values)).numbers("v").tolist() == values


def test_a_lone_comma_is_settled_by_the_file_or_the_user(column, read):
    with pytest.raises(HoldoutError, match=r'"1,234" on line 3 could be 1234 or 1\.234.*"decimal"'):
        column("5", "1,234").numbers("v")
    assert column("1,234", decimal=",").numbers("v") == [1.234]
    assert column("1,234", decimal=".").numbers("v") == [1234]
    assert read('x,v\n0.5,"1,234"\n').numbers("v") == [1234]
    assert read("x;v\n0,5;1.234\n").numbers("v") == [1234]
    with pytest.raises(HoldoutError, match="ambiguous"):
        read("x;v\n1;1.234\n").numbers("v")


def test_a_stray_word_is_named_only_when_its_column_is_used(column):
    table = column("1", "2", "lost", "4")
    assert (table.kind("v"), table.numbers("x").sum(), table.findings(["v"])) == ("number", 6, [])
    with pytest.raises(HoldoutError, match=r'"lost" on line 4.*"missing".*"text_columns"'):
        table.numbers("v")
    assert_array_equal(column("1", "Lost", "-1.0", missing=("lost", "-1")).numbers("v"), [1, nan, nan])
    assert column("1", "2", text_columns=("V",)).kind("v") == "text"


def test_mixed_units_are_refused(column):
    with pytest.raises(HoldoutError, match='"3 m" on line 2 and "10 ft" on line 3'):
        column("3 m", "10 ft").numbers("v")


@pytest.mark.parametrize(
    ("rule", "values"),
    [
        ("half", [0.25, 100, nan, 2]),
        ("limit", [0.5, 100, nan, 2]),
        ("zero", [0, 100, 0, 2]),
        ("missing", [nan, nan, nan, 2]),
    ],
)
def test_detection_limits(column, rule, values):
    table = column("< 0.5", ">100", "n.d.", "2", detection_limits=rule)
    assert_array_equal(table.numbers("v"), values)
    (finding,) = table.findings(["x", "v"])
    assert (finding.code, finding.message.count('1 cell in "v"')) == ("below-detection", 3)


def test_codes_far_outside_their_column_are_missing(column):
    table = column("1.5", "-9999", "-999.25", "99999", "-3.4e38", "2")
    assert_array_equal(table.numbers("v"), [1.5, nan, nan, nan, nan, 2])
    (finding,) = table.findings(["v"])
    assert (finding.code, finding.message[:7]) == ("no-data-code", "4 cells")
    assert column("1", "-9999", keep_codes=True).numbers("v").tolist() == [1, -9999]
    assert column("0", "1", "-9999").labels("v").isna().tolist() == [False, False, True]


@pytest.mark.parametrize("values", [[-99, -100, 50], [999, 450, 1200], [-9999, -8000, 3000]])
def test_codes_among_their_like_are_real(column, values):
    assert column(*values).numbers("v").tolist() == values


def test_a_projected_coordinate_is_never_a_code(column):
    assert column("-9999", "500", "9999").coordinates("v").tolist() == [-9999, 500, 9999]
    assert_array_equal(column("-9999", "51.5").coordinates("v"), [nan, 51.5])


@pytest.mark.parametrize(
    "cell",
    ["114°30'00\"W", "W 114 30.000", "-114 30", "114:30:00 w", "114.5W", "114º 30,0´ W", "114°30′0″ West", "-114.5°"],
)
def test_degrees_and_minutes(column, cell):
    assert column(cell, "-114.5").coordinates("v").tolist() == [-114.5, -114.5]


def test_less_than_a_degree_keeps_its_sign(column):
    assert column("-0°30'", "S00 15.000").coordinates("v").tolist() == [-0.5, -0.25]


@pytest.mark.parametrize("cell", ["51°75'N", "N 51 S", "-51°N"])
def test_impossible_angles(column, cell):
    with pytest.raises(HoldoutError, match="line 3, which is not a coordinate"):
        column("51", cell).coordinates("v")
