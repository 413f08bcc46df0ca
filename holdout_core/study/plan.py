"""A study -> its folds, with every default filled in."""

from dataclasses import dataclass
from functools import cached_property

from holdout_core.basics import wording
from holdout_core.basics.errors import HoldoutError, did_you_mean
from holdout_core.basics.kept import kept
from holdout_core.designs.advice import out_of_reach, recommend, suggest_widths
from holdout_core.designs.clusters import Clusters
from holdout_core.designs.design import Design
from holdout_core.designs.evidence import Evidence, evidence_for
from holdout_core.designs.fold import Split
from holdout_core.designs.gap_folds import StepName, gap_splits
from holdout_core.designs.groups import Groups
from holdout_core.designs.matched import Matched
from holdout_core.designs.random import Random
from holdout_core.designs.size_control import size_control
from holdout_core.designs.splits import check_fits, splits_of
from holdout_core.settings import Headline, changed
from holdout_core.sites.checked import Sites
from holdout_core.sites.deployment import Deployment
from holdout_core.sites.features import Features, features_of
from holdout_core.study import Study


@dataclass(frozen=True, eq=False, repr=False)
class Plan:
    """Everything that is settled before a fit. `plan_folds` gives one.

    Attributes
    ----------
    study : Study
        The settings, with every default filled in.
    splits : tuple of Split
        Each design at each of its widths.
    headline : Split
        The one whose score is reported.
    inherited : tuple of str
        The settings that were left out, and came from the latest lock on this data.

    Examples
    --------
    >>> import pandas as pd
    >>> from holdout_core import plan_folds
    >>> plan_folds(pd.DataFrame({"x": [0, 10, 30], "y": 0}), x="x", y="y", crs="km", buffers_km=[0, 2])
    Plan(3 rows, 4 splits, headline 'clusters at 2 km')
    """

    study: Study
    sites: Sites
    deployment: Deployment | None
    splits: tuple[Split, ...]
    inherited: tuple[str, ...] = ()

    def __repr__(self) -> str:
        return f"Plan({len(self.sites):,} rows, {len(self.splits)} splits, headline {self.headline.label!r})"

    @property
    def features(self) -> Features:
        return features_of(self.sites, self.study.data.features)

    @kept(8)
    def planned_features(self, known: Features) -> Features | None:
        """The same features at the planned rows, if the deployment gives them all."""
        return self.deployment.features(known) if self.deployment else None

    @property
    def controlled(self) -> list[Split]:
        """The splits that get a size control."""
        return [split for split in self.splits if self.study.model.size_control and split.buffer_km and split.has_score]

    @cached_property
    def controls(self) -> dict[Split, Split]:
        return {split: size_control(split, self.study.holdout) for split in self.controlled}

    @cached_property
    def gap_splits(self) -> dict[StepName, Split]:
        return gap_splits(self.headline, self.splits, self.study.holdout)

    @cached_property
    def evidence(self) -> Evidence | None:
        if self.deployment is None:
            return None
        return evidence_for(self.sites, self.deployment, self.splits, self.study.holdout)

    @property
    def evidence_splits(self) -> tuple[Split, ...]:
        return self.evidence.splits if self.evidence else ()

    @property
    def out_of_reach(self) -> str:
        """Says so if the evidence folds come nowhere near the deployment's distances. No error is then quoted."""
        return out_of_reach(self.evidence_splits, self.deployment) if self.deployment else ""

    @property
    def deciding(self) -> Split:
        """The folds on which models are compared."""
        return self.evidence.matched if self.evidence else self.headline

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
        """One design at one width, to pass as `cv=` to scikit-learn. With no arguments, the headline.

        Parameters
        ----------
        design : str, optional
            A design's name.
        buffer_km : float, optional
            One of its widths. It can be left out if there is only one.

        Returns
        -------
        Split
        """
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


def default_designs(sites: Sites, deployment: Deployment | None) -> dict[str, Design]:
    places = min(len(sites.places), len(sites.site_names))
    folds = max(2, min(5, places))
    designs: dict[str, Design] = {
        "rows": Random(folds=max(2, min(5, len(sites.rows)))),
        "sites": Groups(folds=folds),
        "clusters": Clusters(folds=folds),
    }
    if deployment is not None and places >= 12:
        designs["matched"] = Matched(folds=10)
    return designs


def make_plan(study: Study, sites: Sites, deployment: Deployment | None) -> Plan:
    features, holdout = tuple(dict.fromkeys(map(sites.table.find, study.data.features))), study.holdout
    designs = study.designs or default_designs(sites, deployment)
    designs = {name: design.filled_in(sites, features) for name, design in designs.items()}
    widths_km = holdout.buffers_km or suggest_widths(sites, features, deployment, designs, holdout)[0]
    if not holdout.buffers_km and holdout.headline:
        widths_km += (holdout.headline.buffer_km,)
    holdout = changed(holdout, buffers_km=widths_km, seed=holdout.seed)

    def fits_per_fold(width_km: float) -> int:
        return 2 if study.model.size_control and width_km else 1

    # First by the settings alone, since making thousands of folds takes a while.
    fewest = {design: design.fewest_folds(sites) * design.times_dealt for design in designs.values()}
    check_fits(
        sum(fewest[design] * fits_per_fold(km) for design in designs.values() for km in design.widths(widths_km))
    )
    splits = [
        split for name, design in designs.items() for split in splits_of(name, design, sites, deployment, holdout)
    ]
    check_fits(sum(len(split.folds) * fits_per_fold(split.buffer_km) for split in splits))

    if holdout.headline is None:
        best = recommend(splits, deployment)[0]
        holdout = changed(holdout, headline=Headline(design=best.design, buffer_km=best.buffer_km))
    data = sites.data.model_copy(update={"features": features})
    model = changed(study.model, regional_average=tuple(map(sites.table.find, study.model.regional_average)))
    plan = Plan(
        changed(study, data=data, holdout=holdout, model=model, designs=designs), sites, deployment, tuple(splits)
    )
    try:
        _ = plan.headline
    except HoldoutError as error:
        raise HoldoutError(f"holdout.headline: {error}") from None
    return plan
