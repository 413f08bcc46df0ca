"""A first study for a table, from the guesses that the Sites page and `holdout init` share."""

import re
from dataclasses import asdict
from pathlib import Path
from typing import Any

import tomli_w

from holdout_core.basics.errors import HoldoutError
from holdout_core.reading import Table
from holdout_core.settings import Data, changed
from holdout_core.settings.read_options import ReadOptions
from holdout_core.sites.checked import open_locations, open_table
from holdout_core.sites.guess import guess_columns, unreadable_measures
from holdout_core.sites.locations import guess_site_columns, join_locations
from holdout_core.sites.zones import mixed_zones


def guessed_data(table: Table, path: Path | None, read: ReadOptions) -> tuple[Data, bool]:
    """The column roles, and whether coordinates were found. If not, x and y are left unset."""
    data = changed(Data(path=path, read=read), **_guessed_roles(table))
    return data, bool(data.x)


def guessed_again(data: Data) -> Data:
    """The roles guessed afresh from the files, as after a change of sheet. The target stays if its column does."""
    table = open_table(data.path, data.read)
    if data.locations:
        locations = open_locations(data.locations)
        site, location_site = guess_site_columns(table, locations)
        data = changed(data, site=site, locations=changed(data.locations, site=location_site))
        table = join_locations(table, locations, data)
    target = table.find(data.target) if data.target and table.has(data.target) else None
    roles = _guessed_roles(table, target)
    if (roles["x"], roles["y"]) == (data.x, data.y):
        roles["crs"] = data.crs or roles["crs"]
    return changed(data, task=data.task if target else None, **roles)


def left_open(table: Table, data: Data) -> list[str]:
    """What the guesses leave for the user to settle, a sentence or two each."""
    notes = []
    if not (data.x and data.y):
        notes.append("No coordinates were recognised: set x, y and crs, or name a table of them in [data.locations].")
    elif not data.crs:
        zones = mixed_zones(table, data.x)
        notes.append(zones.question if zones else "The coordinates could be in several units: set crs.")
    if not data.target:
        notes.append("No column is clearly the one to predict: set target, and take it out of the features.")
    in_use = {data.x, data.y, data.target, data.site, data.time, *data.features}
    notes += [f"{finding.message} {finding.remedy}" for finding in table.findings(())]
    return notes + [f"Left out of the features: {fault}" for fault in unreadable_measures(table, in_use)]


def _guessed_roles(table: Table, target: str | None = None) -> dict[str, Any]:
    if len(table.names) < 2:
        raise HoldoutError("This table has one column, and coordinates need two. Check its separator.")
    labs = [name for name in table.names if re.fullmatch(r"lab(oratory)?([ _]?(id|name))?", name, re.IGNORECASE)]
    return asdict(guess_columns(table, target=target)) | {"breakdown": tuple(labs)}


_NOTES = {
    "path": "relative to this file",
    "x": "longitude or easting",
    "y": "latitude or northing",
    "crs": 'any that pyproj knows, or "km", "m" or "ft" for a local grid',
    "target": "the column to predict",
    "site": "rows with one ID never train and test together",
    "time": "dates, for breakdowns and test_from",
    "depth": "for breakdowns",
    "features": "add the coordinates to let the model use location",
    "breakdown": "more columns to break the scores down by",
}
_REST = """
# If the coordinates are in a second table, with a row for each site ID:
# [data.locations]
# path = "locations.csv"

# Say where the model will be used, and the headline is chosen to resemble that. Keep one line.
# [deployment]
# path = "planned.csv"  # points with the same x and y, or a polygon file
# distance_km = 20      # a new area about this far away
# among_sites = true    # new sites among the existing ones

[holdout]
# buffers_km = [0, 5, 15]  # left out: suggested
# headline = { design = "clusters", buffer_km = 5 }  # left out: recommended, before any fit
seed = 0

[model]
trees = "auto"  # or a number

# With no designs, a sound set is used: random rows, whole sites and clusters. To choose your own:
# [designs.rows]
# kind = "random"
#
# [designs.districts]
# kind = "discs"
# regions = [{ name = "North", x = -114.1, y = 51.2, radius_km = 4 }]  # in the data's CRS
"""


def commented_study(data: Data) -> str:
    """The text of a study file."""
    settings = data.model_dump()
    lines = [
        "# These columns are guesses. Check them, then: holdout run study.toml --out results",
        "format = 1",
        "",
        "[data]",
    ]
    for key, note in _NOTES.items():
        line = f'# {key} = ""' if settings[key] in (None, "") else tomli_w.dumps({key: settings[key]}).strip()
        lines.append(f"{line}  # {note}")
    if read := data.read.model_dump(exclude_defaults=True):
        lines += ["", "[data.read]", tomli_w.dumps(read).strip()]
    return "\n".join(lines) + "\n" + _REST
