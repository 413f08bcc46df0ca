"""Well-known binary -> geometries, checked before GEOS reads it."""

import struct
from collections.abc import Sequence

import numpy as np
import shapely

from holdout_core.basics.errors import HoldoutError
from holdout_core.reading.layer import Geometries

_POINT, _LINE, _POLYGON = 1, 2, 3
# Extended WKB marks a third and a fourth coordinate, and a CRS, with these bits of a geometry's type.
_HAS_Z, _HAS_M, _HAS_SRID = 1 << 31, 1 << 30, 1 << 29
# A MultiCurve and a MultiSurface are laid out in WKB as a MultiLineString and a MultiPolygon are.
_PLAIN_TYPES = {11: 5, 12: 6}


def geometries_of(blobs: Sequence[bytes | None]) -> Geometries:
    for blob in blobs:
        if blob is not None:
            _skip(blob, 0, nested=False)
    with np.errstate(invalid="ignore"):
        return shapely.from_wkb(np.array(blobs, dtype=object), on_invalid="fix")


def as_plain_type(blob: bytes) -> bytes:
    """Many programs call every set of polygons a MultiSurface. One that does hold curves is refused."""
    integer = "<I" if blob[0] else ">I"
    extra, kind = divmod(struct.unpack_from(integer, blob, 1)[0], 1000)
    if kind not in _PLAIN_TYPES:
        return blob
    plain = blob[:1] + struct.pack(integer, 1000 * extra + _PLAIN_TYPES[kind]) + blob[5:]
    _skip(plain, 0, nested=False)
    return plain


def _skip(blob: bytes, at: int, *, nested: bool) -> int:
    """Where the geometry at this offset ends. Collections within collections can overflow GEOS's stack."""
    integer = {0: ">I", 1: "<I"}[blob[at]]
    (code,) = struct.unpack_from(integer, blob, at + 1)
    extra, kind = divmod(code % _HAS_SRID, 1000)
    extra = extra or bool(code & _HAS_Z) + 2 * bool(code & _HAS_M)
    if code & _HAS_SRID:
        at += 4
    # GEOS would add the two ways of marking coordinates together.
    marked_twice = code % _HAS_SRID >= 1000 and code >= _HAS_M
    if extra > 3 or marked_twice or not _POINT <= kind <= (_POLYGON if nested else 7):
        raise HoldoutError("The file holds curves or nested collections. Convert them to plain points or polygons.")
    vertex_bytes = (16, 24, 24, 32)[extra]
    if kind == _POINT:
        return at + 5 + vertex_bytes
    (parts,), at = struct.unpack_from(integer, blob, at + 5), at + 9
    if kind == _LINE:
        return at + parts * vertex_bytes
    for _ in range(parts):
        if kind == _POLYGON:
            at += 4 + struct.unpack_from(integer, blob, at)[0] * vertex_bytes
        else:
            at = _skip(blob, at, nested=True)
    return at
