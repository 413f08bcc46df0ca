"""The text of a shapefile's table. Its fields have a width in bytes, so a cell may end in half a character."""

import codecs
import re

import pyarrow as pa
import pyarrow.compute as pc

from holdout_core.reading.encodings import Decoded, decode, wrong_encoding

# In this encoding each byte is one character, so GDAL hands over the bytes as they are.
AS_BYTES = "ISO-8859-1"
# Byte 29 of the table names a code page, unless it is blank or stands for that of the author's computer.
_NO_CODE_PAGE = (b"", b"\0", b"\x57")
_UTF8_CHARACTER = re.compile(rb"[\xc2-\xdf][\x80-\xbf]|[\xe0-\xf4][\x80-\xbf]{2}")
_HALF_A_UTF8_CHARACTER = re.compile(rb"(?:[\xc2-\xf4]|[\xe0-\xf4][\x80-\xbf]|[\xf0-\xf4][\x80-\xbf]{2})$", re.M)


def named_encoding(cpg: bytes) -> str | None:
    """What a .cpg file names, if it is a known encoding.

    >>> [named_encoding(cpg) for cpg in (b"ANSI 1252", b"88592", b"65001", b"UTF-8 ", b"", b"System")]
    ['cp1252', 'iso8859-2', 'utf-8', 'utf-8', None, None]
    """
    name = re.sub("^(ansi|oem) *", "", cpg.decode("utf-8-sig", errors="ignore").strip().lower())
    name = re.sub("^8859[-_]?", "iso8859-", name)
    try:
        return codecs.lookup(f"cp{name}" if name.isdigit() else name).name
    except (LookupError, ValueError):
        return None


def names_its_code_page(dbf: bytes) -> bool:
    return dbf[29:30] not in _NO_CODE_PAGE


def decoded_table(table: pa.Table, encoding: str | None) -> tuple[pa.Table, Decoded]:
    """A table that was read as bytes, in its real encoding."""
    decoded = decode(text_bytes(table), None) if encoding is None else Decoded("", encoding)

    def real(cell: str) -> str:
        try:
            return codecs.getincrementaldecoder(decoded.encoding)().decode(cell.encode(AS_BYTES), final=False)
        except (LookupError, ValueError):
            raise wrong_encoding(text_bytes(table), decoded.encoding) from None

    columns = []
    for cells in table.columns:
        if pa.types.is_string(cells.type) and pc.string_is_ascii(cells).combine_chunks().false_count:
            coded = cells.combine_chunks().dictionary_encode()
            cells = pa.array(map(real, coded.dictionary.to_pylist()), pa.string()).take(coded.indices)
        columns.append(cells)
    return pa.table(columns, list(map(real, table.column_names))), decoded


def text_bytes(table: pa.Table) -> bytes:
    """The names and the different cells of a table that was read as bytes, one to a line."""
    texts = list(table.column_names)
    for cells in table.columns:
        if pa.types.is_string(cells.type):
            texts += pc.unique(cells).drop_null().to_pylist()
    text = "\n".join(texts).encode(AS_BYTES)
    whole = _HALF_A_UTF8_CHARACTER.sub(b"", text)
    # The last letter of "café" in a code page looks like half a character, too.
    return whole if _UTF8_CHARACTER.search(whole) else text
