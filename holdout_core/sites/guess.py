"""A first guess at the part that each column plays, from its name and its values."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd

from holdout_core.basics.arrays import Floats
from holdout_core.basics.errors import HoldoutError
from holdout_core.basics.limits import MAX_CLASSES
from holdout_core.reading import Table
from holdout_core.reading.joined import JoinedTable
from holdout_core.reading.table import reads
from holdout_core.sites.column_words import LATITUDE_WORDS, LONGITUDE_WORDS, SIZE_WORDS, UNIT_WORDS, word_set, words_of
from holdout_core.sites.guess_place import coordinate_pairs, guess_crs, points_in
from holdout_core.sites.guess_target import OUTCOME_WORDS, derives, guess_target
from holdout_core.sites.zones import mixed_zones

_SAMPLE_ROWS = 50_000
_PLACE = word_set(
    "site well borehole hole bhid uwi api station core plot pit branch store shop outlet location parcel "
    "property home house farm sensor profile estacao estacion standort"
)
_ID = word_set("id uid uuid guid fid gid objectid key serial unnamed rowid siteid wellid holeid storeid plotid")
_BESIDE_ID = _ID | word_set("name code no nr num number cd ref")
_NO_MEASURE = word_set(
    "fold folds kfold cluster split partition cv holdout zip zipcode postcode postal fips phone url "
    "address comment comments note notes remarks geometry geom wkt epsg srid crs"
)
_ONLY_LABELS = _BESIDE_ID | word_set("index row geoid sample record is train training test set block subset")
_DATE = word_set("date datetime timestamp datum fecha")
_PERIOD = word_set("year yr month time period jahr ano")
_DEPTH = word_set("depth dept md tvd tvdss tiefe teufe profundidade profundidad profondeur")
_UNNAMED = word_set("column field level var")
_COLLECTION = word_set("dataset data set survey project study source collection institution publisher batch campaign")
# Under an ID that names no place, rows further apart than about 5 km are not one site.
_SITE_REACH = {"EPSG:4326": 0.05, "km": 5.0, "ft": 15_000.0}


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
    pairs = coordinate_pairs(sample)
    x, y = pairs[0] if pairs else (None, None)
    xy = points_in(sample, x, y) if x and y else None
    crs = table.crs or (guess_crs(sample, x, y) if x and y else None)
    zones = mixed_zones(table, x) if x else None

    rest = [name for name in table.names if not any(name in pair for pair in pairs)]
    site = site or _site(sample, rest, words, xy, crs)
    dated = [name for name in rest if _is_dated(table, name, words[name])]
    dated.sort(key=lambda name: (table.kind(name) != "date", not words[name] <= _DATE | _PERIOD))
    time = next((name for name in dated if reads(table.dates, name) and sample.labels(name).nunique() > 1), None)

    usable = [name for name in rest if name not in (site, zones and zones.column, *dated)]
    usable = [name for name in usable if _is_measure(sample, name, words[name], site)]
    # One stray word anywhere would stop the run, so this looks past the sample.
    sound = [name for name in usable if table.kind(name) == "text" or reads(table.numbers, name)]
    depth = next((name for name in sound if _is_depth(sample, name, words[name], site)), None)
    target = target or guess_target(sample, [name for name in usable if name != depth])
    features = tuple(name for name in sound if name != target and not (target and derives(name, target)))
    return Guess(x, y, None if zones else crs, target, site, time, depth, features)


def unreadable_measures(table: Table, in_use: Collection[str | None]) -> list[str]:
    """Why each column of numbers that is not in use, and could be a feature, cannot be read."""
    faults = []
    for name in table.names:
        if name not in in_use and table.kind(name) == "number" and _names_a_measure(set(words_of(name))):
            try:
                table.numbers(name)
            except HoldoutError as error:
                faults.append(str(error))
    return faults


def _guess_joined(table: JoinedTable, target: str | None) -> Guess:
    """The place comes from the table of locations, the target from the rows, and features from both."""
    own = guess_columns(table.rows, table.site, target if target and table.rows.has(target) else None)
    theirs = guess_columns(table.locations, table.location_site)
    target = target or own.target
    measured = [name for name in table.locations.names if name in (*theirs.features, theirs.target)]
    features = dict.fromkeys([*own.features, *map(table.joined_name, measured)])
    if target:
        features = {name: None for name in features if not derives(name, target)}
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


def _site(table: Table, names: list[str], words: dict[str, set[str]], xy: Floats | None, crs: str | None) -> str | None:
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
        if said & _COLLECTION and not said & _PLACE:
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
            if not is_place:
                reach = min(reach, _SITE_REACH.get(crs or "", 5000.0))
            together = (offsets[ids.duplicated()[shared]] <= reach).mean() >= 0.9
            fits = together and (is_place or ids.nunique() >= (0.8 * places if reach == 0 else 2))
            fits = fits and (is_id or not said & (OUTCOME_WORDS | _NO_MEASURE))
        if fits:
            ranked.append((not is_place, not shared.any(), not is_id, position, name))
    return min(ranked)[-1] if ranked else None


def _is_dated(table: Table, name: str, said: set[str]) -> bool:
    if table.kind(name) == "date" or said & _DATE:
        return True
    return bool(said) and said <= _PERIOD and reads(table.dates, name)


def _names_a_measure(said: set[str]) -> bool:
    if said & (_ID | _NO_MEASURE) or said & (LONGITUDE_WORDS | LATITUDE_WORDS) - SIZE_WORDS - {"long"}:
        return False
    letters = {word for word in said if not word.isdigit()}
    # NO2 is a gas.
    return not (letters and letters <= _ONLY_LABELS | _PLACE and letters - {"no", "cd"})


def _is_measure(table: Table, name: str, said: set[str], site: str | None) -> bool:
    """Whether a column says something about a place, rather than naming or sorting the rows."""
    if not _names_a_measure(said):
        return False
    if table.kind(name) == "number" and reads(table.numbers, name):
        values = table.numbers(name)
        known = values[~np.isnan(values)]
        if not len(known) or known.min() == known.max():
            return False
        is_unnamed = said <= _UNNAMED | {"0", "1"} and bool(said & {"0", "1"})
        if name == table.names[0] and is_unnamed and (known == known.round()).all():
            return False  # the index that pandas or R saved, perhaps after rows were dropped or shuffled
        counts_rows = (len(known) >= 20 or "column" in said) and np.mean(known[1:] == known[:-1] + 1) > 0.99
        return bool(said & _DEPTH) or not counts_rows
    labels = table.labels(name).dropna()
    different = labels.nunique()
    if table.kind(name) == "number" or different < 2:
        return different > 1
    cases = table.ids(site).nunique() if site else len(labels)
    repeats = different == 2 or different <= 0.6 * cases or (different <= 10 and different < cases)
    is_split = {label.lower() for label in labels.unique()[:5]} <= word_set("train test valid validation")
    return repeats and different <= MAX_CLASSES and labels.str.len().mean() <= 40 and not is_split


def _is_depth(table: Table, name: str, said: set[str], site: str | None) -> bool:
    """Where in its site a row is. The depth of the water or the snow there is an ordinary feature."""
    if not said & _DEPTH or table.kind(name) != "number":
        return False
    if said <= _DEPTH | UNIT_WORDS:
        return True
    if site is None or said & {"water", "snow"}:
        return False
    return bool((table.ids(name).groupby(table.ids(site)).nunique() > 1).mean() > 0.5)
