"""Do the coordinates fit their CRS? And a CRS by its name."""

import numpy as np
from pyproj import CRS
from pyproj.database import query_crs_info

from holdout_core.errors import HoldoutError
from holdout_core.finding import Finding
from holdout_core.ground import LOCAL_UNITS_KM, Floats, Ground


def check_coordinates(x: Floats, y: Floats, x_name: str, y_name: str, crs: str) -> list[Finding]:
    if Ground(crs).is_degrees and np.mean(np.abs(y) > 90) > 0.5:
        raise HoldoutError(f'"{y_name}" holds latitudes past 90. Try to swap x and y.')
    return []


def find_crs(words: str, most: int = 20) -> list[tuple[str, str]]:
    found = [(f"EPSG:{info.code}", info.name) for info in query_crs_info("EPSG")]
    return [pair for pair in found if words.casefold() in " ".join(pair).casefold()][:most]


def crs_name(crs: str) -> str:
    return f"Local grid in {crs}" if crs in LOCAL_UNITS_KM else CRS(crs).name
