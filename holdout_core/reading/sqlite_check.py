"""A GeoPackage as plain SQLite, before GDAL sees it. Under GDAL, a view, a virtual table or a CRS can open files."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager

from holdout_core.basics.errors import HoldoutError
from holdout_core.reading.cells import Column, mixed_column
from holdout_core.reading.layer import safe_crs
from holdout_core.reading.refusals import check_bytes, check_shape

# The declared types that GDAL reads as they are stored, and how their cells must be stored for that.
_STORED_AS = {"TEXT": "text", "INTEGER": "integer", "MEDIUMINT": "integer", "REAL": "real", "DOUBLE": "real"}
_SYSTEM_FIELDS = ["srs_id", "organization", "organization_coordsys_id", "definition"]


def layer_names(data: bytes) -> list[str]:
    with opened(data) as database:
        listed = _select(database, "gpkg_contents", ["table_name", "data_type"])
    return [name for kind in ("features", "attributes") for name, its_kind in listed if its_kind == kind]


@contextmanager
def opened(data: bytes) -> Iterator[sqlite3.Connection]:
    with closing(sqlite3.connect(":memory:")) as database:
        # Bytes 18 and 19 may ask for a write-ahead log, which a database in memory cannot have.
        database.deserialize(data[:18] + b"\1\1" + data[20:])
        database.execute("PRAGMA trusted_schema = OFF")
        database.text_factory = lambda text: text.decode(errors="replace")
        yield database


def column_types(database: sqlite3.Connection, table: str) -> dict[str, str]:
    """The stored columns of an ordinary table."""
    query = "SELECT rootpage, sql FROM sqlite_master WHERE type = 'table' AND name = ? COLLATE NOCASE"
    page, sql = database.execute(query, [table]).fetchone() or (0, "")
    if not page or sql.upper().split()[:2] != ["CREATE", "TABLE"]:
        raise HoldoutError(
            f'"{table}" in the GeoPackage is missing, or is a view or a link rather than a table. '
            "Export the layer to a new GeoPackage."
        )
    return dict(database.execute("SELECT name, type FROM pragma_table_info(?)", [table]))


def count_rows(database: sqlite3.Connection, table: str) -> int:
    """The rows of an ordinary table that is within the limits."""
    columns = column_types(database, table)
    (rows,) = database.execute(f"SELECT count(*) FROM {_quoted(table)}").fetchone()
    check_shape(rows, len(columns))
    # A column's default value is stored once, however many rows take it.
    defaults = database.execute("SELECT total(length(dflt_value)) FROM pragma_table_info(?)", [table])
    check_bytes(int(rows * defaults.fetchone()[0]), "The file unpacks to")
    return rows


def count_filled(database: sqlite3.Connection, table: str, column: str) -> int:
    return database.execute(f"SELECT count(*) FROM {_quoted(table)} WHERE length({_quoted(column)})").fetchone()[0]


def geometry_column(database: sqlite3.Connection, table: str) -> tuple[str | None, str | None, bool]:
    """Its name, its CRS, and whether it is on a grid that the file does not define."""
    described = _select(database, "gpkg_geometry_columns", ["table_name", "column_name", "srs_id"])
    column, wanted = next((row[1:] for row in described if row[0] == table), (None, None))
    for srs_id, organization, code, definition in _select(database, "gpkg_spatial_ref_sys", _SYSTEM_FIELDS):
        # The system 0 stands for undefined degrees, and -1 for an undefined grid.
        if srs_id == wanted and srs_id > 0 and (crs := safe_crs(f"{organization}:{code}") or safe_crs(definition)):
            return column, crs, False
    return column, None, column is not None and wanted != 0


def columns_gdal_would_change(database: sqlite3.Connection, table: str, names: list[str]) -> dict[str, Column]:
    """GDAL reads "<0.5" in a column of numbers as 0, and moves times to UTC."""
    types = column_types(database, table)
    columns = {}
    for name in names:
        declared = types[name].upper()
        misfits = f"SELECT 1 FROM {_quoted(table)} WHERE typeof({_quoted(name)}) NOT IN ('null', ?) LIMIT 1"
        if declared not in _STORED_AS or database.execute(misfits, [_STORED_AS[declared]]).fetchone():
            cells = [cell for (cell,) in _select(database, table, [name])]
            if declared == "BOOLEAN":
                cells = [None if cell is None else bool(cell) for cell in cells]
            columns[name] = mixed_column(cells)
    return columns


def layer_alone(database: sqlite3.Connection, table: str) -> bytes:
    """The file with no other layer, no view, trigger or virtual table, and no CRS."""
    catalogues = ["gpkg_contents", "gpkg_geometry_columns"]
    for name in catalogues:
        if database.execute("SELECT 1 FROM pragma_table_xinfo(?) WHERE hidden", [name]).fetchone():
            raise sqlite3.DatabaseError(f"{name} has a computed column")
    database.execute("PRAGMA writable_schema = ON")
    # An index that has no SQL is part of its table.
    others = "(type != 'table' AND sql NOT NULL) OR NOT rootpage OR tbl_name COLLATE NOCASE NOT IN (?, ?, ?)"
    database.execute(f"DELETE FROM sqlite_master WHERE {others}", [*catalogues, table])
    database.commit()
    database.execute("PRAGMA writable_schema = RESET")
    database.execute(f"CREATE TABLE gpkg_spatial_ref_sys (srs_name, {', '.join(_SYSTEM_FIELDS)})")
    return database.serialize()


def _select(database: sqlite3.Connection, table: str, columns: list[str]) -> list[tuple]:
    if not set(columns) <= set(column_types(database, table)):
        raise sqlite3.DatabaseError(f"{table} lacks a column")
    count_rows(database, table)
    return database.execute(f"SELECT {', '.join(map(_quoted, columns))} FROM {_quoted(table)} NOT INDEXED").fetchall()


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
