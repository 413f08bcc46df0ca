"""Numbers as people read them."""

import math
from collections.abc import Iterable


def number(value: float, digits: int = 3) -> str:
    """Round to a few significant digits, with an exponent only where zeros would be too many to count.

    >>> number(120_456.7), number(0.04567), number(1.954e-12), number(float("nan"))
    ('120,000', '0.0457', '1.95e-12', '–')
    """
    if not math.isfinite(value):
        return "–"
    if value == 0:
        return "0"
    if not 1e-6 <= abs(value) < 1e13:
        return f"{value:.{digits - 1}e}"
    rounded = float(f"{value:.{digits}g}")
    return f"{rounded:,.{max(0, digits - 1 - math.floor(math.log10(abs(rounded))))}f}"


def distance(km: float) -> str:
    """A measured distance.

    >>> distance(0.0803), distance(3.14), distance(1234)
    ('80 m', '3.1 km', '1,200 km')
    """
    if not math.isfinite(km):
        return "–"
    return f"{km * 1000:.0f} m" if km < 0.9995 else f"{number(km, 2 if km < 10 or km >= 1000 else 3)} km"


def width(km: float) -> str:
    """A width that the user chose, unrounded."""
    return f"{km:g} km"


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(1, round(seconds))} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


def count(n: float, noun: str, plural: str = "") -> str:
    """
    >>> count(1, "row"), count(1200, "row")
    ('1 row', '1,200 rows')
    """
    return f"{n:,.0f} {noun if n == 1 else plural or noun + 's'}"


def listed(names: Iterable[object], most: int = 4) -> str:
    """
    >>> listed("ab"), listed("abcde", most=2)
    ('a and b', 'a, b and 3 more')
    """
    words = [str(name) for name in names]
    if len(words) > most:
        words = [*words[:most], f"{len(words) - most:,} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def round_number(value: float) -> float:
    """The nearest of 1, 2, 3, 5 and 10 times a power of ten.

    >>> round_number(0.27), round_number(44)
    (0.3, 50.0)
    """
    power = math.floor(math.log10(value))
    step = min((1, 2, 3, 5, 10), key=lambda step: abs(math.log(step * 10.0**power / value)))
    return float(f"{step}e{power}")
