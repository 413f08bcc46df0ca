"""Remakes the simulated demos' tables: `python -m holdout_core.demos.simulate`.

In both, the target depends on the features, on a surface that no column records, and on something of each
site's own. Among the branches the surface is the larger of those two, and among the boreholes the site's own part.
"""

from pathlib import Path

import numpy as np
import pandas as pd

from holdout_core.demos import FOLDER
from holdout_core.demos.fields import field, patches

# RandomState, unlike Generator, promises the same draws in every version of NumPy.
SEED = 0
DISTRICT_RADIUS_KM = 4
# Three staggered rows of four, each touching its neighbours.
DISTRICTS_KM = {
    "Highmoor": (6, 36),
    "Northgate": (14, 36),
    "Hillcrest": (22, 36),
    "Oakfield": (30, 36),
    "Westfield": (10, 29),
    "Old Town": (18, 29),
    "Market": (26, 29),
    "Eastgate": (34, 29),
    "Harbour": (6, 22),
    "Southbank": (14, 22),
    "Riverside": (22, 22),
    "Millbrook": (30, 22),
}
NEW_DISTRICT_KM = (44, 31)
DEMAND_ACROSS_KM = 12
MONTHS = ("2024-06-01", "2024-07-01", "2024-08-01")


def branches(seed: int = SEED) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Monthly sales at the open branches, and at the planned ones.

    Local demand, which no column records, runs across the districts' borders. A forest that is given the coordinates
    reads it from the branches just over the border, unless a buffer removes them.
    """
    random = np.random.RandomState(seed)
    district = np.repeat([*DISTRICTS_KM, "Eastmoor"], [30] * len(DISTRICTS_KM) + [40])
    centres = DISTRICTS_KM | {"Eastmoor": NEW_DISTRICT_KM}
    count = len(district)
    # Just inside the edge, so that rounding moves no branch out of its district.
    out_km = 0.99 * DISTRICT_RADIUS_KM * np.sqrt(random.uniform(size=count))
    angle = random.uniform(0, 2 * np.pi, count)
    points = np.array([centres[name] for name in district]) + np.c_[out_km * np.cos(angle), out_km * np.sin(angle)]
    demand = patches(points, DEMAND_ACROSS_KM, random)
    size, income, footfall = random.normal(size=(3, count))
    kind = random.choice(3, count, p=[0.45, 0.3, 0.25])
    level = (
        380
        + 55 * size
        + 6 * income
        + 8 * footfall
        + np.array([0, 10, -6])[kind]
        + 50 * demand
        + random.normal(0, 4, count)
    )
    sites = pd.DataFrame(
        {
            "branch": [f"B{number:03}" for number in range(1, count + 1)],
            "district": district,
            "x_km": points[:, 0].round(2),
            "y_km": points[:, 1].round(2),
            "setting": np.array(["high street", "retail park", "neighbourhood"])[kind],
            "floor_area_m2": (600 * np.exp(0.35 * size)).round(-1).astype(int),
            "local_income": (42_000 * np.exp(0.18 * income)).round(-2).astype(int),
            "daily_footfall": pd.array((3000 * np.exp(0.35 * footfall)).round(-1), "Int64"),
        }
    )
    sites.loc[random.choice(count, 6, replace=False), "daily_footfall"] = pd.NA

    site, month = np.divmod(np.arange(count * len(MONTHS)), len(MONTHS))
    rows = sites.iloc[site].reset_index(drop=True)
    rows.insert(4, "month", np.array(MONTHS)[month])
    sales = np.maximum(level[site] + random.normal(0, 30, len(rows)), 20)
    rows["sales"] = (sales * 10).round().astype(int) * 100
    planned = rows["district"] == "Eastmoor"
    return rows[~planned], rows[planned].rename(columns={"sales": "true_sales"})


def boreholes(seed: int = SEED) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Samples down holes drilled in eight campaigns, and down a grid of planned holes over the lease.

    Each hole has a grade of its own that its neighbours do not share. A forest knows a hole by its surface readings,
    and recalls that grade from the hole's other samples.
    """
    random = np.random.RandomState(seed)
    prospects = np.array([(2, 2), (3, 7), (2, 11), (8, 4), (9, 10), (14, 2), (14, 7), (17, 11)])
    campaign = np.repeat(np.arange(len(prospects)), 20)
    drilled = prospects[campaign] + random.normal(0, 0.7, (len(campaign), 2))
    grid = np.mgrid[0.5:19:2, 1:13:2.2].reshape(2, -1).T
    points = np.vstack([drilled, grid + random.normal(0, 0.2, grid.shape)])
    count = len(points)
    magnetic, gravity, cover, fluids = (field(points, km, random) for km in (2, 3, 3, 5))

    hole, step = np.divmod(np.arange(count * 10), 10)
    depth_m = 10 + 15 * step
    rock = (depth_m > 35 + 12 * cover[hole]).astype(int) + (depth_m > 100 - 20 * gravity[hole])
    sulphide = 0.7 * random.normal(size=count)[hole] + 0.7 * random.normal(size=len(hole))
    batch = np.r_[campaign, random.randint(len(prospects), size=len(grid))][hole]
    copper = (
        1200
        + 130 * magnetic[hole]
        + 70 * gravity[hole]
        + 140 * sulphide
        + np.array([-150, 0, 170])[rock]
        + np.array([0, 30, -25])[batch % 3]
        + 20 * fluids[hole]
        + random.normal(0, 170, count)[hole]
        + random.normal(0, 50, len(hole))
    )
    planned = hole >= len(drilled)
    day = np.where(planned, 1100 + 2 * (hole - len(drilled)), 120 * batch + 3 * (hole % 20))
    rows = pd.DataFrame(
        {
            "hole": [f"H{number + 1:03}" for number in hole],
            "easting": (400_000 + 1000 * points[hole, 0]).round().astype(int),
            "northing": (6_900_000 + 1000 * points[hole, 1]).round().astype(int),
            "date": (np.datetime64("2022-02-01") + day).astype(str),
            "lab": np.array(["Lab A", "Lab B", "Lab C"])[batch % 3],
            "depth_m": depth_m,
            "rock": np.array(["regolith", "basalt", "gabbro"])[rock],
            "magnetic_nt": (250 + 60 * magnetic[hole]).round(1),
            "gravity_mgal": (12 + 3 * gravity[hole]).round(2),
            "cover_m": (35 + 12 * cover[hole]).clip(0).round(1),
            "chargeability_ms": (14 * np.exp(0.3 * sulphide)).round(1),
            "copper_ppm": np.maximum(copper, 10).round().astype(int),
        }
    )
    return rows[~planned], rows[planned].rename(columns={"copper_ppm": "true_copper_ppm"})


def tables(seed: int = SEED) -> dict[Path, pd.DataFrame]:
    """Each shipped file, and what belongs in it."""
    made = {}
    for name, (sites, planned) in {"branches": branches(seed), "boreholes": boreholes(seed)}.items():
        made[FOLDER / name / f"simulated_{name}.csv"] = sites
        made[FOLDER / name / f"simulated_planned_{name}.csv"] = planned
    return made


if __name__ == "__main__":
    for path, table in tables().items():
        table.to_csv(path, index=False, lineterminator="\n")
        print(f"{path}: {len(table):,} rows")
