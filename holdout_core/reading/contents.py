"""A file's bytes, with any edits that are saved beside it."""

import sqlite3
from contextlib import closing
from pathlib import Path

from holdout_core.basics.errors import HoldoutError
from holdout_core.reading.refusals import check_bytes


def file_bytes(path: Path) -> bytes:
    """What to read, or to keep a copy of. The file is left as it is."""
    # A GeoPackage's latest edits stay in this write-ahead log while a program such as QGIS has it open.
    log = Path(f"{path.resolve()}-wal")
    if not (path.suffix.lower() == ".gpkg" and log.is_file() and log.stat().st_size):
        return path.read_bytes()
    check_bytes(log.stat().st_size)
    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as database:
            size = database.execute("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size")
            check_bytes(size.fetchone()[0])
            return database.serialize()
    except sqlite3.Error:
        raise HoldoutError(
            f'"{path.name}" has edits in "{log.name}" that cannot be read. Close the program that has it open, '
            "or export the layer to a new GeoPackage."
        ) from None
