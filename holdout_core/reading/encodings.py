"""Bytes -> text. What is not Unicode can be read in several ways, so its words are shown in each."""

import codecs
import re
from contextlib import suppress
from dataclasses import dataclass, replace

import charset_normalizer

from holdout_core.basics.errors import HoldoutError
from holdout_core.basics.finding import Finding
from holdout_core.reading.cells import Records
from holdout_core.reading.refusals import option

# In order of preference. Left to choose freely, the detector takes a table with one accent for Chinese.
_DETECTED = {"utf_8": "UTF-8", "utf_16": "UTF-16", "utf_32": "UTF-32", "cp1252": "Windows-1252"}
CODE_PAGES = {
    "cp1252": "Western European",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp1257": "Baltic",
    "cp874": "Thai",
    "cp932": "Japanese",
    "gbk": "Simplified Chinese",
    "cp950": "Traditional Chinese",
    "cp949": "Korean",
    "mac_roman": "Western, from a Mac",
    "cp850": "Western, from DOS",
}
_NOT_ASCII = re.compile(rb"[\x80-\xff]")
# In East Asian code pages, any byte from 0x40 on can be the second half of a character.
_WORD = re.compile(rb"[\x40-\xff]+")
_SAMPLE_BYTES = 100_000
_WORDS_TRIED, _WORDS_SHOWN, _LETTERS_SHOWN = 200, 3, 20


@dataclass(frozen=True)
class Decoded:
    """`how` and `findings` show the reading of a text that is not Unicode."""

    text: str
    encoding: str
    how: tuple[str, ...] = ()
    findings: tuple[Finding, ...] = ()

    def noted_on(self, records: Records) -> Records:
        return replace(records, how=(*records.how, *self.how), findings=(*records.findings, *self.findings))


def decode(data: bytes, encoding: str | None) -> Decoded:
    if encoding is None:
        return _detected(data)
    try:
        text, name = data.decode(encoding).removeprefix("\ufeff"), codecs.lookup(encoding).name
    except (LookupError, ValueError):
        raise wrong_encoding(data, encoding) from None
    words = None if name.startswith("utf") else _readings(data, name).get(name)
    return Decoded(text, name, (f"In the encoding {name}, it has words such as {_shown(words)}.",) if words else ())


def wrong_encoding(data: bytes, encoding: str) -> HoldoutError:
    return HoldoutError(
        f'The file cannot be read in the encoding "{encoding}". Set {option("encoding")} to another, '
        f"such as {_offers(readings_of(data)) or 'utf-8'}."
    )


def readings_of(data: bytes) -> dict[str, tuple[str, ...]]:
    """The same few words in each code page that can read them. Unicode has one reading, and gives none.

    >>> readings_of("Омск,1".encode("cp1251"))["cp1251"], readings_of("Омск,1".encode())
    (('Омск',), {})
    """
    match = _best_match(data)
    return {} if match and match.encoding.startswith("utf") else _readings(data)


def _best_match(data: bytes) -> charset_normalizer.CharsetMatch | None:
    # A table of numbers and symbols looks like noise by the standards of prose, hence the threshold.
    matches = charset_normalizer.from_bytes(
        data, cp_isolation=list(_DETECTED), threshold=10, preemptive_behaviour=False
    )
    return min(matches, key=lambda match: list(_DETECTED).index(match.encoding), default=None)


def _detected(data: bytes) -> Decoded:
    match = _best_match(data)
    if match is None:
        offers = _offers(_readings(data))
        raise HoldoutError(
            f"The file is not text in a usual encoding. Save it as UTF-8, or set {option('encoding')}"
            + (f" to the one that spells its words rightly: {offers}." if offers else ".")
        )
    name = _DETECTED[match.encoding]
    readings = {} if match.encoding.startswith("utf") else _readings(data)
    words = readings.pop(match.encoding, None)
    if not words:
        return Decoded(str(match), name)
    message = f"The file does not name its encoding. Read as {name}, it has words such as {_shown(words)}."
    remedy = f"If they are garbled, set {option('encoding')} to the one that spells them rightly: {_offers(readings)}."
    return Decoded(str(match), name, (message,), (Finding("encoding", "note", message, remedy),))


def _readings(data: bytes, *first: str) -> dict[str, tuple[str, ...]]:
    """A code page that spells the words as an earlier one does is left out."""
    words = _words(data)
    spellings = {}
    for encoding in (*first, *CODE_PAGES):
        with suppress(UnicodeError):
            spellings[encoding] = [word.decode(encoding)[:_LETTERS_SHOWN] for word in words]
    # The words that the code pages most disagree on are the ones that tell them apart.
    telling = sorted(range(len(words)), key=lambda i: -len({spelt[i] for spelt in spellings.values()}))
    readings: dict[str, tuple[str, ...]] = {}
    for encoding, spelt in spellings.items():
        shown = tuple(spelt[i] for i in telling[:_WORDS_SHOWN])
        if shown and shown not in readings.values():
            readings[encoding] = shown
    return readings


def _words(data: bytes) -> list[bytes]:
    """Some different words that are not plain ASCII, from the line of the first one on."""
    first = _NOT_ASCII.search(data)
    if not first:
        return []
    start = max(data.rfind(b"\n", 0, first.start()) + 1, first.start() - _SAMPLE_BYTES // 2)
    words = _WORD.findall(data, start, start + _SAMPLE_BYTES)
    if start + _SAMPLE_BYTES < len(data) and len(words) > 1 and _NOT_ASCII.search(b"".join(words[:-1])):
        words.pop()  # It may be cut short.
    return list(dict.fromkeys(word for word in words if not word.isascii()))[:_WORDS_TRIED]


def _shown(words: tuple[str, ...]) -> str:
    return ", ".join(f'"{word}"' for word in words)


def _offers(readings: dict[str, tuple[str, ...]]) -> str:
    return ", ".join(f'{encoding} ("{words[0]}")' for encoding, words in readings.items())
