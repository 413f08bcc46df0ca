"""Changing a study's settings, and keeping the rest consistent."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from holdout_core import wording
from holdout_core.sites.checked import Sites
from holdout_core.study import Headline, Study, changed
from holdout_core.study.kinds import (
    Blocks,
    Clusters,
    Design,
    Discs,
    Given,
    Groups,
    LeaveOneOut,
    Matched,
    Polygons,
    Random,
)


def with_settings(study: Study, section: str, **settings: Any) -> Study:
    """Change keys of [data], [holdout] or [model]. None leaves a key out."""
    return _keeping_headline(changed(study, **{section: changed(getattr(study, section), **settings)}))


def with_role(study: Study, role: str, column: str | None) -> Study:
    """A column that becomes the target, the ID or a coordinate stops being a feature."""
    data = study.data
    features = [name for name in data.features if role == "depth" or name != column]
    if role in ("x", "y") and uses_location(study):
        features = [column if name == getattr(data, role) and column else name for name in features]
    task = None if role == "target" else data.task
    return with_settings(study, "data", features=features, task=task, **{role: column})


def uses_location(study: Study) -> bool:
    return study.data.x in study.data.features or study.data.y in study.data.features


def with_features(study: Study, features: list[str], location: bool) -> Study:
    place = [study.data.x, study.data.y]
    return with_settings(study, "data", features=[name for name in features if name not in place] + place * location)


def with_design(study: Study, name: str, design: Design | None) -> Study:
    """Add, replace or, given None, remove a design."""
    designs = {key: each for key, each in (study.designs | {name: design}).items() if each}
    return _keeping_headline(changed(study, designs=designs))


def with_design_settings(study: Study, name: str, **settings: Any) -> Study:
    return with_design(study, name, changed(study.designs[name], **settings))


def _keeping_headline(study: Study) -> Study:
    """A headline whose design or width has gone gives way to the recommendation."""
    headline = study.holdout.headline
    if headline is None or not study.designs:
        return study
    design = study.designs.get(headline.design)
    if design and not is_empty(design):
        widths_km = design.widths(study.holdout.buffers_km or (headline.buffer_km,))
        if headline.buffer_km in widths_km:
            return study
    return changed(study, holdout=changed(study.holdout, headline=None))


def is_empty(design: Design) -> bool:
    return isinstance(design, Discs | Polygons) and design.regions == ()


def drawn_so_far(study: Study) -> Study:
    """The study without the designs that have no regions yet."""
    return changed(study, designs={name: design for name, design in study.designs.items() if not is_empty(design)})


def first_designs() -> dict[str, Design]:
    return {"rows": Random(), "regions": Discs(regions=())}


def three_partitions(study: Study) -> Study:
    """Simple, whole-site and spatial 80 / 20 splits, with 500 trees and no coordinates among the features."""
    designs = {
        "simple": Random(test_share=0.2, repeats=5),
        "whole sites": Groups(test_share=0.2, repeats=5),
        "spatial": Clusters(folds="elbow", test_share=0.2),
    }
    holdout = changed(study.holdout, buffers_km=[0], headline=Headline(design="spatial"))
    study = changed(study, designs=designs, holdout=holdout, model=changed(study.model, trees=500))
    return with_features(study, list(study.data.features), location=False)


def group_columns(sites: Sites) -> list[str]:
    """The columns that could name groups or folds, likeliest first."""
    data, table = sites.data, sites.table
    names = [name for name in table.names if name not in (data.x, data.y, data.target, data.site)]
    hints = ("lab", "campaign", "district", "fold", "split")
    return sorted(names, key=lambda name: (not any(hint in name.lower() for hint in hints), name in data.features))


def district_columns(sites: Sites) -> list[str]:
    """The columns with few enough distinct values to be averaged by."""
    most = max(2, len(sites.rows) // 5)
    return [
        name for name in group_columns(sites)[:100] if 2 <= sites.table.ids(name)[:20_000].nunique() <= min(most, 500)
    ]


def _column(sites: Sites, *hints: str) -> str:
    names = group_columns(sites) or [sites.data.x]
    return next((name for name in names if any(hint in name.lower() for hint in hints)), names[0])


def _by_column(sites: Sites) -> Design:
    column = _column(sites, "lab", "campaign", "district")
    return Groups(column=column, folds=max(2, min(5, sites.table.ids(column).nunique())), buffers_km=(0,))


@dataclass(frozen=True)
class Offer:
    name: str
    make: Callable[[Sites], Design]


# The designs, by the question that each answers.
OFFERS = {
    "A new district (circles)": Offer("regions", lambda _: Discs(regions=())),
    "A new district (any shape)": Offer("areas", lambda _: Polygons(regions=())),
    "New sites among the old (whole sites)": Offer("sites", lambda _: Groups()),
    "An area outside the coverage (clusters)": Offer("clusters", lambda _: Clusters()),
    "Another lab or campaign (groups)": Offer("groups", _by_column),
    "Gaps across the whole map (blocks)": Offer(
        "blocks", lambda sites: Blocks(size_km=wording.round_number(max(sites.extent_km, 0.01) / 10))
    ),
    "One new site at a time (leave one out)": Offer(
        "leave one out", lambda sites: LeaveOneOut(count=50 if len(sites.site_names) > 50 else None)
    ),
    "Just like my deployment (matched)": Offer("matched", lambda _: Matched()),
    "Are my own folds sound? (given)": Offer("given", lambda sites: Given(column=_column(sites, "fold", "split"))),
    "What people do today (random rows)": Offer("rows", lambda _: Random()),
}


def free_name(wanted: str, taken: Any) -> str:
    names = (wanted if number == 1 else f"{wanted} {number}" for number in range(1, len(taken) + 2))
    return next(name for name in names if name not in taken)


def with_widths(study: Study, name: str, typed: str) -> Study:
    """Widths as typed, for a design: its own if it has them or scatters sites, and otherwise the study's."""
    # Between semicolons, a comma is a decimal mark.
    words = (typed.replace(",", ".") if ";" in typed else typed).lower().replace("km", " ")
    widths_km = re.findall(r"[^\s,;]+", words) or None
    design = study.designs[name]
    if design.buffers_km or design.scatters_sites:
        return with_design_settings(study, name, buffers_km=widths_km)
    return with_settings(study, "holdout", buffers_km=widths_km)
