"""A line per world -> the tables of docs/accuracy.md. Each has a column for all the worlds, and one per group."""

from collections.abc import Callable

import pandas as pd

_ESTIMATES = {
    "random": "Random rows",
    "matched": "kNNDM (`matched`)",
    "headline": "The recommended headline",
    "expected": "**The expected error**",
    "blind": "The same, planned features unknown",
}
_RULES = {
    "chosen": "**The product's choice**",
    "lowest_matched": "The lowest error on the matched folds",
    "lowest_random": "The lowest error on random rows",
    "default_model": "Always the forest with location",
    "plain_forest": "Always the study's forest",
}
Cells = dict[str, str]


def markdown(table: pd.DataFrame) -> str:
    table = table.reset_index()
    lines = [table.columns, ["---"] * table.shape[1], *table.fillna("").to_numpy()]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)


def by_group(lines: pd.DataFrame, cells: Callable[[pd.DataFrame], Cells], group: str) -> pd.DataFrame:
    groups = {"All": lines, **dict(list(lines.groupby(group, sort=False)))}
    return pd.DataFrame({name: cells(part) for name, part in groups.items()}).rename_axis("")


def error_cells(lines: pd.DataFrame) -> Cells:
    given = lines[~lines["withheld"]]
    cells = {"Surveys (and withheld)": f"{len(given)} ({len(lines) - len(given)})"}
    cells |= {f"{title}: miss": f"{_miss(given, name).mean():.1%}" for name, title in _ESTIMATES.items()}
    lead = 100 * (_miss(given, "expected") - _miss(given, "matched"))
    cells["Its miss less kNNDM's, in points"] = f"{lead.mean():+.1f} ± {lead.sem():.1f}"
    cells["Its lean"] = f"{(given['expected'] / given['truth']).mean() - 1:+.0%}"
    for name, title in (("expected", "Its range holds"), ("blind", "The same, features unknown")):
        cells[title] = f"{given['truth'].between(given[f'{name}_low'], given[f'{name}_high']).mean():.0%}"
    cells["Median top of range over bottom"] = f"{(given['expected_high'] / given['expected_low']).median():.1f}"
    return cells


def number_cells(lines: pd.DataFrame) -> Cells:
    given = lines[~lines["withheld"]]
    cells = {
        "**Row intervals hold**": f"{given['rows_hold'].mean():.1%}",
        "Surveys where under 80% do": f"{(given['rows_hold'] < 0.8).mean():.0%}",
        "Plain conformal holds": f"{given['conformal_hold'].mean():.1%}",
        "Interval score over plain conformal's": f"{(given['rows_score'] / given['conformal_score']).mean():.2f}",
    }
    for name, title in (("expected", "Expected"), ("matched", "kNNDM's")):
        cells[f"{title} MAE: miss"] = f"{_miss(given, f'{name}_mae', 'true_mae').mean():.1%}"
    for name, title in (("expected", "Expected"), ("matched", "kNNDM's")):
        off = (given[f"{name}_bias"] - given["true_bias"]).abs() / given["truth"]
        cells[f"{title} bias: miss, over the RMSE"] = f"{off.mean():.1%}"
    cells["`uneven-sampling` is raised"] = f"{lines['uneven'].mean():.0%}"
    return cells


def choice_cells(lines: pd.DataFrame) -> Cells:
    cells = {title: f"{_miss(lines, name, 'best_model').mean():.1%}" for name, title in _RULES.items()}
    lead = 100 * (lines["chosen"] - lines["lowest_random"]) / lines["best_model"]
    cells["The product's less random rows', in points"] = f"{lead.mean():+.1f} ± {lead.sem():.1f}"
    cells["The product's worst"] = f"{_miss(lines, 'chosen', 'best_model').max():.0%}"
    given = lines[~lines["withheld"]]
    for name, title in (("expected", "expected error"), ("matched", "kNNDM")):
        cells[f"The chosen model's {title}: miss"] = f"{_miss(given, f'chosen_{name}', 'chosen').mean():.1%}"
    return cells


def _miss(lines: pd.DataFrame, estimate: str, truth: str = "truth") -> pd.Series:
    return (lines[estimate] / lines[truth] - 1).abs()
