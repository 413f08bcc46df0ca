"""Every finding that the folds can raise, before any fit."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from holdout_core.assess.ranges import FEWEST_UNITS
from holdout_core.designs.advice import ALIKE, THIN_SHARE, match_of, out_of_reach, recommend, typical_km
from holdout_core.designs.buffer import before_and_from
from holdout_core.designs.fold import Split
from holdout_core.designs.plan import Plan
from holdout_core.designs.splits import splits_of
from holdout_core.finding import Finding, worst_first
from holdout_core.sites.features import features_of
from holdout_core.study.kinds import Given, Matched, Random
from holdout_core.wording import count, distance, listed

_THINNEST_HEADLINE = 0.1


@lru_cache(maxsize=4)
def fold_findings(plan: Plan) -> list[Finding]:
    checks = (_random_headline, _shared_site, _thin, _infeasible, _mismatch, _regions, _classes, _labels, _settings)
    return worst_first(finding for check in checks for finding in check(plan))


def _random_headline(plan: Plan) -> Iterator[Finding]:
    headline, holdout = plan.headline, plan.study.holdout
    remedy = "Take the headline from held-out regions, or state a deployment that lies among the sites."
    if isinstance(headline.kind, Random):
        message = "The headline comes from random rows, whose neighbours sit in the training set."
        yield Finding("random-headline", "hold", message, "Take the headline from whole sites or regions.")
        return
    if not headline.feasible:
        return
    dealt = Random(folds=min(5, len(plan.sites.rows)))
    random = plan.random or splits_of("", dealt, plan.sites, None, (0.0,), holdout.seed, holdout.test_from)[0]
    if not random.feasible:
        return
    own_km, random_km = typical_km(headline.site_distances_km), typical_km(random.site_distances_km)
    deployed_as_close = plan.use is not None and match_of(headline, plan.use).ratio >= 1 / ALIKE
    # The margin allows for two random deals of the same rows differing.
    if own_km <= 1.2 * random_km and not deployed_as_close:
        message = (
            f"The headline is no harder than random rows: its test sites are typically {distance(own_km)} from "
            f"training, and theirs {distance(random_km)}."
        )
        yield Finding("random-headline", "hold", message, remedy)


def _shared_site(plan: Plan) -> Iterator[Finding]:
    if not isinstance(plan.headline.kind, Given):
        return
    site, place = plan.sites.site, plan.sites.place
    shared = {
        name
        for fold in plan.headline.feasible
        for name in site[fold.test][
            np.isin(site[fold.test], site[fold.train]) | np.isin(place[fold.test], place[fold.train])
        ]
    }
    if shared:
        yield Finding(
            "shared-site",
            "hold",
            f"The given folds test and train at the same site or place: {count(len(shared), 'site')} "
            f"({listed(plan.sites.site_names[sorted(shared)])}).",
            "Make the folds again with whole sites on one side, or take the headline from another design.",
        )


def _thin(plan: Plan) -> Iterator[Finding]:
    for split in plan.splits:
        if split.feasible and split.kept_share < THIN_SHARE:
            yield Finding(
                "thin-training",
                "hold" if split is plan.headline and split.kept_share < _THINNEST_HEADLINE else "warn",
                f"In {split.label}, the buffer leaves {split.kept_share:.0%} of the rows that could train.",
                "Its score mixes distance with lack of data. Use a narrower width, or run the size control.",
            )


def _infeasible(plan: Plan) -> Iterator[Finding]:
    for design in plan.study.designs:
        splits = plan.widths_of(design)
        remedy = "Move or enlarge the region, or use a narrower width."
        if never := [f"{fold.name} ({fold.reason})" for fold in splits[0].folds if not fold.feasible]:
            message = f"In {design}, not scored at any width: {listed(dict.fromkeys(never))}."
            yield Finding("infeasible-fold", "warn", message, remedy)
        for split in splits:
            if split.lost:
                message = (
                    f"{split.label} leaves no training rows for {listed(dict.fromkeys(split.lost))}, so it has "
                    "no pooled score."
                )
                yield Finding("infeasible-fold", "warn", message, remedy)
    if not plan.headline.has_score:
        message = f"The headline, {plan.headline.label}, has no score."
        yield Finding("infeasible-fold", "hold", message, "Choose a headline whose folds all keep training rows.")


def _mismatch(plan: Plan) -> Iterator[Finding]:
    if plan.use is None or not plan.headline.has_score:
        return
    if unlike := out_of_reach(plan.splits, plan.use):
        remedy = "Collect some sites where the model will be used, or hold out larger regions. Quote no figure."
        yield Finding("deployment-mismatch", "warn", f"{unlike} Its distances are much shorter.", remedy)
    elif not 1 / ALIKE <= (match := match_of(plan.headline, plan.use)).ratio <= ALIKE:
        side, effect = ("shorter", "flatter") if match.ratio < 1 else ("longer", "undersell")
        yield Finding(
            "deployment-mismatch",
            "warn",
            f"The headline's distances to training are much {side} than deployment's: typically "
            f"{distance(match.typical_km)} against {distance(typical_km(plan.use.distances_km))}. Its score "
            f"may {effect} the model.",
            _nearer_headline(plan),
        )


def _nearer_headline(plan: Plan) -> str:
    best = recommend(plan.splits, plan.use)[0]
    if best is not plan.headline:
        return f"Take the recommended headline, {best.label}."
    if any(isinstance(design, Matched) for design in plan.study.designs.values()):
        return "Add a design or width nearer to deployment's distance."
    return "Add the matched design, which follows deployment's distances."


def _regions(plan: Plan) -> Iterator[Finding]:
    for design in plan.study.designs:
        folds = [fold for fold in plan.widths_of(design)[0].folds if fold.held.region]
        times = np.bincount(np.concatenate([[0], *(fold.test + 1 for fold in folds)]))[1:]
        if (times > 1).any():
            names = listed(fold.name for fold in folds if (times[fold.test] > 1).any())
            yield Finding(
                "overlapping-regions",
                "note",
                f"In {design}, {names} overlap on {count((times > 1).sum(), 'test row')}.",
                "Each such row counts once in pooled scores. Move the regions apart for independent evidence.",
            )
    headline = plan.headline
    if _is_regional(headline) and 0 < len(headline.feasible) < FEWEST_UNITS:
        yield Finding(
            "few-regions",
            "warn",
            f"The headline rests on {count(len(headline.feasible), 'region')}, too few to give a range.",
            "Use three regions at least, and five or more if you can.",
        )


def _is_regional(split: Split) -> bool:
    return split.kind.guarded and not split.kind.scatters_sites


def _classes(plan: Plan) -> Iterator[Finding]:
    sites = plan.sites
    present = np.unique(sites.target[sites.rows])
    for split in plan.splits if sites.classes else ():
        lacking = [
            f'"{sites.classes[int(missing)]}" in fold {fold.name}'
            for fold in split.feasible
            for missing in present[
                np.bincount(sites.target[fold.train].astype(int), minlength=len(sites.classes))[present.astype(int)]
                == 0
            ]
        ]
        if lacking:
            yield Finding(
                "class-missing",
                "warn",
                f"In {split.label}, training lacks {listed(dict.fromkeys(lacking))}.",
                "The model cannot predict that class there. Use smaller regions, or merge rare classes.",
            )


def _labels(plan: Plan) -> Iterator[Finding]:
    sites, averaged = plan.sites, plan.study.model.regional_average
    names = [name for name in sites.data.features if sites.table.kind(name) == "text" and name not in averaged]
    features = features_of(sites, [*names, *averaged], averaged)
    for name, values in zip(features.names, features.values.T, strict=True):
        if name not in features.levels:
            continue
        label = np.nan_to_num(values, nan=-1).astype(int) + 1
        unknown = np.zeros(len(sites), bool)
        for fold in plan.headline.feasible:
            seen = np.bincount(label[fold.train], minlength=label.max() + 1) > 0
            unknown[fold.test] |= ~seen[label[fold.test]] & (label[fold.test] > 0)
        if unknown.any():
            yield Finding(
                "unknown-category",
                "note",
                f'In the headline, "{name}" has a label that training never saw for '
                f"{count(unknown.sum(), 'test row')}.",
                "The rows stay, with the label encoded as unknown, as it would be in use.",
            )


def _settings(plan: Plan) -> Iterator[Finding]:
    for name, design in plan.study.designs.items():
        if design.repeats > 1 and not design.is_random:
            message = f"{name} gives the same folds every time, so repeating it changes nothing. It ran once."
            yield Finding("repeats-ignored", "note", message, "Leave repeats out for this design.")
    if test_from := plan.study.holdout.test_from:
        early, late = (dated[plan.sites.rows] for dated in before_and_from(plan.sites, test_from))
        aside = np.mean([fold.counts["unused"] for fold in plan.headline.folds]) - (~plan.sites.usable).sum()
        undated = f" Of those, {count((~early & ~late).sum(), 'row')} have no date." if (~early & ~late).any() else ""
        yield Finding(
            "unused-rows",
            "note",
            f"Only the {count(early.sum(), 'row')} before {test_from} can train, and only the {late.sum():,} from "
            f"then on can test. That sets aside {count(aside, 'row')} in a headline fold, on average.{undated}",
            "Move the date to change the balance.",
        )
