"""One spelling for labels that differ only in letter case."""

from collections.abc import Iterable

import pyarrow as pa
import pyarrow.compute as pc


def commonest_spellings(labels: pa.Array) -> dict[str, str]:
    """Each rarer spelling, and the commonest one of that label. A tie goes to lower case.

    >>> commonest_spellings(pa.array(["URBAN", "urban", "Rural", "Rural", "rural", "coast"]))
    {'rural': 'Rural', 'URBAN': 'urban'}
    """
    distinct, counts = pc.value_counts(labels.drop_null()).flatten()
    keys = pc.utf8_lower(distinct)
    if len(pc.unique(keys)) == len(keys):
        return {}
    commonest: dict[str, str] = {}
    spellings = zip(counts.to_pylist(), distinct.to_pylist(), keys.to_pylist(), strict=True)
    chosen = {label: commonest.setdefault(key, label) for _, label, key in sorted(spellings, reverse=True)}
    return {label: usual for label, usual in chosen.items() if label != usual}


def known_spellings(labels: pa.Array, known: Iterable[str]) -> dict[str, str]:
    """Each label that differs from just one known label, and only in letter case or leading zeros.

    >>> known_spellings(pa.array(["URBAN", "7", "1"]), ["urban", "07", "01", "001"])
    {'URBAN': 'urban', '7': '07'}
    """
    alike: dict[str, list[str]] = {}
    for label in known:
        alike.setdefault(_loosely(label), []).append(label)
    matches = {label: alike.get(_loosely(label), []) for label in pc.unique(labels).drop_null().to_pylist()}
    return {label: found[0] for label, found in matches.items() if len(found) == 1}


def respelt(labels: pa.Array, spellings: dict[str, str]) -> pa.Array:
    if not spellings:
        return labels
    which = pc.index_in(labels, pa.array(spellings.keys(), labels.type))
    return pc.coalesce(pa.array(spellings.values(), labels.type).take(which), labels)


def _loosely(label: str) -> str:
    return label.lstrip("0") if label.isdigit() else label.lower()
