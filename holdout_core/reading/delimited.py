"""A text file -> a grid of cells -> its records."""

import csv
import io
import re
import threading
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, zip_longest

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from holdout_core.basics import limits
from holdout_core.basics.errors import HoldoutError
from holdout_core.reading import aligned, gslib
from holdout_core.reading.cells import Grid, Records, text_column
from holdout_core.reading.encodings import decode
from holdout_core.reading.layout import find_records
from holdout_core.reading.refusals import NOTE_LINES, check_shape
from holdout_core.reading.separators import SEPARATORS, find_separator, with_stray_quotes_as_text
from holdout_core.settings.read_options import ReadOptions

_TOP_RECORDS = 200
_BATCH_RECORDS = 20_000
_CELL_LIMIT = threading.Lock()


def read_text(data: bytes, options: ReadOptions) -> Records:
    decoded = decode(data, options.encoding)
    data = decoded.text.encode(errors="replace").replace(b"\0", b"")
    decoded = replace(decoded, text="")
    if b"\r" in data:
        data = data.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    data = data.rstrip(b"\n") + b"\n"

    header_line = options.header_line
    may_be_gslib = header_line is None and options.separator in (None, " ")
    if may_be_gslib and (spaced := gslib.as_spaced_table(data)):
        (data, header_line), separator = spaced, " "
        form = f"in GSLIB's format. Its list of columns is taken together as line {header_line}"
    else:
        separator = options.separator or find_separator(data)
        form = f"with {SEPARATORS[separator]} between the cells"
    grid = _grid(data, separator, (f"The file is {decoded.encoding} text, {form}.",))
    return decoded.noted_on(find_records(grid, header_line))


def _grid(data: bytes, separator: str, how: tuple[str, ...]) -> Grid:
    if separator == "\t":
        data = with_stray_quotes_as_text(data)
    if separator == " ":
        data = aligned.with_plain_spaces(data)
    # Blank lines and quoted line breaks are not rows, but no real file has five lines for each.
    breaks = data.count(b"\n")
    if breaks > 5 * limits.MAX_ROWS or (b'"' not in data and b"\n\n" not in data):
        check_shape(breaks - 1, 1, NOTE_LINES)
    if separator == " " and (tabbed := aligned.with_tabs(data)):
        data, separator = tabbed, "\t"

    batches = []
    rows = width = 0
    for batch in _batches(data, separator):
        batches.append(batch)
        rows, width = rows + len(batch), max(width, pc.max(batch["width"]).as_py())
        if rows > limits.MAX_ROWS + NOTE_LINES:
            rows += breaks - batch["line"][-1].as_py()
        check_shape(rows, width, NOTE_LINES)
    if not batches:
        raise HoldoutError("The file is empty: it has no rows. Check that it was saved in full.")

    lines, widths, *cells = pa.concat_tables(batches, promote_options="default").columns
    return Grid([text_column(column) for column in cells], lines.to_numpy(), widths.to_numpy(), how, separator)


def _batches(data: bytes, separator: str) -> Iterator[pa.Table]:
    """The top of the file, where titles are, record by record; then the rest at once, if it is regular."""
    stream = io.BytesIO(data)
    records = _records(stream, separator)
    top = _take(records, _TOP_RECORDS)
    if not top:
        return
    yield _batch(top)
    start = stream.tell()
    if start < len(data) and (rest := _regular_batch(data, start, separator, len(top[-1][1]))):
        yield rest
        return
    while some := _take(records, _BATCH_RECORDS):
        yield _batch(some)


def _take(records: Iterator[tuple[int, list[str]]], count: int) -> list[tuple[int, list[str]]]:
    # A polygon written as WKT is one very long cell. The limit belongs to the calling program, so it is put back.
    with _CELL_LIMIT:
        callers_limit = csv.field_size_limit(limits.MAX_FILE_BYTES)
        try:
            return list(islice(records, count))
        finally:
            csv.field_size_limit(callers_limit)


def _records(stream: io.BytesIO, separator: str) -> Iterator[tuple[int, list[str]]]:
    """Each record that is not an empty line, with the line that it starts on."""
    spanned: list[str] = []

    def lines() -> Iterator[str]:
        for line in stream:
            spanned.append(line.decode())
            yield spanned[-1]
        spanned.append("")

    number = 1
    for cells in csv.reader(lines(), delimiter=separator, skipinitialspace=True):
        if len(spanned) > 1 and _swallows_rows(spanned, cells, separator):
            raise HoldoutError(
                f'A quotation mark (") on line {number} is not closed where its cell ends. Close it, or remove it.'
            )
        if cells:
            yield number, cells
        number += len(spanned)
        spanned.clear()


def _swallows_rows(lines: list[str], cells: list[str], separator: str) -> bool:
    """Whether a record runs over several lines only because a quote was left open."""
    try:
        next(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error:
        return True
    # A second stray mark may have closed it. Then each line is a whole row, and the cell holds rows' numbers.
    inside = [part for cell in cells if "\n" in cell for part in cell.split(separator)[1:-1]]
    has_numbers = any(re.fullmatch(r"-?[0-9]+([.,][0-9]+)?", part) for part in inside)
    return has_numbers and all(line.count(separator) == len(cells) - 1 for line in lines if line.strip())


def _batch(records: list[tuple[int, list[str]]]) -> pa.Table:
    """Some records: the line that each starts on, its number of cells, and then a column for each cell."""
    lines, rows = zip(*records, strict=True)
    widths = np.array([len(row) for row in rows])
    check_shape(len(rows), int(widths.max()), NOTE_LINES)
    columns = {str(place): pa.array(cells, pa.string()) for place, cells in enumerate(zip_longest(*rows))}
    return pa.table({"line": lines, "width": widths} | columns)


def _regular_batch(data: bytes, start: int, separator: str, width: int) -> pa.Table | None:
    """The rest of the file, if each of its lines is one record of this width."""
    last_line = data[data.rfind(b"\n", 0, -1) :]
    if separator == " " or data.find(f'{separator} "'.encode(), start) >= 0 or last_line.count(b'"') % 2:
        return None
    names = [str(place) for place in range(width)]
    try:
        table = arrow_csv.read_csv(
            pa.BufferReader(pa.py_buffer(data).slice(start)),
            arrow_csv.ReadOptions(column_names=names, block_size=2**23),
            arrow_csv.ParseOptions(delimiter=separator, newlines_in_values=True, ignore_empty_lines=False),
            arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )
    except pa.ArrowInvalid:
        return None
    if len(table) != data.count(b"\n", start):
        return None
    lines = np.arange(len(table)) + data.count(b"\n", 0, start) + 1
    return pa.table([lines, np.full(len(table), width), *table.columns], ["line", "width", *names])
