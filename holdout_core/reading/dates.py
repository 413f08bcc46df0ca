"""A column -> dates. A time is kept as the clock showed it: a time zone is dropped, not applied."""

import datetime as dt
import re
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from holdout_core.basics.errors import HoldoutError
from holdout_core.reading.cells import NO_VALUE, Column, tidy
from holdout_core.reading.numbers import Where
from holdout_core.reading.refusals import option, quoted

Dates = NDArray[np.datetime64]

# English, German, French, Spanish, Portuguese, Italian and Dutch. A name may be cut to three letters.
_MONTH_NAMES = (
    "january januar jänner janvier enero janeiro gennaio januari",
    "february februar février febrero fevereiro febbraio februari",
    "march märz mrz mars marzo março maart mrt",
    "april avril abril aprile",
    "may mai mayo maio maggio mei",
    "june juni juin junio junho giugno",
    "july juli juillet julio julho luglio",
    "august août agosto augustus",
    "september septembre septiembre setembro settembre",
    "october oktober octobre octubre outubro ottobre",
    "november novembre noviembre novembro",
    "december dezember décembre diciembre dezembro dicembre",
)
_MONTHS = {
    name[:length]: month
    for month, names in enumerate(_MONTH_NAMES, 1)
    for name in names.split()
    for length in range(3, len(name) + 1)
    if name[:length] != "jui"
}
_CLOCK = re.compile(
    r"(?:t|,? (?:at )?|:)(\d{1,2}):(\d\d)(?::(\d\d)(?:[.,]\d+)?)? ?([ap]m)?"
    r" ?(?:z|utc|gmt)?(?:[-+]\d\d:?(?:\d\d)?)?$"
)
_FILLER = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? |(?<=\d)(?:st|nd|rd|th)\b|\b(?:of|de) ")
_NAME = r"(?P<name>[^\W\d_]{3,10})\.?"
_YEAR = r"(?P<year>[12]\d{3})"
_ANY_YEAR = r"(?P<year>[12]\d{3}|\d\d)"
_FORMS = [
    re.compile(form)
    for form in (
        rf"{_YEAR}(?P<gap>[-/.])(?P<month>\d\d?)(?P=gap)(?P<day>\d\d?)",
        rf"(?P<first>\d\d?)(?P<gap>[-/])(?P<second>\d\d?)(?P=gap){_ANY_YEAR}",
        # Nobody who writes dates with dots puts the month first.
        rf"(?P<day>\d\d?)\. ?(?P<month>\d\d?)\. ?{_ANY_YEAR}",
        rf"(?P<day>\d\d?)\.?[-/ ]?{_NAME},?[-/ ]?{_ANY_YEAR}",
        rf"{_NAME}[-/ ](?P<day>\d\d?)(?:, ?|[-/ ]){_ANY_YEAR}",
        rf"{_YEAR}[-/ ]{_NAME}(?:[-/ ](?P<day>\d\d?))?",
        rf"{_NAME},?[-/ ]{_ANY_YEAR}",
        rf"{_YEAR}[-/m](?P<month>\d\d?)",
        rf"(?P<month>\d\d?)[-/]{_YEAR}",
        rf"{_YEAR}[- ]?q(?P<quarter>[1-4])",
        rf"q(?P<quarter>[1-4])[-/ ]{_YEAR}",
        rf"{_YEAR}年(?P<month>\d\d?)月(?:(?P<day>\d\d?)日)?",
    )
]
_PACKED = re.compile(r"(1[89]\d\d|2[01]\d\d)(\d\d)(\d\d)?(?:t?(\d\d)(\d\d)(\d\d)?z?)?")
# The end of an ISO range may leave out what it shares with the start: 2020-04-10/12.
_RANGE = re.compile(r"(\d{4}-\d\d(?:-\d\d(?:[t ][-+:.\dz]+)?)?) ?/ ?\d\d[-+:.\dtz ]*")
_YEARS = re.compile(r"([12]\d{3})/[12]\d{3}")
_NO_DATE = re.compile(r"-9{2,}(\.0+)?|0000-00-00.*|0")


class Readings(NamedTuple):
    """What a cell means under each order of day and month. None where it can mean nothing."""

    day_first: dt.datetime | None
    month_first: dt.datetime | None


def read_date(text: str) -> Readings | None:
    """A date that is written as one, rather than as a number. An ISO range is read as its start.

    >>> [str(date) for date in read_date("03/04/2024 2:30 PM")]
    ['2024-04-03 14:30:00', '2024-03-04 14:30:00']
    """
    if len(text) > 60:
        return None
    text = _FILLER.sub("", " ".join(tidy(text).lower().split()))
    if period := _RANGE.fullmatch(text):
        text = period[1]
    hour = minute = second = 0
    if clock := _CLOCK.search(text):
        hour, minute, second = (int(part or 0) for part in clock.group(1, 2, 3))
        if clock[4]:
            hour = hour % 12 + (12 if clock[4] == "pm" else 0)
        text = text[: clock.start()]
    match = next(filter(None, (form.fullmatch(text) for form in _FORMS)), None)
    if not match:
        return None
    parts = match.groupdict()
    year = int(parts["year"])
    if year < 100:
        year += 2000 if year < 50 else 1900
    if "first" in parts:
        days_and_months = [(parts["first"], parts["second"]), (parts["second"], parts["first"])]
    elif "quarter" in parts:
        days_and_months = [(1, 3 * int(parts["quarter"]) - 2)] * 2
    else:
        days_and_months = [(parts.get("day") or 1, parts.get("month") or _MONTHS.get(parts["name"], 0))] * 2
    dates = [_date(year, int(month), int(day), hour, minute, second) for day, month in days_and_months]
    return Readings(*dates) if any(dates) else None


def _date(year: int, month: int, day: int, hour: int, minute: int, second: int) -> dt.datetime | None:
    try:
        return dt.datetime(year, month, day, hour, minute, second)
    except ValueError:
        return None


def _counted_date(text: str) -> Readings | None:
    """A number that stands for a date. The kinds are told apart by their size."""
    date = None
    if years := _YEARS.fullmatch(text):
        text = years[1]
    if packed := _PACKED.fullmatch(text.lower().removesuffix(".0")):
        year, month, day, *clock = packed.groups()
        date = _date(int(year), int(month), int(day or 1), *(int(part or 0) for part in clock))
    if not date and re.fullmatch(r"[0-9]{4,13}([.,][0-9]+)?", text):
        value = float(text.replace(",", "."))
        if 1000 <= value < 2200:
            date = dt.datetime(int(value), 1, 1) + dt.timedelta(days=365 * (value % 1))
        elif 2200 <= value < 110_000:
            date = dt.datetime(1899, 12, 30) + dt.timedelta(seconds=round(value * 86_400))
        elif 1e8 <= value < 4e9 or 1e11 <= value < 4e12:
            date = dt.datetime(1970, 1, 1) + dt.timedelta(seconds=value if value < 4e9 else value / 1000)
    return Readings(date, date) if date else None


def read_dates(column: Column, name: str, where: Where, order: str | None) -> Dates:
    coded = column.text.dictionary_encode()
    which = coded.indices.fill_null(-1).to_numpy()
    with suppress(pa.ArrowInvalid):
        distinct = coded.dictionary.cast(pa.timestamp("s")).to_numpy(zero_copy_only=False)
        return np.append(distinct, np.datetime64("NaT", "s"))[which]

    texts = coded.dictionary.to_pylist()

    def cell(index: int) -> str:
        return f"{quoted(texts[index])} on {where(int(np.argmax(which == index)))}"

    readings = []
    for index, text in enumerate(texts):
        absent = text.lower() in NO_VALUE or _NO_DATE.fullmatch(text)
        reading = Readings(None, None) if absent else read_date(text) or _counted_date(text)
        if reading is None:
            raise HoldoutError(
                f'The column "{name}" has {cell(index)}, which is not a date. Write dates like 2024-07-31, '
                f"or list the text in {option('missing')}."
            )
        readings.append(reading)

    only_day = next((i for i, (day, month) in enumerate(readings) if day and not month), None)
    only_month = next((i for i, (day, month) in enumerate(readings) if month and not day), None)
    if only_day is not None and only_month is not None:
        raise HoldoutError(
            f'The column "{name}" has the day first in {cell(only_day)}, but the month first in '
            f"{cell(only_month)}. Write all its dates one way, best like 2024-07-31."
        )
    shown, against = ("day-first", only_day) if only_month is None else ("month-first", only_month)
    if against is not None and order not in (None, shown):
        raise HoldoutError(
            f'The column "{name}" has {cell(against)}, which cannot be {order}. '
            f'Set {option("date_order")} to "{shown}".'
        )
    if against is None and order is None:
        for index, (day, month) in enumerate(readings):
            if day != month:
                raise HoldoutError(
                    f'The column "{name}" is ambiguous: {cell(index)} could be {day:%d %B} or {month:%d %B}. '
                    f'Set {option("date_order")} to "day-first" or "month-first".'
                )
    month_first = (order or shown) == "month-first"
    chosen = [reading.month_first if month_first else reading.day_first for reading in readings]
    return pa.array([*chosen, None], pa.timestamp("s")).to_numpy(zero_copy_only=False)[which]
