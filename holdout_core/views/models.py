"""The comparison of models as sentences, tables and charts."""

import math

import numpy as np
import pandas as pd

from holdout_core.basics import wording
from holdout_core.designs.fold import Split
from holdout_core.result import Result
from holdout_core.scoring.evaluation import rise_range, scores_at
from holdout_core.views import palette
from holdout_core.views.sentences import fold_noun, headline_words, percent
from holdout_core.views.tables import Line, figure, fold_label, table_of
from holdout_core.views.vega import Spec, amount, category, chart, coloured, layer

_MOST_FEATURES = 12


def _quoted(names: tuple[str, ...] | list[str]) -> str:
    return wording.listed(f'"{name}"' for name in names)


def headline_errors(result: Result) -> dict[str, float]:
    """Each model's error on the headline, lowest first."""
    errors = {name: each.pooled(result.plan.headline).error for name, each in result.models.items()}
    return dict(sorted(errors.items(), key=lambda pair: pair[1]))


def _where_compared(result: Result) -> str:
    if result.plan.out_of_reach:
        return "on folds that fall far short of the deployment's distances"
    return headline_words(result.plan.deciding)


def choice_sentence(result: Result) -> str:
    """Which model to use, and on what grounds. Empty with one model."""
    comparison, chosen = result.comparison, result.chosen
    if comparison is None:
        return ""
    best, recommended = comparison.best, comparison.recommended
    if chosen != recommended:
        return f'You chose "{chosen}". The evidence recommends "{recommended}".'
    if len(comparison.among) == 1:
        return f'The scores describe "{chosen}".'
    where = _where_compared(result)
    if best == chosen:
        return f'Use "{chosen}": it has the lowest error {where}.'
    lead = 1 - result.models[best].tested[comparison.split].error / result.tested[comparison.split].error
    return (
        f'Use "{chosen}". The error of "{best}" is {max(lead, 0.001):.1%} lower {where}, which is too little, '
        "beside chance, to leave the usual choice."
    )


def _lead_sentence(result: Result) -> str:
    """A clear lead on the folds that decide may be no clear lead on the headline, whose ranges the table shows."""
    comparison, headline = result.comparison, result.plan.headline
    assert comparison
    leader = comparison.recommended
    tested = {name: result.models[name].tested[headline] for name in comparison.among}
    close = [name for name, each in tested.items() if name != leader and not rise_range(each, tested[leader]).low > 0]
    if not close:
        return f'"{leader}" is clearly ahead of every other.'
    where = _where_compared(result)
    return f'"{leader}" is clearly ahead {where}, though on the headline it has no clear lead over {_quoted(close)}.'


def sureness_sentence(result: Result) -> str:
    """Ties, how much the choice flatters, and any model that took no part in it. Empty with one model."""
    comparison = result.comparison
    if comparison is None:
        return ""
    said, flattery = [], comparison.flattery
    if len(comparison.among) > 1 and not math.isfinite(flattery):
        said.append("There are too few regions to tell the models apart from chance.")
    elif len(comparison.among) > 1:
        tied = f'"{comparison.recommended}" ties with {_quoted(comparison.tied)}: chance could explain the difference.'
        said.append(tied if comparison.tied else _lead_sentence(result))
        by = f"about {flattery:.0%}" if flattery >= 0.01 else "under 1%"
        said.append(f"Being picked as the winner flatters its score by {by}.")
    if outside := [name for name in result.models if name not in comparison.among]:
        folds = (
            "every design and width, with matched folds among them"
            if result.plan.evidence
            else "every design and width"
        )
        said.append(
            f"{_quoted(outside)} is ranked on the headline, and could be chosen only with predictions for {folds}."
        )
    return " ".join(said)


def _random_errors(result: Result) -> dict[str, float]:
    """Under the study's random rows, on the headline's rows."""
    random, rows = result.plan.random, result.plan.headline.tested_rows
    tested = {name: each.tested[random] for name, each in result.models.items() if random and random in each.tested}
    errors = {name: scores_at(each, rows).error for name, each in tested.items()}
    return dict(
        sorted(((name, error) for name, error in errors.items() if np.isfinite(error)), key=lambda pair: pair[1])
    )


def rank_sentence(result: Result) -> str:
    """Whether random rows would have put the same model first."""
    random = _random_errors(result)
    if len(random) < 2 or result.plan.headline is result.plan.random:
        return ""
    first, held = next(iter(random)), [name for name in headline_errors(result) if name in random]
    if first == held[0]:
        return f'"{first}" comes first under random rows, and on the headline too.'
    return f'Random rows put "{first}" first. On the headline it is number {held.index(first) + 1}, behind "{held[0]}".'


def model_table(result: Result) -> pd.DataFrame:
    """Best first on the headline, each set against the chosen model on the same rows."""
    plan, name_of_score, random = result.plan, result.metric.label, _random_errors(result)

    def against_chosen(name: str, split: Split) -> Line:
        own, theirs = result.models[name].tested.get(split), result.tested.get(split)
        if name == result.chosen or own is None or theirs is None or not theirs.error:
            return {"Against the chosen": figure(np.nan), "90% range": ""}
        low, high = rise_range(own, theirs)
        ranged = f"{percent(low)} to {percent(high)}" if math.isfinite(low) else ""
        return {"Against the chosen": figure(own.error / theirs.error - 1, percent), "90% range": ranged}

    def matched(name: str) -> float:
        tested = result.models[name].tested.get(plan.deciding)
        return tested.error if tested and plan.deciding is not plan.headline else np.nan

    return table_of(
        {
            "Model": f"{name} (chosen)" if name == result.chosen else name,
            "Deciding folds" if plan.out_of_reach else "As in use": figure(matched(name)),
            f"Headline {name_of_score}": figure(error),
            **against_chosen(name, plan.headline),
            "Random rows": figure(random.get(name, np.nan)),
            "True error": figure(result.true_errors.get(name, np.nan)),
        }
        for name, error in headline_errors(result).items()
    )


def rank_chart(result: Result) -> Spec:
    """Each model's rank under random rows, joined to its rank on the headline."""
    sides = {"Random rows": _random_errors(result), "Held out (the headline)": headline_errors(result)}
    if not sides["Random rows"] or result.plan.headline is result.plan.random:
        del sides["Random rows"]
    colours = dict(zip(result.models, palette.CATEGORIES[:1] + palette.CATEGORIES[5:] * 200, strict=False))
    table = pd.DataFrame(
        {"model": name, "side": side, "at": at, "rank": rank, "text": f"{name:.26}\n{wording.number(error)}"}
        for at, (side, errors) in enumerate(sides.items(), start=2 - len(sides))
        for rank, (name, error) in enumerate(errors.items(), start=1)
    )
    x = amount("at", scale={"domain": [-2, 3], "nice": False}, axis=None)
    y = amount("rank", scale={"domain": [len(result.models) + 0.5, -0.3], "nice": False}, axis=None)
    tint = coloured("model", colours | {result.chosen: palette.HEADLINE}, legend=False)
    headings = table.drop_duplicates("side").assign(rank=0.1, text=list(sides))

    def words(rows: pd.DataFrame, **style: object) -> list[Spec]:
        aligned = [(rows[rows["at"] == 0], "right", -12), (rows[rows["at"] == 1], "left", 12)]
        mark = {"type": "text", "lineBreak": "\n", "dy": -7, **style}
        return [layer(mark | {"align": a, "dx": dx}, some, x=x, y=y, text=category("text")) for some, a, dx in aligned]

    return chart(
        layer({"type": "line", "strokeWidth": 3, "point": {"size": 110}}, table, x=x, y=y, color=tint),
        *words(table),
        *words(headings, fontWeight="bold"),
        height=60 + 42 * len(result.models),
    )


def importance_chart(result: Result) -> Spec:
    """The features that matter most to the chosen model, either way."""
    table = result.importances
    table = table.loc[
        table[["held_out", "random_rows"]].max(axis="columns").nlargest(_MOST_FEATURES).index.sort_values()
    ]
    series = {"held_out": "Held out", "random_rows": "Random rows"}
    table = table.rename(columns=series).melt("feature", var_name="series", value_name="rise")
    encoding = {
        "x": amount(
            "rise",
            f"Rise in the {result.metric.label} when shuffled",
            axis={"format": "%", "tickCount": 6},
            scale={"nice": False},
        ),
        "y": category("feature", axis={"labelLimit": 200, "labelOverlap": False}),
        "yOffset": category("series"),
        "color": coloured("series", {"Held out": palette.HEADLINE, "Random rows": palette.RANDOM}),
    }
    return chart(layer("bar", table, **encoding), height=100 + 16 * len(table))


def importance_sentence(result: Result) -> str:
    table = result.importances
    if table.empty:
        return ""
    helps, usual = table[table["held_out"] >= 0.01], table[table["random_rows"] >= 0.05]
    said = (
        f'"{result.chosen}" gains most from "{helps["feature"].iloc[0]}" when the rows are held out.'
        if len(helps)
        else f'No feature helps "{result.chosen}" when the rows are held out.'
    )
    if fading := usual["feature"][usual["held_out"] < usual["random_rows"] / 4].tolist():
        said += f" Random rows overstate the use of {_quoted(fading)} four times or more."
    return said


def tuning_table(result: Result, name: str) -> pd.DataFrame:
    """What a model chose inside each training fold of the headline."""
    split, tunings = result.plan.headline, result.models[name].tunings
    return table_of(
        {
            fold_noun(split).title(): fold_label(split, fold),
            "Settings": tunings[fold].settings_text,
            "Features": tunings[fold].features_text,
        }
        for fold in split.feasible
    )
