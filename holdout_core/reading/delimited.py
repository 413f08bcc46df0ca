"""A text file -> a grid of cells."""

import codecs
import csv
import io
import threading
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice, zip_longest

import charset_normalizer
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from holdout_core.basics import limits
from holdout_core.basics.errors import HoldoutError
from holdout_core.reading.cells import Grid, text_column
from holdout_core.reading.refusals import NOTE_LINES, check_shape, option
from holdout_core.settings.read_options import ReadOptions

# In order of preference. Left to choose freely, the detector takes a table with one accent for Chinese.
_ENCODINGS = {"utf_8": "UTF-8", "utf_16": "UTF-16", "utf_32": "UTF-32", "cp1252": "Windows-1252"}
_SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars", " ": "spaces"}
_TOP_RECORDS = 200
_BATCH_RECORDS = 20_000
_CELL_LIMIT = threading.Lock()


def decode(data: bytes, encoding: str | None) -> tuple[str, str]:
    """The text, and the name of its encoding."""
    if encoding is None:
        # A table of numbers and symbols looks like noise by the standards of prose, hence the threshold.
        matches = charset_normalizer.from_bytes(
            data, cp_isolation=list(_ENCODINGS), threshold=10, preemptive_behaviour=False
        )
        match = min(matches, key=lambda match: list(_ENCODINGS).index(match.encoding), default=None)
        if match is None:
            raise HoldoutError(
                f"The file is not text in a usual encoding. Save it as UTF-8, or set {option('encoding')}."
            )
        return str(match), _ENCODINGS.get(match.encoding, match.encoding)
    try:
        return data.decode(encoding).removeprefix("\ufeff"), codecs.lookup(encoding).name
    except (LookupError, ValueError):
        raise HoldoutError(
            f'The file cannot be read in the encoding "{encoding}". Set {option("encoding")} to another, '
            'such as "utf-8" or "cp1252", or leave it out.'
        ) from None


def read_grid(data: bytes, options: ReadOptions) -> Grid:
    text, encoding = decode(data, options.encoding)
    data = text.encode(errors="replace").replace(b"\0", b"")
    del text
    if b"\r" in data:
        data = data.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    data = data.rstrip(b"\n") + b"\n"
    separator = options.separator or _separator(data)
    # Blank lines and quoted line breaks are not rows, but no real file has five lines for each.
    breaks = data.count(b"\n")
    if breaks > 5 * limits.MAX_ROWS or (b'"' not in data and b"\n\n" not in data):
        check_shape(breaks - 1, 1, NOTE_LINES)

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
    how = f"The file is {encoding} text, with {_SEPARATORS[separator]} between the cells."
    return Grid([text_column(column) for column in cells], lines.to_numpy(), widths.to_numpy(), (how,), separator)


def _separator(data: bytes) -> str:
    import clevercsv

    # The top alone may be all preamble.
    top = b"\n".join(data[:10_000].split(b"\n")[:30])
    middle = data[max(len(top), len(data) // 2) :][:10_000].split(b"\n")[1:-1][:30]
    sample = b"\n".join([top, *middle]).decode(errors="ignore")
    with suppress(clevercsv.Error):
        dialect = clevercsv.Sniffer().sniff(sample, delimiters=[",", ";", "\t", "|"])
        if dialect is not None:
            # A file of one column has no separator.
            return dialect.delimiter if dialect.delimiter in _SEPARATORS else ","
    raise HoldoutError(f"It is not clear what separates the file's cells. Set {option('separator')}.")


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
        if len(spanned) > 1:
            # A quote that is left open would swallow the rows after it.
            try:
                next(csv.reader(spanned, delimiter=separator, skipinitialspace=True, strict=True))
            except csv.Error:
                raise HoldoutError(
                    f'A quotation mark (") on line {number} is not closed where its cell ends. Close it, or remove it.'
                ) from None
        if cells:
            yield number, cells
        number += len(spanned)
        spanned.clear()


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
