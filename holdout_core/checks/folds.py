"""Every finding that the folds can raise, before any fit."""

from collections.abc import Iterator

import numpy as np

from holdout_core.basics.wording import count, distance, listed
from holdout_core.checks.check import Flaw, check
from holdout_core.designs.advice import ALIKE, THIN_SHARE, match_of, recommend, typical_km
from holdout_core.designs.buffer import before_and_from
from holdout_core.designs.given import Given
from holdout_core.designs.matched import Matched
from holdout_core.designs.random import Random
from holdout_core.designs.splits import splits_of
from holdout_core.scoring.ranges import FEWEST_UNITS
from holdout_core.sites.features import features_of
from holdout_core.study.plan import Plan

_THINNEST_HEADLINE = 0.1


@check("random-headline", "hold", "The headline is harder than random rows", "plan")
def random_headline(plan: Plan) -> Iterator[Flaw]:
    headline, holdout = plan.headline, plan.study.holdout
    remedy = "Take the headline from held-out regions, or state a deployment that lies among the sites."
    if isinstance(headline.kind, Random):
        message = "The headline comes from random rows, whose neighbours sit in the training set."
        yield Flaw(message, "Take the headline from whole sites or regions.")
        return
    if not headline.feasible:
        return
    dealt = Random(folds=min(5, len(plan.sites.rows)))
    random = plan.random or splits_of("", dealt, plan.sites, None, holdout)[0]
    if not random.feasible:
        return
    own_km, random_km = typical_km(headline.site_distances_km), typical_km(random.site_distances_km)
    deployed_as_close = plan.deployment is not None and match_of(headline, plan.deployment).ratio >= 1 / ALIKE
    # The margin allows for two random deals of the same rows differing.
    if own_km <= 1.2 * random_km and not deployed_as_close:
        message = (
            f"The headline is no harder than random rows: its test sites are typically {distance(own_km)} from "
            f"training, and theirs {distance(random_km)}."
        )
        yield Flaw(message, remedy)


@check("shared-site", "hold", "No site both trains and tests in the headline", "plan")
def shared_site(plan: Plan) -> Iterator[Flaw]:
    if not isinstance(plan.headline.kind, Given):
        return
    site, place = plan.sites.site, plan.sites.place
    shared: set[int] = set()
    for fold in plan.headline.feasible:
        also_trains = np.isin(site[fold.test], site[fold.train]) | np.isin(place[fold.test], place[fold.train])
        shared.update(site[fold.test][also_trains])
    if shared:
        yield Flaw(
            f"The given folds test and train at the same site or place: {count(len(shared), 'site')} "
            f"({listed(plan.sites.site_names[sorted(shared)])}).",
            "Make the folds again with whole sites on one side, or take the headline from another design.",
        )


@check("thin-training", "warn", "Every buffer leaves half the training rows", "plan")
def thin_training(plan: Plan) -> Iterator[Flaw]:
    for split in plan.splits:
        if split.feasible and split.kept_share < THIN_SHARE:
            yield Flaw(
                f"In {split.label}, the buffer leaves {split.kept_share:.0%} of the rows that could train.",
                "Its score mixes distance with lack of data. Use a narrower width, or run the size control.",
                level="hold" if split is plan.headline and split.kept_share < _THINNEST_HEADLINE else "warn",
            )


@check("infeasible-fold", "warn", "Every fold has train and test rows", "plan")
def infeasible_folds(plan: Plan) -> Iterator[Flaw]:
    for design in plan.study.designs:
        splits = plan.widths_of(design)
        remedy = "Move or enlarge the region, or use a narrower width."
        if never := [f"{fold.name} ({fold.reason})" for fold in splits[0].folds if not fold.feasible]:
            message = f"In {design}, not scored at any width: {listed(dict.fromkeys(never))}."
            yield Flaw(message, remedy)
        for split in splits:
            if lost := listed(dict.fromkeys(split.lost)):
                yield Flaw(f"{split.label} leaves no training rows for {lost}, so it has no pooled score.", remedy)
    if not plan.headline.has_score:
        message = f"The headline, {plan.headline.label}, has no score."
        yield Flaw(message, "Choose a headline whose folds all keep training rows.", level="hold")


@check("deployment-mismatch", "warn", "The headline resembles any deployment that was stated", "plan")
def deployment_mismatch(plan: Plan) -> Iterator[Flaw]:
    if plan.deployment is None or not plan.headline.has_score:
        return
    if unlike := plan.out_of_reach:
        remedy = "Collect some sites where the model will be used. Quote no figure."
        yield Flaw(f"{unlike} Its distances are much shorter.", remedy)
    elif not 1 / ALIKE <= (match := match_of(plan.headline, plan.deployment)).ratio <= ALIKE:
        side, effect = ("shorter", "flatter") if match.ratio < 1 else ("longer", "undersell")
        yield Flaw(
            f"The headline's distances to training are much {side} than deployment's: typically "
            f"{distance(match.typical_km)} against {distance(typical_km(plan.deployment.distances_km))}. Its score "
            f"may {effect} the model.",
            _nearer_headline(plan),
        )


def _nearer_headline(plan: Plan) -> str:
    best = recommend(plan.splits, plan.deployment)[0]
    if best is not plan.headline:
        return f"Take the recommended headline, {best.label}."
    if any(isinstance(design, Matched) for design in plan.study.designs.values()):
        return "Add a design or width nearer to deployment's distance."
    return "Add the matched design, which follows deployment's distances."


@check("overlapping-regions", "note", "No regions overlap", "plan")
def overlapping_regions(plan: Plan) -> Iterator[Flaw]:
    for design in plan.study.designs:
        folds = [fold for fold in plan.widths_of(design)[0].folds if fold.held.region]
        times = np.bincount(np.concatenate([[0], *(fold.test + 1 for fold in folds)]))[1:]
        if (times > 1).any():
            names = listed(fold.name for fold in folds if (times[fold.test] > 1).any())
            yield Flaw(
                f"In {design}, {names} overlap on {count((times > 1).sum(), 'test row')}.",
                "Each such row counts once in pooled scores. Move the regions apart for independent evidence.",
            )


@check("few-regions", "warn", "The headline has enough regions for a range", "plan")
def few_regions(plan: Plan) -> Iterator[Flaw]:
    headline = plan.headline
    if headline.is_regional and 0 < len(headline.feasible) < FEWEST_UNITS:
        yield Flaw(
            f"The headline rests on {count(len(headline.feasible), 'region')}, too few to give a range.",
            "Use three regions at least, and five or more if you can.",
        )


@check("class-missing", "warn", "No fold's training lacks a class", "plan")
def missing_classes(plan: Plan) -> Iterator[Flaw]:
    sites = plan.sites
    for split in plan.splits if sites.classes else ():
        lacking = [
            f'"{sites.classes[int(missing)]}" in fold {fold.name}'
            for fold in split.feasible
            for missing in np.setdiff1d(sites.target[sites.rows], sites.target[fold.train])
        ]
        if lacking:
            yield Flaw(
                f"In {split.label}, training lacks {listed(dict.fromkeys(lacking))}.",
                "The model cannot predict that class there. Use smaller regions, or merge rare classes.",
            )


@check("unknown-category", "note", "Training has seen every label that the headline tests", "plan")
def unknown_labels(plan: Plan) -> Iterator[Flaw]:
    sites, averaged = plan.sites, plan.study.model.regional_average
    features = features_of(sites, [*plan.study.data.features, *averaged], averaged)
    for name, values in zip(features.names, features.values.T, strict=True):
        if name not in features.levels:
            continue
        label = np.nan_to_num(values, nan=-1).astype(int)
        unknown = np.zeros(len(sites), bool)
        for fold in plan.headline.feasible:
            unknown[fold.test] |= (label[fold.test] >= 0) & ~np.isin(label[fold.test], label[fold.train])
        if unknown.any():
            yield Flaw(
                f'In the headline, "{name}" has a label that training never saw for '
                f"{count(unknown.sum(), 'test row')}.",
                "The rows stay, with the label encoded as unknown, as it would be in use.",
            )


@check("repeats-ignored", "note", "Only random designs are repeated", "plan")
def ignored_repeats(plan: Plan) -> Iterator[Flaw]:
    for name, design in plan.study.designs.items():
        if design.repeats > 1 and not design.is_random:
            message = f"{name} gives the same folds every time, so repeating it changes nothing. It ran once."
            yield Flaw(message, "Leave repeats out for this design.")


@check("unused-rows", "note", "No test date sets rows aside", "plan")
def set_aside_by_date(plan: Plan) -> Iterator[Flaw]:
    if test_from := plan.study.holdout.test_from:
        early, late = (dated[plan.sites.rows] for dated in before_and_from(plan.sites, test_from))
        aside = np.mean([fold.counts["unused"] for fold in plan.headline.folds]) - (~plan.sites.usable).sum()
        undated = f" Of those, {count((~early & ~late).sum(), 'row')} have no date." if (~early & ~late).any() else ""
        yield Flaw(
            f"Only the {count(early.sum(), 'row')} before {test_from} can train, and only the {late.sum():,} from "
            f"then on can test. That sets aside {count(aside, 'row')} in a headline fold, on average.{undated}",
            "Move the date to change the balance.",
        )
