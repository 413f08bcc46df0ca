"""The product's own error."""

import difflib
from collections.abc import Iterable


class HoldoutError(ValueError):
    """Bad input. The message gives the cause, then the remedy, as plain text."""


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """A sentence that offers the choice nearest to a misspelt word, or lists the first few.

    >>> did_you_mean("eastng", ["easting", "northing"])
    'Did you mean "easting"?'
    """
    by_case = {choice.casefold(): choice for choice in choices}
    if nearest := difflib.get_close_matches(word.casefold(), by_case, n=1):
        return f'Did you mean "{by_case[nearest[0]]}"?'
    names = [f'"{choice}"' for choice in by_case.values()]
    return f"Choose from {', '.join(names[:12])}{' and others' if len(names) > 12 else ''}."
