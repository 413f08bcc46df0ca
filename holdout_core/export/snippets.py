"""Short programs that fit a model on the exported table and folds, and print the counts and the pooled score."""

import json
from collections.abc import Callable
from importlib.resources import files

from jinja2 import Environment, StrictUndefined

from holdout_core.designs.fold import Split
from holdout_core.export.clean_table import column_kind
from holdout_core.export.tables import cell_text
from holdout_core.study.plan import Plan


def python_snippet(plan: Plan, split: Split) -> str:
    return _snippet("use_folds.py.jinja", plan, split, lambda text: json.dumps(text, ensure_ascii=False))


def r_snippet(plan: Plan, split: Split) -> str:
    return _snippet("use_folds.R.jinja", plan, split, _r_string)


def _r_string(text: str) -> str:
    """In ASCII, since R reads a script in the machine's own encoding."""
    quoted = json.dumps(text, ensure_ascii=False)
    return "".join(letter if letter.isascii() else f"\\U{{{ord(letter):x}}}" for letter in quoted)


def _snippet(template: str, plan: Plan, split: Split, string: Callable[[str], str]) -> str:
    sites, data = plan.sites, plan.study.data

    def literal(name: str) -> str:
        return string(cell_text(name))

    def features(*kinds: str) -> str:
        names = data.features or (data.x, data.y)
        return ", ".join(literal(name) for name in names if column_kind(sites, name) in kinds)

    environment = Environment(undefined=StrictUndefined, trim_blocks=True, keep_trailing_newline=True)
    return environment.from_string((files("holdout_core.export") / template).read_text("utf-8")).render(
        rows=len(sites),
        design=literal(split.design),
        buffer_km=float(split.buffer_km),
        target=literal(data.target) if data.target else None,
        has_classes=bool(sites.classes),
        numbers=features("number", "date"),
        dates=features("date"),
        labels=features("text"),
        lost=bool(split.lost),
    )
