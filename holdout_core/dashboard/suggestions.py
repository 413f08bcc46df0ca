"""What Design suggests: the designs that would resemble the deployment better, and the widths. No score is seen."""

from contextlib import suppress
from dataclasses import dataclass

from holdout_core.basics import wording
from holdout_core.basics.errors import HoldoutError
from holdout_core.basics.kept import kept
from holdout_core.dashboard.editing import drawn_so_far, free_name, with_design, with_settings, with_widths_km
from holdout_core.designs.advice import (
    ALIKE,
    THIN_SHARE,
    match_of,
    recommend,
    suggest_widths,
    trains_on_little,
    typical_km,
)
from holdout_core.designs.blocks import Blocks
from holdout_core.designs.clusters import Clusters
from holdout_core.designs.design import Design
from holdout_core.designs.fold import Split
from holdout_core.designs.groups import Groups
from holdout_core.designs.matched import Matched
from holdout_core.designs.splits import splits_of
from holdout_core.settings import Headline
from holdout_core.sites.checked import Sites
from holdout_core.sites.deployment import Deployment
from holdout_core.study import Study
from holdout_core.study.plan import Plan, make_plan

# A design is clearly better if it cuts the mismatch by this share of it, and of deployment's typical distance.
_CLEAR_GAIN = 0.2
_MOST_SUGGESTIONS = 3


@dataclass(frozen=True)
class Suggestion:
    name: str
    design: Design
    buffer_km: float
    evidence: str

    @property
    def title(self) -> str:
        return {"sites": "whole sites", "matched": "matched folds"}.get(self.name, self.name)


def _candidates(sites: Sites, deployment: Deployment) -> dict[str, Design]:
    """The simplest first, as it wins a tie."""
    # A place in a block is typically about a quarter of the block's side from its edge.
    side_km = min(max(4 * typical_km(deployment.distances_km), sites.round_km(0.02)), sites.round_km(0.3))
    blocks = Blocks(size_km=wording.round_number(side_km))
    return {"sites": Groups(), "blocks": blocks, "clusters": Clusters(), "matched": Matched()}


def _is_sound(split: Split) -> bool:
    return split.has_score and split.kind.guarded and split.kept_share >= THIN_SHARE


def _beats(split: Split, other: Split, deployment: Deployment) -> bool:
    own_km, other_km = match_of(split, deployment).w_km, match_of(other, deployment).w_km
    return other_km - own_km > _CLEAR_GAIN * max(other_km, typical_km(deployment.distances_km))


def _simplest_of_the_best(splits: list[Split], deployment: Deployment) -> Split:
    """The first that no other clearly beats, so that once it is added no other is offered."""
    return next(split for split in splits if not any(_beats(other, split, deployment) for other in splits))


@kept(1)
def better_designs(plan: Plan) -> list[Suggestion]:
    """Designs that the study lacks and that are clearly more like its deployment than its own, the best first."""
    deployment = plan.deployment
    if deployment is None:
        return []
    pool: list[Split] = []
    for name, design in _candidates(plan.sites, deployment).items():
        # One that these sites cannot have, such as more folds than places, is not offered.
        with suppress(HoldoutError):
            splits = splits_of(name, design, plan.sites, deployment, plan.study.holdout)
            if sound := list(filter(_is_sound, splits)):
                pool.append(recommend(sound, deployment)[0])
    own = list(filter(_is_sound, plan.splits))
    if not all(map(trains_on_little, own + pool)):
        pool = [split for split in pool if not trains_on_little(split)]
    if own:
        own_best = recommend(own, deployment)[0]
        pool = [split for split in pool if _beats(split, own_best, deployment)]

    found: list[Suggestion] = []
    while pool and len(found) < _MOST_SUGGESTIONS:
        best = _simplest_of_the_best(pool, deployment)
        match = match_of(best, deployment)
        if found and not 1 / ALIKE <= match.ratio <= ALIKE:
            break
        evidence = (
            f"Its test sites are typically {wording.distance(match.typical_km)} from training, and deployment is "
            f"{wording.distance(typical_km(deployment.distances_km))} from the nearest site."
        )
        found.append(Suggestion(best.design, best.kind, best.buffer_km, evidence))
        pool.remove(best)
    return found


def with_headline(study: Study, plan: Plan, design: str, buffer_km: float) -> Study:
    """The widths on show are written out with it, since suggested ones could move from under it."""
    headline = Headline(design=design, buffer_km=buffer_km)
    return with_settings(study, "holdout", buffers_km=plan.study.holdout.buffers_km, headline=headline)


def with_suggestion(study: Study, plan: Plan, suggestion: Suggestion) -> Study:
    """Add a suggested design, as the headline. Where it would be recommended anyway, the headline is left open."""
    name = free_name(suggestion.name, study.designs)
    study = with_design(study, name, suggestion.design)
    if not plan.inherited:
        headline = make_plan(drawn_so_far(study), plan.sites, plan.deployment).headline
        if (headline.design, headline.buffer_km) == (name, suggestion.buffer_km):
            return study
    return with_headline(study, plan, name, suggestion.buffer_km)


def suggested_widths(
    study: Study, name: str, sites: Sites, deployment: Deployment | None
) -> tuple[tuple[float, ...], str]:
    """The widths for a design, and why. One that has widths of its own is judged alone."""
    designs = study.designs
    if designs[name].scatters_sites:
        return (0.0,), "A buffer round scattered sites removes most of the training rows."
    if designs[name].buffers_km:
        designs = {name: designs[name].model_copy(update={"buffers_km": None})}
    features = study.data.features
    designs = {key: design.filled_in(sites, features) for key, design in designs.items()}
    return suggest_widths(sites, features, deployment, designs, study.holdout)


def with_suggested_widths(study: Study, name: str, widths_km: tuple[float, ...], locked_before: bool) -> Study:
    """Widths that are left open follow the suggestion, but after a lock they would come from that lock."""
    has_its_own = bool(study.designs[name].buffers_km)
    study = with_widths_km(study, name, widths_km)
    return study if locked_before or has_its_own else with_widths_km(study, name, None)
