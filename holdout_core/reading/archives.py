"""The one table inside a zip or a gzip file. Nothing is unpacked to disk, and nothing past the limit on size."""

import gzip
import re
from collections.abc import Collection
from io import BytesIO
from pathlib import PurePosixPath
from zipfile import ZipFile

from holdout_core.basics import limits
from holdout_core.basics.errors import HoldoutError
from holdout_core.basics.wording import listed
from holdout_core.reading.refusals import check_bytes, unpack

_ABOUT_THE_DATA = re.compile(r"read[ _-]?me|licen[cs]e|citations?|rights|metadata", re.I)


def ending_of(name: str) -> str:
    return PurePosixPath(name).suffix.lower().removeprefix(".")


def members(archive: ZipFile) -> list[str]:
    # macOS adds a hidden twin of every file to a zip.
    return [name for name in archive.namelist() if not PurePosixPath(name).name.startswith(".")]


def only_table(archive: ZipFile, endings: Collection[str]) -> tuple[bytes, str]:
    """The content and the name of the one member with such an ending. Notes that come with it do not count."""
    names = [name for name in members(archive) if ending_of(name) in endings]
    tables = [name for name in names if not _ABOUT_THE_DATA.match(PurePosixPath(name).name)] or names
    if not tables:
        raise HoldoutError("The zip file holds no table and no shapefile (.shp). Check that it is the right file.")
    if len(tables) > 1:
        found = listed(f'"{name}"' for name in tables)
        raise HoldoutError(f"The zip file holds several tables: {found}. Unzip it, and give one of them.")
    return unpack(archive, tables[0]), tables[0]


def main_kml(archive: ZipFile) -> bytes:
    """A KMZ file's own document is its first KML file outside any folder. The others are reached only by links."""
    names = [name for name in members(archive) if ending_of(name) == "kml"]
    if not names:
        raise HoldoutError("The KMZ file holds no KML document. Export it again.")
    return unpack(archive, min(names, key=lambda name: ("/" in name, name.lower() != "doc.kml")))


def gunzip(data: bytes) -> bytes:
    with gzip.open(BytesIO(data)) as packed:
        content = packed.read(limits.MAX_FILE_BYTES + 1)
    check_bytes(len(content), "The file unpacks to over")
    return content
