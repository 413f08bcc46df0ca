"""What the command prints."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

import pandas as pd
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

from holdout_core.basics import wording
from holdout_core.basics.finding import Finding, worst_first
from holdout_core.predicting.forecast import Forecast
from holdout_core.result import Result
from holdout_core.run import Step
from holdout_core.study.plan import Plan
from holdout_core.views import models, sentences, tables
from holdout_core.views.forecast import miss_sentence
from holdout_core.views.gap_steps import finding_sentences, step_table

# Not every terminal has the typographer's signs, and a number must stay readable on all.
_PLAIN_SIGNS = str.maketrans("−–×", "--x")


@contextmanager
def progress_bar() -> Iterator[Callable[[Step], None]]:
    """Gives what shows a step. Nothing shows before the first, or away from a terminal."""
    columns = TextColumn("{task.fields[doing]}"), BarColumn(), TaskProgressColumn(), TextColumn("{task.description}")
    console = Console(stderr=True)
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("", total=1, doing="", visible=False)

        def show(step: Step) -> None:
            left = f"about {wording.duration(step.seconds_left)} left" if step.seconds_left else ""
            bar.update(task, completed=step.share, description=left, doing=step.doing, visible=True)

        yield show


@contextmanager
def raster_progress_bar() -> Iterator[Callable[[float], None]]:
    with progress_bar() as show:
        yield lambda share: show(Step(share, None, None, "Predicting every cell"))


def with_progress_bar(steps: Iterable[Step]) -> Result:
    with progress_bar() as show:
        for step in steps:
            show(step)
    assert step.result
    return step.result


def print_sentences(*lines: str) -> None:
    """Each on a line of its own. Empty ones are left out."""
    for line in filter(None, lines):
        print(line.translate(_PLAIN_SIGNS), flush=True)


def _print_table(table: pd.DataFrame) -> None:
    print_sentences(f"\n{table.to_string(index=False)}\n")


def print_plan(plan: Plan) -> None:
    print("Rows in the average fold:")
    _print_table(tables.width_table(plan))
    if plan.deployment:
        _print_table(tables.match_table(plan))


def print_findings(findings: Iterable[Finding]) -> None:
    for finding in worst_first(findings):
        print_sentences(f"{finding.level.upper()} [{finding.code}] {finding.message} {finding.remedy}")


def print_forecast(forecast: Forecast) -> None:
    assert forecast.planned
    if forecast.sites.data.simulated:
        print("This data is simulated.")
    share = forecast.planned.applicability.outside.mean()
    what = "the cells, by an even sample" if forecast.deployment.raster else "the planned rows"
    unplaced = len(forecast.deployment.point_of_row) - len(forecast.deployment.rows)
    print_sentences(
        f"Model: {forecast.predictor.final.problem.model.title}.",
        sentences.forecast_sentence(forecast),
        miss_sentence(forecast),
        f"Outside the area of applicability: {share:.1%} of {what}.",
    )
    if unplaced and not forecast.deployment.raster:
        print_sentences(f"No prediction for lack of usable coordinates: {wording.count(unplaced, 'row')}.")


def print_result(result: Result) -> None:
    if result.plan.sites.data.simulated:
        print("This data is simulated.")
    _print_table(tables.score_table(result).iloc[:, :8])
    if result.comparison:
        _print_table(models.model_table(result))
        print_sentences(models.choice_sentence(result), models.sureness_sentence(result), models.rank_sentence(result))
    if result.gap:
        _print_table(step_table(result))
    print_sentences(*finding_sentences(result))
    print()
    print_findings(result.findings)
    print_sentences(sentences.verdict_sentence(result))
