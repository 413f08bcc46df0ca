"""A GeoPackage -> layers.

It is read in memory as plain SQLite, and only its ordinary tables are: under GDAL, a view or a virtual table
can open other files.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager

import numpy as np

from holdout_core.basics.errors import HoldoutError
from holdout_core.reading.cells import Records, mixed_column
from holdout_core.reading.layer import Layer, safe_crs
from holdout_core.reading.refusals import check_bytes, check_shape
from holdout_core.reading.wkb import geometries_of

_ENVELOPE_BYTES = (0, 32, 48, 48, 64)


def layer_names(data: bytes) -> list[str]:
    with _database(data) as database:
        listed = _select(database, "gpkg_contents", ["table_name", "data_type"])
    return [name for kind in ("features", "attributes") for name, its_kind in listed if its_kind == kind]


def read_layer(data: bytes, name: str) -> Layer:
    with _database(data) as database:
        described = _select(database, "gpkg_geometry_columns", ["table_name", "column_name", "srs_id"])
        geometry, srs_id = next((row[1:] for row in described if row[0] == name), (None, None))
        types = _column_types(database, name)
        names = [column for column in types if column != geometry and column.lower() != "fid"]
        rows = _select(database, name, [*names, geometry] if geometry else names)
        fields = ["srs_id", "organization", "organization_coordsys_id", "definition"]
        systems = [row[1:] for row in _select(database, "gpkg_spatial_ref_sys", fields) if row[0] == srs_id]

    columns = []
    for place, column in enumerate(names):
        cells = [row[place] for row in rows]
        if types[column].upper() == "BOOLEAN":
            cells = [None if cell is None else bool(cell) for cell in cells]
        columns.append(mixed_column(cells))
    how = f'The GeoPackage layer "{name}" is read.'
    records = Records(names, columns, np.arange(len(rows)) + 1, "feature", (how,))
    geometries = geometries_of([_wkb(row[-1]) if geometry else None for row in rows])
    # The systems 0 and -1 stand for "undefined".
    if not systems or srs_id <= 0:
        return Layer(records, geometries, None)
    organization, code, definition = systems[0]
    return Layer(records, geometries, safe_crs(f"{organization}:{code}") or safe_crs(definition))


@contextmanager
def _database(data: bytes) -> Iterator[sqlite3.Connection]:
    with closing(sqlite3.connect(":memory:")) as database:
        # Bytes 18 and 19 may ask for a write-ahead log, which a database in memory cannot have.
        database.deserialize(data[:18] + b"\1\1" + data[20:])
        database.execute("PRAGMA trusted_schema = OFF")
        database.text_factory = lambda text: text.decode(errors="replace")
        yield database


def _column_types(database: sqlite3.Connection, table: str) -> dict[str, str]:
    """The stored columns of an ordinary table."""
    query = "SELECT rootpage, sql FROM sqlite_master WHERE type = 'table' AND name = ? COLLATE NOCASE"
    page, sql = database.execute(query, [table]).fetchone() or (0, "")
    if not page or sql.upper().split()[:2] != ["CREATE", "TABLE"]:
        raise HoldoutError(
            f'"{table}" in the GeoPackage is missing, or is a view or a link rather than a table. '
            "Export the layer to a new GeoPackage."
        )
    return dict(database.execute("SELECT name, type FROM pragma_table_info(?)", [table]))


def _select(database: sqlite3.Connection, table: str, columns: list[str]) -> list[tuple]:
    if not set(columns) <= set(_column_types(database, table)):
        raise sqlite3.DatabaseError(f"{table} lacks a column")
    source = _quoted(table)
    (rows,) = database.execute(f"SELECT count(*) FROM {source}").fetchone()
    check_shape(rows, len(columns))
    # A column's default value is stored once, however many rows take it.
    defaults = database.execute("SELECT total(length(dflt_value)) FROM pragma_table_info(?)", [table])
    check_bytes(int(rows * defaults.fetchone()[0]), "The file unpacks to")
    return database.execute(f"SELECT {', '.join(map(_quoted, columns))} FROM {source}").fetchall()


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _wkb(blob: bytes | None) -> bytes | None:
    """A GeoPackage geometry is a short header and a bounding box, then well-known binary."""
    return blob[8 + _ENVELOPE_BYTES[blob[3] >> 1 & 7] :] if blob else None
