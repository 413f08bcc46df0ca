"""Text in columns that are lined up with spaces. A name may hold a space, and a cell may be blank."""

import re
from collections import Counter

from holdout_core.reading.refusals import NOTE_LINES

_NUMBER = re.compile(r"[-+]?[0-9]*[.,]?[0-9]+")


def with_plain_spaces(data: bytes) -> bytes:
    """No space ends a line, and a no-break space, as pasted from a web page, is a space unless it groups digits."""
    data = re.sub(rb"\xc2\xa0(?:(?<![0-9]\xc2\xa0)|(?![0-9]))", b" ", data)
    return re.sub(rb" (?<!  ) *+\n", b"\n", data)


def with_tabs(data: bytes) -> bytes | None:
    r"""The text with a tab for each gap that runs down the whole table.

    None where splitting at every space does as well, or where the gaps do not give the usual row's number of cells.

    >>> with_tabs(b"site      x  y\nOld Mill  1  2\nBog       3  4\nFen       5  6\n").split(b"\n")[1]
    b'Old Mill\t 1\t 2'
    """
    if b'"' in data or b"\t" in data:
        return None
    lines = data.decode().split("\n")
    first = next((number for number, line in enumerate(lines[:NOTE_LINES]) if _is_row(line)), None)
    if first is None:
        return None
    # The header is the last line with a letter above the first row. A rule may come between them.
    header = next((number for number in reversed(range(first)) if re.search(r"[^\W\d_]", lines[number])), first)
    table = [line for line in lines[header:] if line]
    widths = Counter(len(line.split()) for line in table)
    if len(widths) == 1:
        return None
    for least in (2, 1):
        cuts = _gaps(table, least)
        if len(cuts) + 1 == widths.most_common(1)[0][0]:
            spans = list(zip([0, *(cut + 1 for cut in cuts)], [*cuts, None], strict=True))
            rows = ["\t".join(line[start:end] for start, end in spans) for line in lines[header:-1]]
            return "\n".join([*lines[:header], *rows, ""]).encode()
    return None


def _is_row(line: str) -> bool:
    return sum(bool(_NUMBER.fullmatch(cell)) for cell in line.split()) >= 2


def _gaps(lines: list[str], least: int) -> list[int]:
    """Where each run of at least so many places starts that is blank on every line."""
    filled = bytearray(b" " * max(map(len, lines)))
    for shape in {re.sub("[^ ]", "x", line) for line in lines}:
        for word in re.finditer("x+", shape):
            filled[word.start() : word.end()] = word[0].encode()
    return [gap.start() for gap in re.finditer(rb"(?<=x) +(?=x)", filled) if len(gap[0]) >= least]
