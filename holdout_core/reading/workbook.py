"""A sheet of an Excel or OpenDocument workbook -> a grid of cells."""

import re
from collections.abc import Iterator
from io import BytesIO
from typing import TYPE_CHECKING, Any
from xml.parsers import expat

import numpy as np

from holdout_core.errors import HoldoutError
from holdout_core.reading.cells import Grid, mixed_column
from holdout_core.reading.refusals import NOTE_LINES, candidates, check_shape, open_zip, unpack

if TYPE_CHECKING:
    from python_calamine import CalamineSheet, CalamineWorkbook

# The library holds a sheet as one block of 32 bytes a cell, and ends the process if it cannot get the memory.
_MOST_CELLS = 50_000_000
_FILLED_CELL = re.compile(rb"""\sr\s*=\s*["']([A-Za-z]+)([0-9]+)["'][^<>]*(?<!/)>""")


def sheet_names(data: bytes) -> list[str]:
    if data.startswith(b"PK"):
        _check_extents(data)
    return _visible_first(_open(data))


def read_grid(data: bytes, wanted: str | None) -> Grid:
    """The sheet that is asked for, or else the first that has numbers in it, as a cover sheet has not."""
    is_ods = _check_extents(data) if data.startswith(b"PK") else False
    book = _open(data)
    names = _visible_first(book)
    sheet = None
    for name in candidates(names, wanted, "sheet"):
        candidate = book.get_sheet_by_name(name, load_merged_cells=not is_ods)
        if sheet is None or not sheet.height:
            sheet = candidate
        if _has_numbers(candidate):
            sheet = candidate
            break
    if sheet is None or sheet.start is None:
        raise HoldoutError("The sheet is empty: it has no rows. Choose another sheet or file.")
    check_shape(sheet.height, sheet.width, NOTE_LINES)
    rows = sheet.to_python()
    how = [f'The sheet "{sheet.name}" is read' + (f", of {len(names)} sheets." if len(names) > 1 else ".")]
    if not is_ods and _fill_merged(rows, sheet):
        how.append("A cell that is merged down a column holds for each of its rows.")
    columns = [mixed_column(cells) for cells in zip(*rows, strict=True)]
    return Grid(columns, np.arange(sheet.height) + sheet.start[0] + 1, how=tuple(how))


def _open(data: bytes) -> "CalamineWorkbook":
    from python_calamine import CalamineWorkbook

    return CalamineWorkbook.from_filelike(BytesIO(data))


def _visible_first(book: "CalamineWorkbook") -> list[str]:
    from python_calamine import SheetTypeEnum, SheetVisibleEnum

    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    return [
        sheet.name for sheet in sorted(sheets, key=lambda sheet: sheet.visible != SheetVisibleEnum.Visible)
    ]


def _has_numbers(sheet: "CalamineSheet") -> bool:
    rows = sheet.to_python(nrows=50)
    return any(sum(bool(re.search("[0-9]", str(cell)[:4])) for cell in row) >= 2 for row in rows)


def _fill_merged(rows: list[list[Any]], sheet: "CalamineSheet") -> int:
    """A cell merged down a column, such as a well's name beside its depths, holds for each of those rows."""
    top, left = sheet.start or (0, 0)
    filled = 0
    for (first, column), (last, last_column) in sheet.merged_cell_ranges:
        if column == last_column and 0 <= first - top < len(rows) and 0 <= column - left < sheet.width:
            for row in rows[first - top + 1 : last - top + 1]:
                if row[column - left] != "":
                    break
                row[column - left] = rows[first - top][column - left]
                filled += 1
    return filled


def _check_extents(data: bytes) -> bool:
    """Refuse a zipped workbook that is too large to load. True if it is OpenDocument."""
    archive = open_zip(data)
    for name in archive.namelist():
        # Unpacking each member also shows that its declared size is true, which the library takes on trust.
        content = unpack(archive, name)
        if name == "content.xml":
            _check_ods_extent(content)
        elif b"sheetData" in content:
            rows = columns = 0
            for letters, row in _cell_addresses(content):
                rows, columns = max(rows, row), max(columns, letters)
            _check_extent(rows, columns)
    return "content.xml" in archive.namelist()


def _cell_addresses(sheet_xml: bytes) -> Iterator[tuple[int, int]]:
    column_of: dict[bytes, int] = {}
    for match in _FILLED_CELL.finditer(sheet_xml):
        letters, row = match.groups()
        if letters not in column_of:
            column_of[letters] = sum((c - 64) * 26**i for i, c in enumerate(letters.upper()[:8][::-1]))
        yield column_of[letters], int(row)


def _check_ods_extent(content: bytes) -> None:
    """An OpenDocument row or cell may say that it is repeated, any number of times."""
    row = column = rows = columns = 0

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal row, column, rows, columns
        if tag == "table:table":
            row = rows = columns = 0
        elif tag == "table:table-row":
            row, column = row + int(attributes.get("table:number-rows-repeated", 1)), 0
        elif tag in ("table:table-cell", "table:covered-table-cell"):
            column += int(attributes.get("table:number-columns-repeated", 1))
            if any(key.startswith("office:") or key == "table:formula" for key in attributes):
                rows, columns = row, max(columns, column)
                _check_extent(rows, columns)

    parser = expat.ParserCreate()
    parser.StartElementHandler = start
    parser.Parse(content, True)


def _check_extent(rows: int, columns: int) -> None:
    if rows * columns > _MOST_CELLS:
        raise HoldoutError(
            f"A sheet has cells as far as row {rows:,} and column {columns:,}, and the limit is "
            f"{_MOST_CELLS:,} cells. Delete any stray cells far from the table, or save the table as CSV."
        )
