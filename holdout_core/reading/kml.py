"""KML -> layers of points, polygons and lines. It is read as plain XML, so no link in it is followed."""

import re
from collections.abc import Iterator
from io import BytesIO
from xml.etree.ElementTree import Element, ParseError, iterparse

import numpy as np
import shapely

from holdout_core.basics.errors import HoldoutError
from holdout_core.basics.wording import count
from holdout_core.reading.cells import Records, mixed_column
from holdout_core.reading.layer import Layer
from holdout_core.reading.refusals import check_shape

_LAYERS = {"points": 0, "polygons": 2, "lines": 1}
_OWN_FIELDS = {
    "name": "{*}name",
    "description": "{*}description",
    "date": "{*}TimeStamp/{*}when",
    "begin": "{*}TimeSpan/{*}begin",
    "end": "{*}TimeSpan/{*}end",
}


def read_layers(data: bytes) -> dict[str, Layer]:
    """The placemarks of all folders, by their kind of shape. Those with no shape are in the first layer."""
    rows, shapes = [], []
    for placemark in _placemarks(data):
        rows.append(_fields(placemark))
        shapes.append(_shape(placemark))
        check_shape(len(rows), 1)
    geometries = np.array(shapes, object)
    dimensions = shapely.get_dimensions(geometries)
    layers: dict[str, Layer] = {}
    for kind, dimension in _LAYERS.items():
        if dimension not in dimensions:
            continue
        chosen = np.flatnonzero(np.isin(dimensions, [dimension] if layers else [dimension, -1]))
        names = list(dict.fromkeys(name for row in chosen for name in rows[row]))
        check_shape(len(chosen), len(names))
        columns = [mixed_column([rows[row].get(name) for row in chosen]) for name in names]
        how = f"The file is KML. Its {kind} are read: {len(chosen):,} of {count(len(rows), 'placemark')}."
        records = Records(names, columns, chosen + 1, "placemark", (how,))
        layers[kind] = Layer(records, geometries[chosen], "EPSG:4326")
    if not layers:
        raise HoldoutError(
            "The KML file holds no points, lines or polygons of its own, and links to other files are not followed. "
            "Save the places themselves as KML."
        )
    return layers


def _placemarks(data: bytes) -> Iterator[Element]:
    # An entity can stand for another file, or for far more text than the file holds.
    if b"<!ENTITY" in data.replace(b"\0", b""):
        raise HoldoutError("The KML file defines XML entities, which are not read. Export it again.")
    try:
        for _, element in iterparse(BytesIO(data.lstrip())):
            if element.tag.rpartition("}")[2] == "Placemark":
                yield element
                element.clear()
    except ParseError as error:
        raise HoldoutError(
            f"The file is not valid KML: it fails on line {error.position[0]}. Correct it there, or export it again."
        ) from None


def _fields(placemark: Element) -> dict[str, str | None]:
    fields: dict[str, str | None] = {
        name: text for name, path in _OWN_FIELDS.items() if (text := placemark.findtext(path))
    }
    for field in placemark.iterfind(".//{*}Data"):
        fields[field.get("name", "")] = field.findtext("{*}value")
    for field in placemark.iterfind(".//{*}SimpleData"):
        fields[field.get("name", "")] = field.text
    return fields


def _shape(placemark: Element) -> shapely.Geometry | None:
    """A polygon or a line often comes with a point for its label, which is left out."""
    polygons = [
        shapely.Polygon(outer, _vertices(polygon, "innerBoundaryIs"))
        for polygon in placemark.iterfind(".//{*}Polygon")
        for outer in _vertices(polygon, "outerBoundaryIs")
    ]
    if polygons:
        return polygons[0] if len(polygons) == 1 else shapely.MultiPolygon(polygons)
    if lines := _vertices(placemark, "LineString"):
        return shapely.MultiLineString(lines)
    if points := [vertices[0] for vertices in _vertices(placemark, "Point")]:
        return shapely.Point(points[0]) if len(points) == 1 else shapely.MultiPoint(points)
    return None


def _vertices(element: Element, tag: str) -> list[list[tuple[float, float]]]:
    """Each list of coordinates under such a tag, without the altitudes."""
    lists = []
    for coordinates in element.iterfind(f".//{{*}}{tag}//{{*}}coordinates"):
        text = re.sub(" ?, ?", ",", " ".join((coordinates.text or "").split()))
        vertices = [vertex.split(",") for vertex in text.split()]
        # With decimal commas, 11,7,46,1 would pass for longitude 11 and latitude 7.
        if any(len(vertex) not in (2, 3) for vertex in vertices):
            raise HoldoutError(
                f'The KML file has the coordinates "{text[:40]}", which are not longitude,latitude or '
                "longitude,latitude,altitude. Write them so, with decimal points."
            )
        if vertices:
            lists.append([(float(vertex[0]), float(vertex[1])) for vertex in vertices])
    return lists
