"""GSLIB's text format, also called Geo-EAS: a title, the number of columns, a name to a line, then the rows."""

import re

from holdout_core.basics import limits

_TOP = re.compile(rb"[^\n]*\n[ \t]*([0-9]{1,4})(?:[ \t][^\n]*)?\n")
_NUMBER = re.compile(rb"[-+]?[0-9]*[.,]?[0-9]+\.?(?:e[-+]?[0-9]+)?|nan?", re.I)


def as_spaced_table(data: bytes) -> tuple[bytes, int] | None:
    r"""The file as a table with spaces between its cells, and the line of its header. None if it is not GSLIB.

    Every row stays on its line.

    >>> as_spaced_table(b"Grades\n2\nX\nAu ppm\n1 2\n")
    (b'\n\n\n"X" "Au ppm"\n1 2\n', 4)
    """
    top = _TOP.match(data)
    if not top or not 2 <= int(top[1]) <= limits.MAX_COLUMNS:
        return None
    width = int(top[1])
    *names, rows = data[top.end() :].split(b"\n", width)
    first_row = rows.lstrip().partition(b"\n")[0].split()
    if len(names) != width or len(first_row) != width or not all(map(_NUMBER.fullmatch, first_row)):
        return None
    if any(all(map(_NUMBER.fullmatch, name.split())) for name in names) or _is_row(names[-1], width):
        return None
    header = b" ".join(b'"%s"' % b" ".join(name.replace(b'"', b"").split()) for name in names)
    return b"\n" * (width + 1) + header + b"\n" + rows.replace(b"\t", b" "), width + 2


def _is_row(line: bytes, width: int) -> bool:
    cells = line.split()
    return len(cells) == width and sum(bool(_NUMBER.fullmatch(cell)) for cell in cells) > 1
