"""One cell's text -> a number, however it was typed."""

import math
import re
import unicodedata
from typing import NamedTuple

from holdout_core.reading.cells import NO_VALUE, tidy


class Number(NamedTuple):
    """`mark` is the decimal mark that the cell shows to be in use.

    In a `doubtful` cell, such as 1,234, that mark may group thousands instead; `value` takes it as decimal.
    `bound` is "<" or ">" for a result beyond a detection limit.
    """

    value: float
    mark: str = ""
    doubtful: bool = False
    bound: str = ""
    unit: str = ""


DOUBTFUL = r"[1-9][0-9]{0,2}[.,][0-9]{3}"
_NOT_DETECTED = re.compile(r"n\.?d\.?|b\.?d\.?(l\.?)?|not detected|below detection|<? ?(lod|loq|m?dl|rl)")
_CURRENCY = r"(?:us|ca|au|nz|hk|[acrs])?\$|[€£¥₹₩₽₺₪฿]|usd|eur|gbp|chf|cad|aud|jpy|cny|inr|brl|sek|nok|dkk"
_UNIT = (
    r"[%‰°]|° ?[cf]|pp[mb]|[kcmμ]?m[23]?|ft[23]?|sq ?ft|mi|ha|ac|acres?|k[gr]\.?|zł|kč|lbs?|kwh?|[hkm]pa|psi"
    r"|(?<= )(?:[gtl]|ml|min|days?|years?)|[kmμun]?[gt]/(?:k?g|t|l|ha|c?m[23])|m/s|km/h"
)
_DRESSED = re.compile(
    rf"(?P<bound>[<>])?=? ?(?P<sign>[-+])? ?(?P<before>{_CURRENCY})? ?(?P<open>\()?(?P<inner_sign>-)?"
    rf"(?P<digits>[0-9.,](?:[0-9.,' ]*[0-9.,])?)(?:e(?P<power>[-+]?[0-9]{{1,4}}))?(?P<close>\))?"
    rf"(?P<last_sign>-)? ?(?P<after>{_CURRENCY}|{_UNIT})?"
)
_PLAIN = re.compile(r"[0-9]+(?P<mark>[.,])?[0-9]*|(?P<bare>[.,])[0-9]+")
# The middle branch is the Indian grouping, 12,34,567.
_GROUPED = re.compile(
    r"(?P<whole>[1-9][0-9]{0,2}(?P<group>[.,' ])(?:[0-9]{3}(?P=group))*[0-9]{3}"
    r"|[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3})(?:(?P<mark>[.,])(?P<part>[0-9]*))?"
)
_PART = r"[0-9]+(?:[.,][0-9]+)?"
_ANGLE = re.compile(
    rf"(?P<first>[nsew])? ?(?P<sign>[-+])? ?(?P<degrees>{_PART})"
    rf"(?:(?: ?(?:°|deg|d|:|-) ?| )(?P<minutes>{_PART})"
    rf"(?:(?: ?(?:'|m|:|-) ?| )(?P<seconds>{_PART}) ?(?:\"|'')?| ?')?| ?(?:°|deg))?"
    r" ?(?P<last>[nsew]|north|south|east|west)?"
)
_LOOKALIKES = str.maketrans(
    dict.fromkeys("−–‐‑", "-")
    | dict.fromkeys("’‘′´`", "'")
    | dict.fromkeys("”“″", '"')
    | dict.fromkeys("º˚", "°")
    | {"≤": "<", "≥": ">"}
)


def read_number(text: str, angles: bool = False) -> Number | None:
    """None for a word, and NaN for a spelling of missing.

    An angle is read where it is plainly one. With `angles`, so is any that could be, such as 51N or 51:15.

    >>> read_number("($1,200.50)").value, read_number("S 2°30'").value, read_number("about 3")
    (-1200.5, -2.5, None)
    """
    if len(text) > 100:
        return None
    if not text.isascii():
        text = unicodedata.normalize("NFKC", tidy(text).translate(_LOOKALIKES))
    # Spreadsheets keep a number as text with a leading apostrophe, or as ="12".
    text = " ".join(text.lower().split()).removeprefix("'")
    if text.startswith('="'):
        text = text[2:].removesuffix('"')
    if not text or text in NO_VALUE or text == "-nan":
        return Number(math.nan)
    if text.lstrip("+-") in ("inf", "infinity", "∞"):
        return Number(-math.inf if text[0] == "-" else math.inf)
    if _NOT_DETECTED.fullmatch(text):
        return Number(math.nan, bound="<")
    if text[0] == "(" and text[-1] == ")":
        amount = _amount(text[1:-1])
        return amount._replace(value=-amount.value) if amount and amount.value >= 0 else None
    return _amount(text) or _angle(text, angles)


def _amount(text: str) -> Number | None:
    match = _DRESSED.fullmatch(text)
    if not match or bool(match["open"]) != bool(match["close"]):
        return None
    signs = [match[name] for name in ("sign", "open", "inner_sign", "last_sign") if match[name]]
    digits, doubtful = match["digits"], False
    if plain := _PLAIN.fullmatch(digits):
        mark = plain["mark"] or plain["bare"] or ""
        doubtful = not match["power"] and match["after"] != "°" and bool(re.fullmatch(DOUBTFUL, digits))
        digits = digits.replace(",", ".")
    elif grouped := _GROUPED.fullmatch(digits):
        group = grouped["group"] or ","
        if grouped["mark"] == group:
            return None
        mark = grouped["mark"] or {".": ",", ",": "."}.get(group, "")
        digits = f"{grouped['whole'].replace(group, '')}.{grouped['part'] or 0}"
    else:
        return None
    if len(signs) > 1:
        return None
    value = float(f"{digits}e{match['power'] or 0}") * (-1 if signs and signs != ["+"] else 1)
    return Number(value, mark, doubtful, match["bound"] or "", match["before"] or match["after"] or "")


def _angle(text: str, loosely: bool) -> Number | None:
    match = _ANGLE.fullmatch(text)
    if not match or (match["first"] and match["last"]):
        return None
    side = (match["first"] or match["last"] or "")[:1]
    # Otherwise the habitat code E1.2 and the range 10-20 would be angles.
    if not (loosely or "°" in text or (side and match["minutes"] and " " in text)):
        return None
    if match["sign"] == "-" and side in ("n", "e"):
        return None
    parts = [float(part.replace(",", ".")) for part in match.group("degrees", "minutes", "seconds") if part]
    if parts[0] > 360 or any(part > 60 for part in parts[1:]) or any(part % 1 for part in parts[:-1]):
        return None
    value = sum(part / 60**place for place, part in enumerate(parts))
    return Number(-value if match["sign"] == "-" or side in ("s", "w") else value)
