"""A file, as people really save it -> a table of sites, or polygons."""

from holdout_core.reading.contents import file_bytes
from holdout_core.reading.formats import SUFFIXES, read_shapes, read_table, sheet_names, table_from_frame
from holdout_core.reading.layer import Shapes
from holdout_core.reading.table import Table

__all__ = ["SUFFIXES", "Shapes", "Table", "file_bytes", "read_shapes", "read_table", "sheet_names", "table_from_frame"]
