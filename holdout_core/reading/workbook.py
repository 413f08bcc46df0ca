"""A sheet of an Excel or OpenDocument workbook -> a grid of cells."""

import re
from io import BytesIO
from typing import Any

import numpy as np
from python_calamine import CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from holdout_core.basics.errors import HoldoutError
from holdout_core.reading.cells import Grid, mixed_column
from holdout_core.reading.refusals import NOTE_LINES, candidates, check_shape, open_zip
from holdout_core.reading.workbook_size import check_workbook


def sheet_names(data: bytes) -> list[str]:
    return _visible_first(_open(data))


def read_grid(data: bytes, wanted: str | None) -> Grid:
    """The sheet that is asked for, or else the first that has numbers in it, as a cover sheet has not."""
    is_ods = data.startswith(b"PK") and "content.xml" in open_zip(data).namelist()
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


def _open(data: bytes) -> CalamineWorkbook:
    if data.startswith(b"PK"):
        check_workbook(data)
    return CalamineWorkbook.from_filelike(BytesIO(data))


def _visible_first(book: CalamineWorkbook) -> list[str]:
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    return [sheet.name for sheet in sorted(sheets, key=lambda sheet: sheet.visible != SheetVisibleEnum.Visible)]


def _has_numbers(sheet: CalamineSheet) -> bool:
    rows = sheet.to_python(nrows=50)
    return any(sum(bool(re.search("[0-9]", str(cell)[:4])) for cell in row) >= 2 for row in rows)


def _fill_merged(rows: list[list[Any]], sheet: CalamineSheet) -> int:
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
