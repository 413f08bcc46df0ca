"""A study -> its folds, with every default filled in."""

from dataclasses import dataclass

from holdout_core import wording
from holdout_core.designs import polygons
from holdout_core.designs.advice import recommend, suggest_widths
from holdout_core.designs.fold import Split
from holdout_core.designs.splits import check_fits, held_out, splits_of
from holdout_core.errors import HoldoutError, did_you_mean
from holdout_core.sites.checked import Sites
from holdout_core.sites.deployment import Use
from holdout_core.study import Headline, Study, changed
from holdout_core.study.kinds import Clusters, Design, Groups, Matched, Polygons, Random


@dataclass(frozen=True, eq=False)
class Plan:
    """Everything that is settled before a fit."""

    study: Study
    sites: Sites
    use: Use | None
    splits: tuple[Split, ...]
    inherited: tuple[str, ...] = ()  # the settings that were left out, and came from the latest lock

    @property
    def headline(self) -> Split:
        assert self.study.holdout.headline
        return self.cv(self.study.holdout.headline.design, self.study.holdout.headline.buffer_km)

    @property
    def random(self) -> Split | None:
        """The random design that the others are set beside: one that tests every row, if there is one."""
        found = [split for split in self.splits if isinstance(split.kind, Random) and split.has_score]
        return min(found, key=lambda split: len(split.folds) == split.kind.repeats, default=None)

    def widths_of(self, design: str) -> list[Split]:
        return [split for split in self.splits if split.design == design]

    def cv(self, design: str | None = None, buffer_km: float | None = None) -> Split:
        """One design at one width, to pass as `cv=` to scikit-learn. With no arguments, the headline."""
        if design is None:
            design = self.headline.design
            buffer_km = self.headline.buffer_km if buffer_km is None else buffer_km
        splits = self.widths_of(design)
        if not splits:
            raise HoldoutError(f'There is no design "{design}". {did_you_mean(design, self.study.designs)}')
        for split in splits:
            if split.buffer_km == buffer_km or (buffer_km is None and len(splits) == 1):
                return split
        widths = wording.listed((f"{split.buffer_km:g}" for split in splits), most=12)
        raise HoldoutError(
            f'"{design}" has buffers_km of {widths}, and buffer_km = {buffer_km} is not among them. Choose '
            "one of those, or add it."
        )


def default_designs(sites: Sites, use: Use | None) -> dict[str, Design]:
    places = min(len(sites.places), len(sites.site_names))
    folds = max(2, min(5, places))
    designs: dict[str, Design] = {
        "rows": Random(folds=max(2, min(5, len(sites.rows)))),
        "sites": Groups(folds=folds),
        "clusters": Clusters(folds=folds),
    }
    if use is not None and places >= 12:
        designs["matched"] = Matched(folds=10)
    return designs


def make_plan(study: Study, sites: Sites, use: Use | None) -> Plan:
    study = changed(study, data=sites.data).with_cluster_features()
    holdout = study.holdout
    designs = {
        name: polygons.inline(design, sites) if isinstance(design, Polygons) else design
        for name, design in (study.designs or default_designs(sites, use)).items()
    }
    widths_km = holdout.buffers_km or suggest_widths(sites, use)[0]
    if not holdout.buffers_km and holdout.headline:
        widths_km = tuple(sorted({*widths_km, holdout.headline.buffer_km}))
    fits_per_fold = {name: len(design.widths(widths_km)) for name, design in designs.items()}
    if study.model.size_control:
        fits_per_fold = {name: n + sum(map(bool, designs[name].widths(widths_km))) for name, n in fits_per_fold.items()}
    # First by the settings alone, since making thousands of folds takes a while.
    folds = {name: design.fewest_folds(len(sites.site_names)) * design.times_dealt for name, design in designs.items()}
    check_fits(sum(folds[name] * fits_per_fold[name] for name in designs))
    folds = {name: len(held_out(name, design, sites, use, holdout.seed)) for name, design in designs.items()}
    check_fits(sum(folds[name] * fits_per_fold[name] for name in designs))
    splits = tuple(
        split
        for name, design in designs.items()
        for split in splits_of(name, design, sites, use, design.widths(widths_km), holdout.seed, holdout.test_from)
    )
    headline = holdout.headline
    if headline is None:
        best = recommend(splits, use)[0]
        headline = Headline(design=best.design, buffer_km=best.buffer_km)
    averaged = tuple(map(sites.table.find, study.model.regional_average))
    filled = changed(
        study,
        holdout=changed(holdout, buffers_km=widths_km, headline=headline, seed=holdout.seed),
        model=changed(study.model, regional_average=averaged),
        designs=designs,
    )
    plan = Plan(filled, sites, use, splits)
    try:
        _ = plan.headline
    except HoldoutError as error:
        raise HoldoutError(f"holdout.headline: {error}") from None
    return plan
