"""A file, as people really save it -> a table of sites, or polygons."""

from holdout_core.reading.contents import file_bytes
from holdout_core.reading.encodings import CODE_PAGES
from holdout_core.reading.formats import (
    SUFFIXES,
    encoding_choices,
    read_shapes,
    read_table,
    sheet_names,
    table_from_frame,
)
from holdout_core.reading.layer import Shapes
from holdout_core.reading.table import Table

__all__ = [
    "CODE_PAGES",
    "SUFFIXES",
    "Shapes",
    "Table",
    "encoding_choices",
    "file_bytes",
    "read_shapes",
    "read_table",
    "sheet_names",
    "table_from_frame",
]
