import io

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from holdout_core.basics import limits
from holdout_core.basics.errors import HoldoutError
from holdout_core.reading import table_from_frame
from holdout_core.settings.read_options import ReadOptions


def test_ids_are_as_written(column):
    assert column("007", "7", "NA", "", " a ").ids("v").fillna("?").tolist() == ["007", "7", "NA", "?", "a"]


def test_none_is_a_category(column):
    labels = column("None", "Oak", "NA", "ND", "Na", "-").labels("v")
    assert labels.fillna("?").tolist() == ["None", "Oak", "?", "ND", "Na", "?"]


def test_true_and_false_have_one_spelling(column):
    table = column("TRUE", "false", "True")
    assert (table.kind("v"), table.labels("v").tolist()) == ("text", ["True", "False", "True"])


@pytest.mark.parametrize("cells", [["1", "2", "A", "B", "C"], ["E1.2", "E2.1"], ["1-5", "6-10"], ["1A", "2A"]])
def test_codes_are_text(column, cells):
    assert column(*cells).kind("v") == "text"


def test_a_caller_cannot_change_the_table(column):
    table = column("1", "2")
    table.numbers("v")[0] = 9
    labels = table.labels("v")
    labels[0] = "9"
    assert (table.numbers("v")[0], table.labels("v")[0]) == (1, "1")


def typed_frame():
    return pd.DataFrame(
        {
            "parcel": [7.0, 123456789012.0, np.nan],
            "amount": [1.234, -9999, np.inf],
            "count": pd.array([1, None, 3], "Int64"),
            "open": [True, False, True],
            "kind": pd.Categorical(["a", None, "b"]),
            "when": pd.to_datetime(["2024-07-01 23:30", None, "2024-07-02 00:00"]).tz_localize("Asia/Tokyo"),
            "assay": ["<0,5", "2,5", None],
        },
        index=[9, 9, 3],
    )


@pytest.mark.parametrize("through_parquet", [False, True])
def test_typed_columns(read, through_parquet):
    frame = typed_frame()
    table = read(frame.to_parquet(), "a.parquet") if through_parquet else table_from_frame(frame)
    assert table.names == tuple(frame.columns)
    assert table.ids("parcel").dropna().to_dict() == {0: "7", 1: "123456789012"}
    assert_array_equal(table.numbers("amount"), [1.234, np.nan, np.nan])
    assert_array_equal(table.numbers("count"), [1, np.nan, 3])
    assert_array_equal(table.numbers("assay"), [0.25, 2.5, np.nan])
    assert table.labels("open").tolist() == ["True", "False", "True"]
    assert table.labels("kind").dropna().tolist() == ["a", "b"]
    assert table.dates("when").astype(str).tolist() == ["2024-07-01T23:30:00", "NaT", "2024-07-02T00:00:00"]
    pd.testing.assert_frame_equal(frame, typed_frame())


def test_a_stored_number_has_no_decimal_mark():
    table = table_from_frame(pd.DataFrame({0: [1.234, "1.234"]}), ReadOptions(decimal=","))
    assert table.numbers("0").tolist() == [1.234, 1234]


def test_an_empty_frame():
    with pytest.raises(HoldoutError, match="no rows"):
        table_from_frame(pd.DataFrame({"x": []}))


def test_parquet_counts_as_unpacked(read, monkeypatch):
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 2**20)
    buffer = io.BytesIO()
    pd.DataFrame({"note": ["x" * 2**10] * 2**11}).to_parquet(buffer)
    with pytest.raises(HoldoutError, match=r"unpacks to 2\.0 MB"):
        read(buffer.getvalue(), "a.parquet")
