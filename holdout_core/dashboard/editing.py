"""Changing a study's settings, and keeping the rest consistent."""

from collections.abc import Sequence
from typing import Any

from holdout_core.dashboard.roles import with_features
from holdout_core.dashboard.typed import widths_in
from holdout_core.designs.clusters import Clusters
from holdout_core.designs.design import Design
from holdout_core.designs.discs import Discs
from holdout_core.designs.groups import Groups, group_columns
from holdout_core.designs.polygons import Polygons
from holdout_core.designs.random import Random
from holdout_core.settings import Headline, changed
from holdout_core.sites.checked import Sites
from holdout_core.study import Study


def with_settings(study: Study, section: str, **settings: Any) -> Study:
    """Change keys of [data], [holdout] or [model]. None leaves a key out."""
    return _keeping_headline(changed(study, **{section: changed(getattr(study, section), **settings)}))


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


def design_to_show(study: Study) -> str:
    """The headline's; or else one that holds out whole sites, with folds to show and a region if there is one."""
    if study.holdout.headline and study.holdout.headline.design in study.designs:
        return study.holdout.headline.design

    def rank(name: str) -> tuple[bool, ...]:
        design = study.designs[name]
        return not design.guarded, is_empty(design), design.scatters_sites

    return min(study.designs, key=rank)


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


def district_columns(sites: Sites) -> list[str]:
    """The columns with few enough distinct values to be averaged by."""
    most = min(500, max(2, len(sites.rows) // 5))
    return [name for name in group_columns(sites)[:100] if 2 <= sites.table.ids(name)[:20_000].nunique() <= most]


def free_name(wanted: str, taken: Any) -> str:
    names = (wanted if number == 1 else f"{wanted} {number}" for number in range(1, len(taken) + 2))
    return next(name for name in names if name not in taken)


def with_widths(study: Study, name: str, typed: str) -> Study:
    return with_widths_km(study, name, widths_in(typed) or None)


def with_widths_km(study: Study, name: str, widths_km: Sequence[float | str] | None) -> Study:
    """Widths for a design: its own if it has them or scatters sites, and otherwise the study's."""
    design = study.designs[name]
    if design.buffers_km or design.scatters_sites:
        return with_design_settings(study, name, buffers_km=widths_km)
    return with_settings(study, "holdout", buffers_km=widths_km)
