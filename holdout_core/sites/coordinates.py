"""Do the coordinates fit their CRS? And a CRS by its name."""

import re
from functools import cache

import numpy as np
from pyproj import CRS
from pyproj.database import query_crs_info
from pyproj.enums import PJType

from holdout_core.basics.arrays import Floats, Mask
from holdout_core.basics.errors import HoldoutError
from holdout_core.basics.finding import Finding
from holdout_core.basics.wording import count
from holdout_core.sites.column_words import LATITUDE_WORDS, LONGITUDE_WORDS, words_of
from holdout_core.sites.ground import Ground

# A CRS is often used a little beyond its area: one UTM zone for a whole state, say.
_OUTSIDE_DEGREES = 1.0
_FAR_DEGREES = 8.0
_LOCAL_NAMES = {"km": "Local grid in kilometres", "m": "Local grid in metres", "ft": "Local grid in feet"}
_COMMON_NAMES = {
    "EPSG:4326": "gps lat latitude lon long longitude and degrees geographic",
    "EPSG:3857": "web mercator google",
    "EPSG:27700": "bng osgb",
}
_SWAP = 'The axes look the wrong way round: swap them, so that x is "{y}" and y is "{x}".'


def check_coordinates(x: Floats, y: Floats, x_name: str, y_name: str, crs: str) -> list[Finding]:
    """Raise for a fault of the whole column; report the points that alone lie outside the CRS's area."""
    ground = Ground(crs)
    rows = np.flatnonzero(np.isfinite(x) & np.isfinite(y))
    if not len(rows):
        return []
    x, y = x[rows], y[rows]
    if ground.is_degrees:
        _check_degrees(x, y, x_name, y_name)
    elif in_degree_range(x, y) or in_degree_range(y, x):
        said = {*words_of(x_name), *words_of(y_name)}
        named = bool(said & LONGITUDE_WORDS and said & LATITUDE_WORDS)
        message = f'"{x_name}" and "{y_name}" look like degrees ({_example(x, y)}), but the CRS is "{crs_name(crs)}".'
        remedy = 'If they are longitude and latitude, set the CRS to "EPSG:4326".'
        if named:
            raise HoldoutError(f"{message} {remedy} If not, rename the columns.")
        # No survey covers a few metres far from its origin, but one may well cover a few kilometres.
        if crs == "km":
            return [Finding("coordinate-quality", "warn", message, remedy)] if _huddled(x, y) else []
        if _huddled(x, y) or not (ground.is_local or _at_home_near_origin(ground, x, y)):
            raise HoldoutError(f"{message} {remedy}")
    if ground.is_local:
        return []

    beyond = _degrees_outside(ground, x, y)
    area = CRS(crs).area_of_use
    where = f'the area that "{crs_name(crs)}" is made for'
    if area:
        where += f" (longitude {area.west:g} to {area.east:g}, latitude {area.south:g} to {area.north:g})"
    if _most(beyond > _FAR_DEGREES):
        raise HoldoutError(
            f"Most points, such as {_example(x, y)}, lie far outside {where}. "
            + _likely_fix(ground, x, y, x_name, y_name)
        )
    # Points that are nowhere at all are set aside by the caller.
    outside = (beyond > _OUTSIDE_DEGREES) & np.isfinite(beyond)
    if not outside.any():
        return []
    x, y = x[outside], y[outside]
    message = (
        f"{count(len(x), 'row')} of {len(rows):,} {'lies' if len(x) == 1 else 'lie'} outside {where}, "
        f"such as {_example(x, y)}."
    )
    remedy = "Look at them on the map. " + _likely_fix(ground, x, y, x_name, y_name)
    return [Finding("coordinate-quality", "warn", message, remedy, tuple(rows[outside].tolist()))]


def in_degree_range(x: Floats, y: Floats) -> bool:
    """Could nearly all these be longitudes and latitudes?"""
    return bool(len(x) and _on_globe(x, y).mean() >= 0.9)


def look_like_degrees(x: Floats, y: Floats) -> bool:
    """Numbers in the range of degrees, finely written, and off to one side as a local grid's seldom are."""
    if not in_degree_range(x, y):
        return False
    fine = (np.abs(x - x.round(2)) > 1e-9) | (np.abs(y - y.round(2)) > 1e-9)
    ends = [np.percentile(axis, [5, 95]) for axis in (x, y)]
    return _most(fine) and any(min(abs(low), abs(high)) > high - low for low, high in ends)


def _huddled(x: Floats, y: Floats) -> bool:
    """Like degrees, and spread over far less than their distance from the origin."""
    span = max(float(np.ptp(np.percentile(axis, [5, 95]))) for axis in (x, y))
    away = np.abs([np.median(x), np.median(y)])
    return 0 < span < min(5, away.max() / 10) and away.min() > span and look_like_degrees(x, y)


def _at_home_near_origin(ground: Ground, x: Floats, y: Floats) -> bool:
    """Whether small numbers can be meant in a projection: one in kilometres, or one made for the site."""
    crs = CRS(ground.crs)
    usual = crs.area_of_use is not None and crs.axis_info[0].unit_conversion_factor < 100
    return not (usual and (look_like_degrees(x, y) or _most(_degrees_outside(ground, x, y) > _FAR_DEGREES)))


def _check_degrees(x: Floats, y: Floats, x_name: str, y_name: str) -> None:
    off, off_if_swapped = ~_on_globe(x, y), ~_on_globe(y, x)
    many = _most(off) or (off.sum() >= 3 and off.mean() > 0.2)
    swap = _SWAP.format(x=x_name, y=y_name)
    if many and off_if_swapped.sum() <= off.sum() / 5:
        raise HoldoutError(f'"{y_name}" holds {y[off][0]:.10g}, and no latitude is beyond 90. {swap}')
    if _most(off):
        raise HoldoutError(
            f'"{x_name}" and "{y_name}" hold numbers such as {_example(x[off], y[off])}, which cannot be '
            "degrees. They look like metres or feet: set the CRS to the projection they are in, such as a "
            'UTM zone, or to "m", "km" or "ft" for a local grid.'
        )
    named_backwards = LATITUDE_WORDS & set(words_of(x_name)) and LONGITUDE_WORDS & set(words_of(y_name))
    if named_backwards and off_if_swapped.sum() <= off.sum():
        raise HoldoutError(f"x is the longitude and y the latitude. {swap} If the names are wrong, change them.")


def _on_globe(x: Floats, y: Floats) -> Mask:
    return (np.abs(x) <= 360) & (np.abs(y) <= 90)


def _most(flags: Mask) -> bool:
    return bool(flags.mean() > 0.5)


def _example(x: Floats, y: Floats) -> str:
    return f"x = {x[0]:.10g}, y = {y[0]:.10g}"


def _degrees_outside(ground: Ground, x: Floats, y: Floats) -> Floats:
    """How far each point is from the CRS's area of use. Infinite for one that is nowhere."""
    lon, lat = ground.lonlat(x, y)
    real = np.isfinite(lon) & (np.abs(lat) <= 90)
    beyond = np.where(real, 0.0, np.inf)
    if area := CRS(ground.crs).area_of_use:
        lon, lat = lon[real], lat[real]
        # An area may cross the date line, so longitudes are counted eastwards from its western edge.
        width = area.east - area.west + (360 if area.east < area.west else 0)
        along = (lon - area.west) % 360
        sideways = np.minimum(along - width, 360 - along) * np.cos(np.radians(lat))
        beyond[real] = np.maximum.reduce([sideways, area.south - lat, lat - area.north]).clip(0)
    return beyond


def _likely_fix(ground: Ground, x: Floats, y: Floats, x_name: str, y_name: str) -> str:
    """The first usual slip that, undone, brings the points home."""
    x, y = x[:1000], y[:1000]
    slips = [(y, x, _SWAP.format(x=x_name, y=y_name))]
    if ground.is_degrees:
        slips += [
            (-x, y, f'"{x_name}" seems to have the wrong sign: west is negative.'),
            (x, -y, f'"{y_name}" seems to have the wrong sign: south is negative.'),
        ]
    else:
        slips += [
            (x * 1000, y * 1000, 'They may be in kilometres: multiply them by 1,000, or set the CRS to "km".'),
            (x * 0.3048, y * 0.3048, "They may be in feet: choose the version of this CRS in feet."),
            (x / 0.3048, y / 0.3048, "They may be in metres: choose the version of this CRS in metres."),
        ]
    for new_x, new_y, fix in slips:
        if _most(_degrees_outside(ground, new_x, new_y) == 0):
            return fix
    other = '"EPSG:4326" holds everywhere' if ground.is_degrees else "check its zone and its hemisphere"
    return f"Correct the coordinates, or choose the CRS that they are in: {other}."


def crs_name(crs: str) -> str:
    """
    >>> crs_name("EPSG:32717"), crs_name("km")
    ('WGS 84 / UTM zone 17S', 'Local grid in kilometres')
    """
    if Ground(crs).is_local:
        return _LOCAL_NAMES[crs]
    name = CRS(crs).name
    return "Custom CRS" if name in ("unknown", "unnamed") else name


def find_crs(words: str, most: int = 20) -> list[tuple[str, str]]:
    """The codes and names of the systems that fit some words, or a code, best first.

    >>> find_crs("utm 17S", most=1)
    [('EPSG:32717', 'WGS 84 / UTM zone 17S')]
    """
    wanted = _search_words(words)
    ranked = []
    for code, name, name_words, area_words, deprecated in _catalogue() if wanted else ():
        authority, _, number = code.lower().partition(":")
        if wanted in ([number], [authority, number]) or (name_words.split() == wanted and not deprecated):
            rank = 0
        elif deprecated:
            continue
        elif _all_in(wanted, name_words):
            rank = 1 if f" {' '.join(wanted)} " in name_words.replace(" zone ", " ") + name_words else 2
        elif _all_in(wanted, name_words + area_words):
            rank = 3
        else:
            continue
        familiar = 0 if code in _COMMON_NAMES else 1 if name.startswith(("WGS 84 /", "NAD83 /")) else 2
        ranked.append((rank, authority != "epsg", familiar, not name.startswith("WGS"), len(name), code, name))
    # The catalogue lists a system once for each of its areas of use.
    return list(dict.fromkeys((code, name) for *_, code, name in sorted(ranked)))[:most]


def _search_words(text: str) -> list[str]:
    same = {"ftus": "ft", "feet": "ft", "foot": "ft"}
    text = re.sub(r"(?<=\d) ?([ns])o[ru]th\b", r"\1", text.lower())
    return [same.get(word, word) for word in words_of(text)]


def _all_in(wanted: list[str], spaced_words: str) -> bool:
    """A longer word may be the start of one, since a search box is read as it is typed."""
    return all(f" {word}{'' if len(word) > 2 and word.isalpha() else ' '}" in spaced_words for word in wanted)


@cache
def _catalogue() -> list[tuple[str, str, str, str, bool]]:
    def spaced(text: str) -> str:
        return f" {' '.join(_search_words(text))} "

    spaced_area = cache(spaced)
    entries = [(code, name, spaced(f"{name} {code}"), "", False) for code, name in _LOCAL_NAMES.items()]
    kinds = [PJType.GEOGRAPHIC_2D_CRS, PJType.PROJECTED_CRS]
    for authority in ("EPSG", "ESRI"):
        for info in query_crs_info(authority, kinds, allow_deprecated=True):
            code = f"{authority}:{info.code}"
            area = spaced_area(info.area_of_use.name if info.area_of_use else "")
            name_words = spaced(f"{info.name} {_COMMON_NAMES.get(code, '')}")
            entries.append((code, info.name, name_words, area, info.deprecated))
    return entries
