"""The widths and the test date, as people type them."""

import re
from datetime import date

import numpy as np

from holdout_core.basics.errors import HoldoutError
from holdout_core.sites.checked import Sites


def widths_in(typed: str) -> list[str]:
    """A comma parts two widths, unless spaces or semicolons do that: it is then a decimal mark."""
    text = typed.lower().replace("km", " ").strip(" ,")
    inner_commas = [word.strip(",").count(",") for word in text.split()]
    if ";" in text:
        text = text.replace(",", ".")
    elif "." not in text and max(inner_commas, default=0) == 1:
        if len(inner_commas) == 1 or re.search(r",\s|\s,", text):
            raise HoldoutError(
                f'A comma in "{typed.strip()}" could be a decimal mark, or could part two widths. Write decimals with '
                "a point, and put a space between widths, as in 0, 2.5, 10."
            )
        text = text.replace(",", ".")
    return re.findall(r"[^\s,;]+", text)


def date_in(typed: str, sites: Sites) -> date | None:
    """The day to test from. A blank gives none."""
    if not typed.strip():
        return None
    try:
        year, month, day = re.split(r"[-/.]", typed.strip())
        first_day = date.fromisoformat(f"{year}-{month:0>2}-{day:0>2}")
    except ValueError:
        raise HoldoutError(f'"{typed}" is no date. Write the year, the month and the day, as in 2024-03-01.') from None
    if fault := date_fault(first_day, sites):
        raise HoldoutError(fault)
    return first_day


def date_fault(test_from: date | None, sites: Sites) -> str:
    """Says so if a test date leaves no row to train, or none to test."""
    if test_from is None:
        return ""
    if not sites.data.time:
        return "A test date needs a date column. Choose one under More on Sites, or clear the date under Options."
    days = sites.table.dates(sites.data.time)[sites.rows].astype("datetime64[D]")
    days = days[~np.isnat(days)]
    if not len(days):
        return f'"{sites.data.time}" holds no dates. Choose another date column under More on Sites.'
    first, last = days.min().item(), days.max().item()
    if first < test_from <= last:
        return ""
    lacking = "train" if test_from <= first else "test"
    return (
        f"Testing from {test_from} leaves no row to {lacking}: the dates run from {first} to {last}. "
        "Choose a test date between them, under Options."
    )
