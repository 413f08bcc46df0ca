"""What separates the cells of a text file, and which of its quotation marks are only text."""

import re
from collections import Counter
from itertools import islice

from holdout_core.reading.number_text import read_number

# In order of preference: a cell holds a comma or a space far more often than any of the others.
SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "spaces"}
_SAMPLE_BYTES, _SAMPLE_LINES, _SAMPLE_CELLS = 100_000, 40, 100
_SHAPE = re.compile(
    r'(?:SRID=\d+;)?(?:(?:MULTI)?(?:POLYGON|LINESTRING)|MULTIPOINT) ?Z?M? ?\([-+0-9.e,() ]*+|(?<!")\{ ?"[^\t;|\n]*+',
    re.I,
)
_QUOTED = re.compile(r'"(?<![^\n\t;|, ]")((?:[^"]|"")*+)"(?![^\n\t;|, ])')
# A quotation mark that starts a cell, unless the cell is plainly a quoted one.
_DOUBTFUL_QUOTE = re.compile(rb'"(?<![^\t\n]")(?![^"\t\n]*+" *[\t\n])')
_QUOTED_CELL = re.compile(rb'"(?:[^"]|"")*+" *(?=[\t\n])')
_CELL = re.compile(rb"[^\t\n]*")


def find_separator(data: bytes) -> str:
    r"""Of the separators that set numbers free, the one that cuts the most lines into equally many cells.

    >>> find_separator(b"x;y\n1,5;2,5\n"), find_separator(b"x,y,tags\n1,2,a;b\n"), find_separator(b" x  y\n 1  2\n")
    (';', ',', ' ')
    """
    lines = _sample(data)
    numbers, regular = {}, {}
    for separator in SEPARATORS:
        rows = [row for line in lines if len(row := _cells(line, separator)) > 1]
        pairs = [_numbers_up_to_two(row) for row in rows]
        # Any sentence has spaces, so they count only where they part two numbers, as a site's coordinates are.
        if rows and (separator != " " or pairs.count(2) >= len(rows) / 3):
            numbers[separator] = sum(pairs)
            regular[separator] = max(Counter(map(len, rows)).values())
    likely = [separator for separator in numbers if numbers[separator] >= max(numbers.values()) * 2 / 3]
    # A file of one column has no separator.
    return max(likely, key=lambda separator: regular[separator], default=",")


def _sample(data: bytes) -> list[str]:
    """Lines from the top, and from the middle since the top may be all preamble. No shape or quoted cell is split."""
    top = b"\n".join(data[:_SAMPLE_BYTES].split(b"\n")[:_SAMPLE_LINES])
    start = max(len(top), len(data) // 2)
    middle = data[start : start + _SAMPLE_BYTES].split(b"\n")[1:-1][:_SAMPLE_LINES]
    text = _SHAPE.sub("0", b"\n".join([top, *middle]).decode(errors="ignore"))
    text = _QUOTED.sub(lambda quoted: re.sub("[\n\t;|, ]", "", quoted[1]) or "-", text)
    return text.split("\n")


def _cells(line: str, separator: str) -> list[str]:
    return re.split(" +", line.strip(" ")) if separator == " " else line.split(separator)


def _numbers_up_to_two(row: list[str]) -> int:
    cells = (cell.strip() for cell in row[:_SAMPLE_CELLS])
    numbers = (cell for cell in cells if re.search("[0-9]", cell) and read_number(cell, angles=len(cell) > 4))
    return len(list(islice(numbers, 2)))


def with_stray_quotes_as_text(data: bytes) -> bytes:
    """Many programs write tabs and never quote, so a cell may start with a quotation mark that is part of it.

    Such a mark is never closed at the end of a cell, or only after a whole row's worth of tabs.
    """
    tabs = Counter(line.count(b"\t") for line in data[:_SAMPLE_BYTES].split(b"\n") if b"\t" in line)
    tabs_in_a_row = max(tabs, key=lambda count: (tabs[count], count), default=1)
    parts, copied, at = [], 0, 0
    while quote := _DOUBTFUL_QUOTE.search(data, at):
        cell = _QUOTED_CELL.match(data, quote.start())
        if not cell or (b"\n" in cell[0] and cell[0].count(b"\t") >= tabs_in_a_row):
            cell = _CELL.match(data, quote.start())
            assert cell
            parts += [data[copied : cell.start()], b'"', cell[0].replace(b'"', b'""'), b'"']
            copied = cell.end()
        at = cell.end()
    return b"".join([*parts, data[copied:]])
