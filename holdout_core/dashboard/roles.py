"""Giving a column a role, and keeping the features consistent with it."""

from collections.abc import Callable, Iterable
from typing import Any

from holdout_core.reading import Table
from holdout_core.settings import Data, changed
from holdout_core.sites.guess import guess_columns
from holdout_core.sites.guess_place import guess_crs
from holdout_core.sites.guess_target import derives
from holdout_core.sites.zones import mixed_zones
from holdout_core.study import Study

ROLES = ("target", "site", "x", "y", "time", "depth")


def with_data(study: Study, **settings: Any) -> Study:
    return changed(study, data=changed(study.data, **settings))


def with_role(study: Study, role: str, column: str | None) -> Study:
    """A column that becomes the target, the ID, the date or a coordinate stops being a feature."""
    data = study.data
    features = [name for name in data.features if role == "depth" or name != column]
    task = None if role == "target" else data.task
    revised = with_data(study, features=features, task=task, **{role: column})
    if role not in ("x", "y"):
        return revised
    others = [name for name in features if name not in (data.x, data.y)]
    return with_features(revised, others, uses_location(study))


def with_answer(study: Study, role: str, column: str | None, table: Table) -> Study:
    """A role as the user chooses it, with the guesses that hang on it made again."""
    revised = with_role(study, role, column)
    data = revised.data
    if role == "target":
        return with_data(revised, features=_features_around_target(data, study.data.target, table))
    placed = table.has(data.x) and table.has(data.y)
    if role in ("x", "y") and placed and not data.crs and not mixed_zones(table, data.x):
        return with_data(revised, crs=table.crs or guess_crs(table, data.x, data.y))
    return revised


def _features_around_target(data: Data, old_target: str | None, table: Table) -> list[str]:
    """The old target is a feature again, unless it is no measurement, or one of the two is named after the other."""
    target = data.target
    if target and not table.has(target):
        return list(data.features)
    if not old_target:
        return [name for name in data.features if not (target and derives(name, target))]
    guess = guess_columns(table, target=target)
    is_measure = old_target in (*guess.features, guess.target)
    is_free = old_target not in (target, data.site, data.x, data.y, data.time)
    gives_it_away = target and derives(target, old_target)
    return [*data.features, old_target] if is_measure and is_free and not gives_it_away else list(data.features)


def uses_location(study: Study) -> bool:
    return study.data.x in study.data.features or study.data.y in study.data.features


def with_features(study: Study, features: list[str], location: bool) -> Study:
    place = [name for name in (study.data.x, study.data.y) if name]
    others = [name for name in features if name not in place]
    return with_data(study, features=others + place if location else others)


def columns_in_use(data: Data) -> list[str]:
    names = [*(getattr(data, role) for role in ROLES), *data.features, *data.breakdown]
    return list(dict.fromkeys(filter(None, names)))


def with_columns(study: Study, new_name: Callable[[str], str | None]) -> Study:
    """The roles, features and breakdowns under new names. Those whose new name is None go."""

    def renamed(names: Iterable[str]) -> list[str]:
        return list(filter(None, map(new_name, names)))

    data = study.data
    roles = {role: new_name(name) for role in ROLES if (name := getattr(data, role))}
    task = data.task if roles.get("target") else None
    study = with_data(study, features=renamed(data.features), breakdown=renamed(data.breakdown), task=task, **roles)
    if averaged := study.model.regional_average:
        study = changed(study, model=changed(study.model, regional_average=renamed(averaged)))
    return study


def within_table(study: Study, table: Table) -> Study:
    """The study in the table's own spelling of names, without the columns that the table lacks."""
    return with_columns(study, lambda name: table.find(name) if table.has(name) else None)
