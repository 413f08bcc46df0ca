"""Well-known binary -> geometries."""

import struct
from collections.abc import Sequence

import numpy as np
import shapely
from numpy.typing import NDArray

from holdout_core.basics.errors import HoldoutError

Geometries = NDArray[np.object_]
_POINT, _LINE, _POLYGON = 1, 2, 3


def geometries_of(blobs: Sequence[bytes | None]) -> Geometries:
    for blob in blobs:
        if blob is not None:
            _skip(blob, 0, nested=False)
    with np.errstate(invalid="ignore"):
        return shapely.from_wkb(np.array(blobs, dtype=object), on_invalid="fix")


def _skip(blob: bytes, at: int, *, nested: bool) -> int:
    """Where the geometry at this offset ends. Collections within collections can overflow GEOS's stack."""
    integer = {0: ">I", 1: "<I"}[blob[at]]
    extra, kind = divmod(struct.unpack_from(integer, blob, at + 1)[0], 1000)
    if extra > 3 or not _POINT <= kind <= (_POLYGON if nested else 7):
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
