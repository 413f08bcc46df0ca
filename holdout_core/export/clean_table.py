"""table.csv: the user's table as it was read, in a form that any CSV reader takes with no options."""

from contextlib import suppress

import numpy as np
import pandas as pd

from holdout_core.basics.errors import HoldoutError
from holdout_core.reading import Table
from holdout_core.sites.checked import Sites, categories

# A postcode or a parcel number, which would lose its zeros or its last digits as a number.
_CODE = r"0\d+|\d{16,}"


def clean_table(sites: Sites) -> pd.DataFrame:
    """A line for each row, used or not, so that line `row` is `row` of every other file."""
    return pd.DataFrame({name: _column(sites, name) for name in sites.table.names}, copy=False)


def column_kind(sites: Sites, name: str) -> str:
    """Whether a column is written as "number", "date" or "text"."""
    data = sites.data
    if name == data.target:
        return "text" if sites.classes else "number"
    if name in (data.x, data.y):
        return "number"
    return sites.table.kind(name)


def _column(sites: Sites, name: str) -> pd.Series:
    table, data = sites.table, sites.data
    if name == data.target:
        return categories(table, name) if sites.classes else pd.Series(sites.target)
    if name in (data.x, data.y):
        return pd.Series(sites.x if name == data.x else sites.y)
    if name == data.site:
        return table.ids(name)
    # A fault in a column that the study does not use is no error, and that column stays as it was written.
    with suppress(HoldoutError):
        read = {"number": _numbers, "date": _iso_dates, "text": categories}[table.kind(name)]
        return read(table, name)
    return table.ids(name)


def _numbers(table: Table, name: str) -> pd.Series:
    numbers, written = pd.Series(table.numbers(name)), table.ids(name)
    is_code = written.str.fullmatch(_CODE) & numbers.notna()
    return categories(table, name).mask(is_code, written) if is_code.any() else numbers


def _iso_dates(table: Table, name: str) -> pd.Series:
    moments = table.dates(name)
    known = ~np.isnat(moments)
    whole_days = (moments[known] == moments[known].astype("datetime64[D]")).all()
    text = pd.Series(np.datetime_as_string(moments, "D" if whole_days else "s"), dtype="str")
    return text.str.replace("T", " ").where(known)
