"""How large a zipped workbook is once loaded.

The library holds a sheet as one block of 32 bytes a cell, with a copy of every text, and ends the process if
it cannot get the memory. A file of a few kilobytes can ask for terabytes, so its XML is measured first.
"""

import re
from collections import Counter
from collections.abc import Callable
from functools import lru_cache
from xml.parsers import expat

from holdout_core.basics import limits
from holdout_core.basics.errors import HoldoutError
from holdout_core.reading.refusals import check_bytes, open_zip, unpack

_MOST_CELLS = 50_000_000
_SHARED_TEXT = re.compile(rb"<(?:\w+:)?si[\s/>]")
_CELL_ROW = re.compile(rb'<c r="[A-Z]{1,3}([0-9]+)"')
_CELL_COLUMN = re.compile(rb'<c r="([A-Z]{1,3})')
_ANY_CELL = re.compile(rb"[<:]c[\s/>]")
_ANY_ADDRESS = re.compile(rb"r(?<!\wr)\s*=")

Attributes = dict[str, str]


def check_workbook(data: bytes) -> None:
    archive = open_zip(data)
    uses: Counter[str] = Counter()
    lengths: list[int] = []
    sheets = []
    for member in archive.namelist():
        # Unpacking each member also shows that its declared size is true, which the library takes on trust.
        content = unpack(archive, member)
        name = member.lower()
        if name == "content.xml":
            _check_opendocument(content)
        elif name.endswith("workbook.bin"):
            raise HoldoutError("The workbook is in Excel's binary format. Save it as xlsx or CSV.")
        elif name.endswith("sharedstrings.xml"):
            lengths = [len(entry) for entry in _SHARED_TEXT.split(content)[1:]]
        elif b"sheetData" in content:
            sheets.append(content)
    # A file whose cells could all hold its longest text, and still fit, needs no count of their uses.
    most_text = max(lengths, default=0) * sum(sheet.count(b"<c ") for sheet in sheets)
    for sheet in sheets:
        if most_text > limits.MAX_FILE_BYTES or not _plainly_small(sheet):
            _check_sheet(sheet, uses)
    size = sum(lengths[int(index)] * n for index, n in uses.items() if int(index) < len(lengths))
    check_bytes(size, "The file unpacks to")


def _plainly_small(sheet: bytes) -> bool:
    """Does every cell have one address, written the usual way and within the limit? This takes no parsing."""
    rows = _CELL_ROW.findall(sheet)
    if not rows or len(rows) != len(_ANY_CELL.findall(sheet)):
        return False
    if len(_ANY_ADDRESS.findall(sheet)) != len(rows) + sheet.count(b'<row r="'):
        return False
    columns = max(_column_number(letters.decode()) for letters in set(_CELL_COLUMN.findall(sheet)))
    return max(map(int, set(rows))) * columns <= _MOST_CELLS


def _check_sheet(content: bytes, uses: Counter[str]) -> None:
    """Check one xlsx sheet's extent, and count its uses of each of the workbook's shared texts."""
    row = column = rows = columns = 0
    is_shared = False

    def start(tag: str, attributes: Attributes) -> None:
        nonlocal row, column, rows, columns, is_shared
        tag = tag.rpartition(":")[2]
        if tag == "c":
            is_shared, column = attributes.get("t") == "s", column + 1
            if address := attributes.get("r"):
                letters = address.rstrip("0123456789")
                row, column = int(address[len(letters) :]), _column_number(letters)
        elif tag == "row":
            row, column = int(attributes.get("r", row + 1)), 0
        elif tag in ("v", "is") and (row > rows or column > columns):
            rows, columns = max(rows, row), max(columns, column)
            _check_extent(rows, columns)

    def text(index: str) -> None:
        if is_shared and index.isdigit():
            uses[index] += 1

    _walk(content, start, text)


@lru_cache(maxsize=2**14)
def _column_number(letters: str) -> int:
    return sum((ord(letter) - 64) * 26**place for place, letter in enumerate(letters.upper()[:8][::-1]))


def _check_opendocument(content: bytes) -> None:
    """A row, a cell or a space may say that it is repeated, any number of times."""
    row = column = columns = size = 0
    down = across = 1

    def start(tag: str, attributes: Attributes) -> None:
        nonlocal row, column, columns, size, down, across
        if tag == "table:table":
            row = columns = 0
        elif tag == "table:table-row":
            down = abs(int(attributes.get("table:number-rows-repeated", 1)))
            row, column = row + down, 0
        elif tag in ("table:table-cell", "table:covered-table-cell"):
            across = abs(int(attributes.get("table:number-columns-repeated", 1)))
            column += across
            if any(key.startswith("office:") or key == "table:formula" for key in attributes):
                columns = max(columns, column)
                _check_extent(row, columns)
                size += down * across * sum(map(len, attributes.values()))
        elif tag == "text:s":
            size += down * across * abs(int(attributes.get("text:c", 1)))

    def text(characters: str) -> None:
        nonlocal size
        if characters.strip():
            size += down * across * len(characters)

    _walk(content, start, text)
    check_bytes(size, "The file unpacks to")


def _walk(content: bytes, start: Callable[[str, Attributes], None], text: Callable[[str], None]) -> None:
    parser = expat.ParserCreate()
    parser.buffer_text = True
    parser.StartElementHandler, parser.CharacterDataHandler = start, text
    parser.Parse(content, True)


def _check_extent(rows: int, columns: int) -> None:
    if rows * columns > _MOST_CELLS:
        raise HoldoutError(
            f"A sheet has cells as far as row {rows:,} and column {columns:,}, and the limit is "
            f"{_MOST_CELLS:,} cells. Delete any stray cells far from the table, or save the table as CSV."
        )
