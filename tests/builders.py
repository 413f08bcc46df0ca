"""Small tables and studies for the tests."""

import numpy as np
import pandas as pd
import tomli_w
from pyproj import Geod

from holdout_core import evaluate, plan_folds
from holdout_core.designs.roles import ROLES

GRID = {"x": "x", "y": "y", "crs": "km"}
MODEL = {"site": "id", "target": "v", "features": ["a", "b"]}
CLUSTERS = {"c": {"kind": "clusters", "folds": 3}}
ROWS = {"rows": {"kind": "random", "folds": 3}}
GEOD = Geod(ellps="WGS84")


def survey(sites=30, visits=2, seed=0):
    """Sites in a 100 km square. The target `v` follows the feature `a` and rises to the east."""
    random = np.random.RandomState(seed)
    site, rows = np.repeat(np.arange(sites), visits), sites * visits
    x, y = random.uniform(0, 100, (2, sites))[:, site].round(3)
    a, b, noise = random.normal(size=(3, rows)).round(3)
    v = (20 + 3 * a + x / 10 + noise).round(3)
    return pd.DataFrame({"id": [f"s{each:03}" for each in site], "x": x, "y": y, "a": a, "b": b, "v": v})


def line(*x, **columns):
    return pd.DataFrame({"x": x, "y": 0.0, **columns})


def discs(*regions):
    """A design from (x, y, radius_km) of each disc."""
    return {"kind": "discs", "regions": [{"x": x, "y": y, "radius_km": radius} for x, y, radius in regions]}


def planned(table, design, buffers_km=(0,), **settings):
    """The plan of one design, called d."""
    return plan_folds(table, **GRID | {"designs": {"d": design}, "buffers_km": buffers_km} | settings)


def modelled(table=None, **settings):
    defaults = GRID | MODEL | {"designs": CLUSTERS, "buffers_km": [0], "trees": 3}
    return plan_folds(survey() if table is None else table, **defaults | settings)


def evaluated(table=None, estimator=None, scheduler=None, **settings):
    return evaluate(modelled(table, **settings), estimator=estimator, scheduler=scheduler)


def roles(fold):
    return " ".join(ROLES[role] for role in fold.roles)


def held_rows(split):
    return [fold.test.tolist() for fold in split.folds]


def levels(findings, code):
    return sorted({finding.level for finding in findings if finding.code == code})


def saved_study(folder, table=None, **sections):
    """A study file with its table beside it. Keys of `sections` are laid over a small sound study."""
    folder.mkdir(parents=True, exist_ok=True)
    (survey() if table is None else table).to_csv(folder / "sites.csv", index=False)
    study = {"data": {"path": "sites.csv", **GRID, **MODEL}, "holdout": {"buffers_km": [0]}, "model": {"trees": 3}}
    study |= {name: study.get(name, {}) | keys for name, keys in ({"designs": CLUSTERS} | sections).items()}
    (folder / "study.toml").write_text(tomli_w.dumps(study), encoding="utf-8")
    return folder / "study.toml"


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def in_degrees(x_km, y_km, lon, lat):
    """Grid kilometres laid on the ground, with (50, 50) at a longitude and latitude."""
    east, north = np.asarray(x_km, float) - 50, np.asarray(y_km, float) - 50
    bearing, metres = np.degrees(np.arctan2(east, north)), np.hypot(east, north) * 1000
    return GEOD.fwd(np.full(east.shape, float(lon)), np.full(east.shape, float(lat)), bearing, metres)[:2]


def all_distances_km(x, y, to_x, to_y, degrees=False):
    """Every distance, by brute force."""
    x, y, to_x, to_y = np.broadcast_arrays(np.asarray(x)[:, None], np.asarray(y)[:, None], to_x, to_y)
    return GEOD.inv(x, y, to_x, to_y)[2] / 1000 if degrees else np.hypot(x - to_x, y - to_y)
