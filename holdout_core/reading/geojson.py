"""GeoJSON -> a layer. It is read as plain JSON: GDAL would follow a link to a CRS, or take it for a VRT."""

import json
from typing import Any

import numpy as np
import shapely
from shapely.geometry import shape

from holdout_core.basics.errors import HoldoutError
from holdout_core.reading.cells import Records, mixed_column
from holdout_core.reading.layer import Layer, safe_crs
from holdout_core.reading.refusals import check_shape
from holdout_core.reading.wkb import Geometries


def read_layer(text: str) -> Layer:
    try:
        document = json.loads(text, strict=False)
    except json.JSONDecodeError as error:
        raise HoldoutError(
            f"The file is not valid GeoJSON: it fails on line {error.lineno}, character {error.colno}. "
            "Correct it there, or export it again."
        ) from None
    features = _features(document)
    properties = [feature.get("properties") or {} for feature in features]
    names = list(dict.fromkeys(name for row in properties for name in row))
    check_shape(len(features), len(names))
    columns = [mixed_column([row.get(name) for row in properties]) for name in names]
    if "id" not in map(str.lower, names) and any("id" in feature for feature in features):
        names.append("id")
        columns.append(mixed_column([feature.get("id") for feature in features]))
    names = [name.encode(errors="replace").decode() for name in names]
    records = Records(names, columns, np.arange(len(features)) + 1, "feature", ("The file is GeoJSON.",))
    geometries = _geometries([feature.get("geometry") for feature in features])
    return Layer(records, geometries, _crs(document, geometries))


def _features(document: Any) -> list[dict[str, Any]]:
    if isinstance(document, dict):
        if "features" in document:
            return document["features"]
        if "geometry" in document:
            return [document]
        if "coordinates" in document or "geometries" in document:
            return [{"geometry": document}]
    raise HoldoutError("The file is JSON, but not GeoJSON: it has no features. Export it as GeoJSON or CSV.")


def _geometries(written: list[Any]) -> Geometries:
    geometries = np.full(len(written), None, dtype=object)
    points = {}
    for row, geometry in enumerate(written):
        if geometry and geometry["type"] == "Point":
            if geometry["coordinates"]:
                points[row] = geometry["coordinates"][:2]
        elif geometry:
            geometries[row] = shape(geometry)
    if points:
        # Points are made all at once, since there may be a million.
        geometries[list(points)] = shapely.points(np.array(list(points.values()), dtype=float))
    return geometries


def _crs(document: dict[str, Any], geometries: Geometries) -> str | None:
    if declared := document.get("crs"):
        name = declared.get("properties", {}).get("name") if isinstance(declared, dict) else declared
        return safe_crs(name)
    # The standard says degrees, but many programs write projected numbers and say nothing.
    beyond_degrees = (np.abs(shapely.get_coordinates(geometries)) > 360).any(axis=1)
    return None if beyond_degrees.sum() > len(beyond_degrees) / 2 else "EPSG:4326"
