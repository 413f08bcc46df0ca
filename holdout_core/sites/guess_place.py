"""A first guess at the columns of coordinates, and at their CRS."""

import re

import numpy as np

from holdout_core.basics.arrays import Floats
from holdout_core.reading import Table
from holdout_core.reading.table import reads
from holdout_core.sites.column_words import (
    FEET_WORDS,
    LATITUDE_WORDS,
    LONGITUDE_WORDS,
    SIZE_WORDS,
    UNIT_WORDS,
    word_set,
    words_of,
)
from holdout_core.sites.coordinates import look_like_degrees
from holdout_core.sites.zones import CRS_COLUMNS

_X = word_set("x easting eastings east e utme rechtswert este \N{CYRILLIC SMALL LETTER HA} 横")
_Y = word_set("y northing northings north n utmn hochwert norte \N{CYRILLIC SMALL LETTER U} 纵")
_BESIDE_AXIS = UNIT_WORDS | word_set(
    "utm coord coords coordinate point pos position loc location geo gps proj grid local centroid centre center site "
    "collar surface bottom attribute wgs nad epsg zone bng osgb rd lv albers mercator 座標 坐标 座标"
)
# As in "X5 latitude" and "3. Easting".
_NUMBERING = re.compile(r"^[A-Za-z]?\d{1,2}[ ._)]+(?=[^\W\d_]{3})")


def axis_words(name: str) -> set[str]:
    """A name's words, with the axis set apart and the column's number left out.

    >>> sorted(axis_words("XCOLLAR")), sorted(axis_words("X5 latitude"))
    (['collar', 'x'], ['latitude'])
    """
    said: set[str] = set()
    for word in words_of(name):
        ways = (word[0], word[1:]), (word[-1], word[:-1])
        split = [way for way in ways if way[0] in "xy" and way[1] in _BESIDE_AXIS]
        said.update(split[0] if split else [word])
    unnumbered = set(words_of(_NUMBERING.sub("", name)))
    is_numbered = _NUMBERING.match(name) and unnumbered & (LONGITUDE_WORDS | LATITUDE_WORDS | _X | _Y)
    return unnumbered if is_numbered else said


def points_in(table: Table, x: str, y: str) -> Floats | None:
    if not (reads(table.coordinates, x) and reads(table.coordinates, y)):
        return None
    return np.column_stack([table.coordinates(x), table.coordinates(y)])


def coordinate_pairs(table: Table) -> list[tuple[str, str]]:
    """Every pair of columns that gives a position, best first."""
    words = {name: axis_words(name) for name in table.names}

    def axis(vocabulary: frozenset[str]) -> dict[str, set[str]]:
        named = {name: said - vocabulary for name, said in words.items() if said & vocabulary}
        # Among a thousand columns x1, x2, ... the plainest names are enough to try.
        named = dict(sorted(named.items(), key=lambda item: len(item[1]))[:20])
        return {n: s for n, s in named.items() if table.kind(n) == "number" or reads(table.coordinates, n)}

    ranked = []
    for in_degrees, xs, ys in ((True, axis(LONGITUDE_WORDS), axis(LATITUDE_WORDS)), (False, axis(_X), axis(_Y))):
        for x, x_rest in xs.items():
            for y, y_rest in ys.items():
                plain = all(word in _BESIDE_AXIS or word.isdigit() for word in x_rest | y_rest)
                # x1 and y2 are not a pair.
                plain = plain and not any(word.isdigit() for word in x_rest ^ y_rest)
                # As in "Latitude (N)" and "Longitude (E)", or x_lon and y_lat.
                alike = x_rest - {"x", "e", "w", "east", "west"} == y_rest - {"y", "n", "s", "north", "south"}
                if x == y or not (plain or alike):
                    continue
                points = points_in(table, x, y)
                if _are_sizes(words[x] | words[y], points):
                    continue
                gaps = 0 if points is None else round(float(np.isnan(points).any(axis=1).mean()), 1)
                own = (table.crs is not None or table.unknown_grid) and (x, y) == table.names[:2]
                ranked.append((not own, not (plain or in_degrees), gaps, not in_degrees, not alike, x, y))
    ranked.sort(key=lambda entry: entry[:5])
    # wind_x and wind_y are a position only where nothing else is.
    return [(x, y) for rank, (_, doubtful, *_, x, y) in enumerate(ranked) if rank == 0 or not doubtful]


def _are_sizes(said: set[str], points: Floats | None) -> bool:
    """A length and a width, in a language that has the same words for longitude and latitude."""
    if not said & SIZE_WORDS or any(word.startswith("geo") for word in said) or points is None:
        return False
    return not look_like_degrees(*points[~np.isnan(points).any(axis=1)].T)


def guess_crs(table: Table, x_name: str, y_name: str) -> str | None:
    for name in filter(table.has, CRS_COLUMNS):
        codes = table.labels(name).dropna().str.upper().str.removeprefix("EPSG:").unique()
        if len(codes) == 1 and codes[0].isdigit():
            return f"EPSG:{codes[0]}"
    said, xy = axis_words(x_name) | axis_words(y_name), points_in(table, x_name, y_name)
    named_degrees = bool(said & LONGITUDE_WORDS)
    x, y = np.empty((2, 0)) if xy is None else xy[~np.isnan(xy).any(axis=1)].T
    small = not len(x) or np.median(np.maximum(np.abs(x), np.abs(y))) <= 360
    if named_degrees and small:
        return "EPSG:4326"
    if unit := "km" if "km" in said else "ft" if said & FEET_WORDS else "m" if "m" in said else None:
        return unit
    if "x" in said and not table.unknown_grid and look_like_degrees(x, y):
        return "EPSG:4326"
    # Small numbers could as well be kilometres or degrees as metres.
    return None if small else "m"
