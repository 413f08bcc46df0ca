"""The roles that a user names for `holdout init`, with the rest guessed around them."""

from collections.abc import Mapping, Sequence

from holdout_core.reading import Table
from holdout_core.settings import Data, changed
from holdout_core.sites.ground import Ground
from holdout_core.sites.guess import guess_columns


def with_given_roles(
    guessed: Data, table: Table, roles: Mapping[str, str | None], features: Sequence[str], crs: str | None
) -> Data:
    """`roles` gives a column, or None, for keys such as "x" and "target". No guess takes a column that is given."""
    given = {role: table.find(name) for role, name in roles.items() if name}
    features = [table.find(name) for name in features]
    guess = guess_columns(table, given.get("site"), given.get("target"))

    columns = {role: getattr(guess, role) for role in roles}
    for role, name in columns.items():
        if name in given.values() or (role == "target" and name in features):
            columns[role] = None
    columns |= given
    if not features:
        features = [name for name in guess.features if name == columns["depth"] or name not in columns.values()]

    if crs:
        Ground(crs)  # which refuses one that is not known
    elif (columns["x"], columns["y"]) == (guess.x, guess.y):
        crs = guess.crs
    return changed(guessed, **columns, features=tuple(features), crs=crs)
