"""Files that are not read: too large, damaged, or without the sheet that was asked for."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

from holdout_core.basics import limits
from holdout_core.basics.errors import HoldoutError, did_you_mean

# Room for titles and footnotes, while it is not yet known which lines are data.
NOTE_LINES = 1_000


def check_bytes(size: int, what: str = "The file is") -> None:
    if size > limits.MAX_FILE_BYTES:
        raise HoldoutError(
            f"{what} {size / 2**20:,.1f} MB, and the limit is {limits.MAX_FILE_BYTES / 2**20:,.0f} MB. "
            "Leave out the columns that the study does not use, or take a sample of the sites."
        )


def check_shape(rows: int, columns: int, spare_rows: int = 0) -> None:
    if rows > limits.MAX_ROWS + spare_rows:
        raise HoldoutError(
            f"The table has {'about ' if spare_rows else ''}{rows:,} rows, and the limit is "
            f"{limits.MAX_ROWS:,}. Take a sample of the sites, or split the table by area."
        )
    if columns > limits.MAX_COLUMNS:
        raise HoldoutError(
            f"The table has {columns:,} columns, and the limit is {limits.MAX_COLUMNS:,}. "
            "Leave out the columns that the study does not use."
        )
    # Sparse and packed formats can describe more cells than a CSV file within the limit could hold.
    check_bytes(rows * columns, f"With {rows:,} rows of {columns:,} cells, the table unpacks to at least")


def open_zip(data: bytes) -> ZipFile:
    """An archive whose unpacked size is within the limit."""
    archive = ZipFile(BytesIO(data))
    check_bytes(sum(member.file_size for member in archive.infolist()), "The file unpacks to")
    # Python unpacks the other methods without a bound on the output.
    if any(member.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for member in archive.infolist()):
        raise HoldoutError("The zip file uses an unusual compression. Zip it again with the usual settings.")
    return archive


def unpack(archive: ZipFile, name: str) -> bytes:
    """One member, never more of it than the size that the archive declared."""
    with archive.open(name) as member:
        return member.read(archive.getinfo(name).file_size + 1)


@contextmanager
def readable(what: str) -> Iterator[None]:
    """Turn whatever a format's library raises on a broken file into the product's own error."""
    try:
        yield
    except (HoldoutError, ImportError):
        raise
    except BaseException as error:
        # A panic in a Rust library is no `Exception`, and its class cannot be imported.
        if not isinstance(error, Exception) and type(error).__name__ != "PanicException":
            raise
        raise HoldoutError(
            f"The file cannot be read as {what}: it may be damaged, cut short or locked with a password. "
            "Save it again, or save it as CSV."
        ) from error


def candidates(names: Sequence[str], wanted: str | None, noun: str) -> Sequence[str]:
    """The sheet or layer that was asked for, or else all of them."""
    if not names:
        raise HoldoutError(f"The file has no {noun} to read. Check that it is the right file.")
    if wanted is None:
        return names
    if wanted in names:
        return [wanted]
    if alike := [name for name in names if name.strip().casefold() == wanted.strip().casefold()]:
        return alike[:1]
    raise HoldoutError(f'The file has no {noun} "{wanted}". {did_you_mean(wanted, names)}')


def option(name: str) -> str:
    """Where an option is set, in words that suit both a study file and the dashboard."""
    return f'the reading option "{name}"'


def quoted(text: str) -> str:
    """A cell, short enough for a message."""
    text = " ".join(text.split())
    return f'"{text if len(text) <= 50 else text[:49] + "…"}"'
