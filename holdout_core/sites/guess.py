"""A first guess at the part that each column plays, from its name and its values."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd

from holdout_core.basics.arrays import Floats
from holdout_core.basics.errors import HoldoutError
from holdout_core.basics.limits import MAX_CLASSES
from holdout_core.reading import Table
from holdout_core.reading.joined import JoinedTable
from holdout_core.sites.coordinates import LATITUDE_WORDS, LONGITUDE_WORDS, look_like_degrees, words_of


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_SAMPLE_ROWS = 50_000
_X = _set("x easting eastings east e xcoord coordx utmx utme xutm rechtswert este")
_Y = _set("y northing northings north n ycoord coordy utmy utmn yutm hochwert norte")
_FEET = _set("ft feet ftus usft")
_UNITS = _set("m cm mm km g kg t ha ppm ppb pct percent wt usd eur gbp k") | _FEET
_BESIDE_AXIS = _UNITS | _set(
    "utm coord coords coordinate point pos position geo gps proj grid local centroid centre center site "
    "collar surface bottom attribute wgs nad epsg zone bng osgb rd lv albers mercator"
)
_PLACE = _set(
    "site well borehole hole bhid uwi api station core plot pit branch store shop outlet location parcel "
    "property home house farm sensor profile estacao estacion standort"
)
_ID = _set("id uid uuid guid fid gid objectid key serial unnamed rowid siteid wellid holeid storeid plotid")
_BESIDE_ID = _ID | _set("name code no nr num number cd ref")
_NO_MEASURE = _set(
    "fold folds kfold cluster split partition cv holdout zip zipcode postcode postal fips phone url "
    "address comment comments note notes remarks geometry geom wkt epsg srid crs"
)
_ONLY_LABELS = _BESIDE_ID | _set("index row geoid sample record is train training test set block subset")
_DATE = _set("date datetime timestamp datum fecha")
_PERIOD = _set("year yr month time period jahr ano")
_DEPTH = _set("depth dept md tvd tvdss tiefe teufe profundidade profundidad profondeur")
_TARGET = _set("target label response outcome observed")
# What is usually predicted at places, in order of how surely the word means that.
_OUTCOMES = (
    _set("price sales revenue turnover profit rent yield umsatz preis ventas precio"),
    _set("toc soc carbon biomass agb gold au concentration presence occurrence abundance production demand"),
)
_FLAGS = _set("true false yes no y n 0 1")
_TRANSFORMS = _set("log ln sqrt 10")


@dataclass(frozen=True)
class Guess:
    """None stands where there is no sound guess."""

    x: str | None = None
    y: str | None = None
    crs: str | None = None
    target: str | None = None
    site: str | None = None
    time: str | None = None
    depth: str | None = None
    features: tuple[str, ...] = ()


def guess_columns(table: Table, site: str | None = None, target: str | None = None) -> Guess:
    """A site ID or a target that is given is kept, and the rest is guessed around it."""
    if isinstance(table, JoinedTable):
        return _guess_joined(table, target)
    sample = table.sample(_SAMPLE_ROWS)
    words = {name: set(words_of(name)) for name in table.names}
    pairs = _coordinate_pairs(sample, words)
    x, y = pairs[0] if pairs else (None, None)
    xy = _points(sample, x, y) if x and y else None
    crs = table.crs or (_crs(sample, words[x] | words[y], xy) if x and y else None)

    rest = [name for name in table.names if not any(name in pair for pair in pairs)]
    site = site or _site(sample, rest, words, xy)
    dated = [name for name in rest if _is_dated(table, name, words[name])]
    dated.sort(key=lambda name: (table.kind(name) != "date", not words[name] <= _DATE | _PERIOD))
    time = next((name for name in dated if _reads(table.dates, name) and sample.labels(name).nunique() > 1), None)

    usable = [name for name in rest if name != site and name not in dated]
    usable = [name for name in usable if _is_measure(sample, name, words[name], site)]
    # One stray word anywhere would stop the run, so this looks past the sample.
    sound = [name for name in usable if table.kind(name) == "text" or _reads(table.numbers, name)]
    depth = next((name for name in sound if _is_depth(sample, name, words[name], site)), None)
    target = target or _target(sample, [name for name in usable if name != depth], sound, words)
    features = [name for name in sound if not (target and _derives(words[name], words[target]))]
    return Guess(x, y, crs, target, site, time, depth, tuple(name for name in features if name != target))


def _guess_joined(table: JoinedTable, target: str | None) -> Guess:
    """The place comes from the table of locations, the target from the rows, and features from both."""
    own = guess_columns(table.rows, table.site, target if target and table.rows.has(target) else None)
    theirs = guess_columns(table.locations, table.location_site)
    target = target or own.target
    measured = [name for name in table.locations.names if name in (*theirs.features, theirs.target)]
    features = dict.fromkeys([*own.features, *map(table.joined_name, measured)])
    if target:
        features = {name: None for name in features if not _derives(set(words_of(name)), set(words_of(target)))}
    if theirs.x and theirs.y:
        own = replace(own, x=table.joined_name(theirs.x), y=table.joined_name(theirs.y), crs=theirs.crs)
    return replace(own, target=target, features=tuple(name for name in features if name != target))


def guess_task(table: Table, target: str) -> Literal["regression", "classification"]:
    """Text, true and false, and 0 and 1 are classes. Other numbers are amounts."""
    if table.kind(target) != "number":
        return "classification"
    values = table.numbers(target)
    known = values[~np.isnan(values)]
    return "classification" if len(known) and np.isin(known, (0, 1)).all() else "regression"


def _reads(read: Callable[[str], object], name: str) -> bool:
    try:
        read(name)
    except HoldoutError:
        return False
    return True


def _points(table: Table, x: str, y: str) -> Floats | None:
    if not (_reads(table.coordinates, x) and _reads(table.coordinates, y)):
        return None
    return np.column_stack([table.coordinates(x), table.coordinates(y)])


def _coordinate_pairs(table: Table, words: dict[str, set[str]]) -> list[tuple[str, str]]:
    """Every pair of columns that gives a position, best first."""

    def axis(vocabulary: frozenset[str]) -> dict[str, set[str]]:
        named = {name: said - vocabulary for name, said in words.items() if said & vocabulary}
        # Among a thousand columns x1, x2, ... the plainest names are enough to try.
        named = dict(sorted(named.items(), key=lambda item: len(item[1]))[:20])
        return {n: s for n, s in named.items() if table.kind(n) == "number" or _reads(table.coordinates, n)}

    ranked = []
    for in_degrees, xs, ys in ((True, axis(LONGITUDE_WORDS), axis(LATITUDE_WORDS)), (False, axis(_X), axis(_Y))):
        for x, x_rest in xs.items():
            for y, y_rest in ys.items():
                plain = all(word in _BESIDE_AXIS or word.isdigit() for word in x_rest | y_rest)
                # x1 and y2 are not a pair.
                plain = plain and not any(word.isdigit() for word in x_rest ^ y_rest)
                # As in "Latitude (N)" and "Longitude (E)".
                alike = x_rest - _set("e w east west") == y_rest - _set("n s north south")
                if x != y and (plain or alike):
                    points = _points(table, x, y)
                    gaps = 0 if points is None else round(float(np.isnan(points).any(axis=1).mean()), 1)
                    own = table.crs is not None and (x, y) == table.names[:2]
                    ranked.append((not own, not (plain or in_degrees), gaps, not in_degrees, not alike, x, y))
    ranked.sort(key=lambda entry: entry[:5])
    # wind_x and wind_y are a position only where nothing else is.
    return [(x, y) for rank, (_, doubtful, *_, x, y) in enumerate(ranked) if rank == 0 or not doubtful]


def _crs(table: Table, said: set[str], xy: Floats | None) -> str | None:
    for name in filter(table.has, ("epsg", "srid", "crs")):
        codes = table.labels(name).dropna().str.upper().str.removeprefix("EPSG:").unique()
        if len(codes) == 1 and codes[0].isdigit():
            return f"EPSG:{codes[0]}"
    named_degrees = bool(said & LONGITUDE_WORDS)
    x, y = np.empty((2, 0)) if xy is None else xy[~np.isnan(xy).any(axis=1)].T
    small = not len(x) or np.median(np.maximum(np.abs(x), np.abs(y))) <= 360
    if named_degrees and small:
        return "EPSG:4326"
    if unit := "km" if "km" in said else "ft" if said & _FEET else "m" if "m" in said else None:
        return unit
    if said & {"x", "xcoord", "coordx"} and look_like_degrees(x, y):
        return "EPSG:4326"
    # Small numbers could as well be kilometres or degrees as metres.
    return None if small else "m"


def _site(table: Table, names: list[str], words: dict[str, set[str]], xy: Floats | None) -> str | None:
    """The column whose rows of one value lie at one place, and which tells places apart."""
    located = np.zeros(len(table), bool) if xy is None else ~np.isnan(xy).any(axis=1)
    points = pd.DataFrame(np.empty((0, 2)) if xy is None else xy[located].clip(-1e12, 1e12))
    places = len(points.drop_duplicates())
    ranked = []
    for position, name in enumerate(names):
        said = words[name]
        is_place = bool(said & _PLACE) and said <= _PLACE | _BESIDE_ID
        is_id = is_place or bool(said & _ID) or said <= _BESIDE_ID
        if table.kind(name) == "date" or not (is_id or position == 0 or table.kind(name) == "text"):
            continue
        ids = table.ids(name)
        if ids.isna().mean() > 0.5 or (not is_place and ids.str.fullmatch(r"-?\d*[.,]\d+").any()):
            continue
        if not places:
            ranked += [(False, False, False, position, name)] if is_place else []
            continue
        ids = ids[located].reset_index(drop=True)
        shared = (ids.duplicated(keep=False) & ids.notna()).to_numpy()
        if not shared.any():
            # An ID for each row would split the rows that share a place.
            fits = is_id and not said & {"unnamed"} and (places >= 0.9 * len(ids) or is_place)
        else:
            offsets = (points - points.groupby(ids).transform("first"))[shared].abs().max(axis=1)
            # The rows of a deviated well are near one another, though not at one point.
            reach = 0.05 * (points.max() - points.min()).max() if is_id else 0
            together = (offsets[ids.duplicated()[shared]] <= reach).mean() >= 0.9
            fits = together and (is_place or ids.nunique() >= (0.8 * places if reach == 0 else 2))
            fits = fits and (is_id or not said & (_TARGET | _NO_MEASURE).union(*_OUTCOMES))
        if fits:
            ranked.append((not is_place, not shared.any(), not is_id, position, name))
    return min(ranked)[-1] if ranked else None


def _is_dated(table: Table, name: str, said: set[str]) -> bool:
    if table.kind(name) == "date" or said & _DATE:
        return True
    return bool(said) and said <= _PERIOD and _reads(table.dates, name)


def _is_measure(table: Table, name: str, said: set[str], site: str | None) -> bool:
    """Whether a column says something about a place, rather than naming or sorting the rows."""
    if said & (_ID | _NO_MEASURE) or said & (LONGITUDE_WORDS | LATITUDE_WORDS) - _set("long lange breite"):
        return False
    letters = {word for word in said if not word.isdigit()}
    # NO2 is a gas.
    if letters and letters <= _ONLY_LABELS | _PLACE and letters - {"no", "cd"}:
        return False
    if table.kind(name) == "number" and _reads(table.numbers, name):
        values = table.numbers(name)
        known = values[~np.isnan(values)]
        if not len(known) or known.min() == known.max():
            return False
        counts_rows = (len(known) >= 20 or "column" in said) and np.mean(known[1:] == known[:-1] + 1) > 0.99
        return bool(said & _DEPTH) or not counts_rows
    labels = table.labels(name).dropna()
    different = labels.nunique()
    if table.kind(name) == "number" or different < 2:
        return different > 1
    cases = table.ids(site).nunique() if site else len(labels)
    repeats = different == 2 or different <= 0.6 * cases or (different <= 10 and different < cases)
    is_split = set(labels.unique()[:5]) <= _set("train test valid validation Train Test TRAIN TEST")
    return repeats and different <= MAX_CLASSES and labels.str.len().mean() <= 40 and not is_split


def _is_depth(table: Table, name: str, said: set[str], site: str | None) -> bool:
    """Where in its site a row is. The depth of the water or the snow there is an ordinary feature."""
    if not said & _DEPTH or table.kind(name) != "number":
        return False
    if said <= _DEPTH | _UNITS:
        return True
    if site is None or said & {"water", "snow"}:
        return False
    return bool((table.ids(name).groupby(table.ids(site)).nunique() > 1).mean() > 0.5)


def _target(table: Table, names: list[str], sound: list[str], words: dict[str, set[str]]) -> str | None:
    numbers = [name for name in names if table.kind(name) == "number"]
    for vocabulary, among in (_TARGET, names), *((outcomes, numbers) for outcomes in _OUTCOMES):
        if named := [name for name in among if words[name] & vocabulary]:
            return min(named, key=lambda name: len(words[name] - _UNITS))
    # By custom the answer is the last column, or a yes or no that comes first.
    for name in names[:1] + names[-1:]:
        if words[name] == {"class"} or table.labels(name).dropna().str.lower().isin(_FLAGS).all():
            return name
    last = next((name for name in reversed(numbers) if name in sound), None)
    # Of a measurement and an estimate of it that is named after it, the measurement is the target.
    return next((name for name in numbers if last and _derives(words[last], words[name])), last)


def _derives(said: set[str], target: set[str]) -> bool:
    """Whether a name holds the target's, as price_per_m2 and log_price do."""
    stem = (target - _UNITS - (_TRANSFORMS if target & _TRANSFORMS - {"10"} else set())) or target
    return bool(stem) and stem <= said
