"""The `holdout` command. Each subcommand imports what it needs, so that `--help` is quick."""

import io
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from holdout_core.basics.errors import HoldoutError
from holdout_core.version import __version__

if TYPE_CHECKING:
    from holdout_core.api import Plan
    from holdout_core.result import Result

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
StudyFile = Annotated[Path, typer.Argument(metavar="STUDY", help="A study.toml.")]
Folder = Annotated[Path, typer.Option("--out", metavar="DIR", help="The folder to write to.")]
FoldFile = Annotated[str, typer.Option(metavar="all|headline|none", help="The designs and widths in folds.csv.")]


@app.callback(invoke_without_command=True)
def dashboard(
    context: typer.Context,
    port: Annotated[int | None, typer.Option(min=1, max=65535, help="The port to listen on.")] = None,
    browser: Annotated[bool, typer.Option(help="Open a browser.")] = True,
    host: Annotated[str | None, typer.Option(help="Listen here, such as 0.0.0.0, to serve a team.")] = None,
    version: Annotated[bool, typer.Option("--version", help="Print the release number.")] = False,
) -> None:
    """How wrong will a model be where it is going to be used? With no command, opens the dashboard."""
    if version:
        print(__version__)
        raise typer.Exit
    if not context.invoked_subcommand:
        from holdout_core.dashboard.launch import launch

        launch(port, browser, host)


def _column(meaning: str) -> Any:
    return typer.Option(metavar="COLUMN", help=meaning)


@app.command()
def init(
    table: Annotated[Path, typer.Argument(metavar="TABLE", help="A table of sites.")],
    out: Annotated[Path, typer.Option(metavar="FILE", help="The study file to write.")] = Path("study.toml"),
    target: Annotated[str | None, _column("The column to predict.")] = None,
    x: Annotated[str | None, _column("Longitude or easting.")] = None,
    y: Annotated[str | None, _column("Latitude or northing.")] = None,
    crs: Annotated[str | None, typer.Option(help="Such as EPSG:27700; or km, m or ft for a local grid.")] = None,
    site: Annotated[str | None, _column("The site ID.")] = None,
    time: Annotated[str | None, _column("The dates.")] = None,
    depth: Annotated[str | None, _column("The depths.")] = None,
    feature: Annotated[list[str] | None, _column("A feature. Repeat it for each.")] = None,
    sheet: Annotated[str | None, typer.Option(help="The sheet or layer to read.")] = None,
    header_line: Annotated[int | None, typer.Option(min=1, help="The line with the column names.")] = None,
    encoding: Annotated[str | None, typer.Option(help="Such as cp1250, cp1251 or cp932.")] = None,
    separator: Annotated[str | None, typer.Option(help='Between cells: "," ";" "|", tab or space.')] = None,
    decimal: Annotated[str | None, typer.Option(help='The decimal mark: "." or ",".')] = None,
    date_order: Annotated[str | None, typer.Option(help="day-first or month-first.")] = None,
    detection_limits: Annotated[str | None, typer.Option(help="What <0.5 is: half, limit, zero or missing.")] = None,
    keep_codes: Annotated[bool, typer.Option("--keep-codes", help="Take -9999 and the like as real.")] = False,
    missing: Annotated[list[str] | None, typer.Option(help="A cell text to read as missing. Repeat it.")] = None,
    text_columns: Annotated[list[str] | None, _column("A column to read as categories. Repeat it.")] = None,
) -> None:
    """Write a commented study file for a table. What is not given is guessed."""
    from holdout_core.basics.files import path_from, write_whole
    from holdout_core.settings import Data, validated
    from holdout_core.sites.checked import open_table
    from holdout_core.study.given_roles import with_given_roles
    from holdout_core.study.starter import commented_study, guessed_data, left_open

    if out.exists():
        raise HoldoutError(f'"{out}" is there already. Move it, or name another file with --out.')
    read = {
        "sheet": sheet,
        "header_line": header_line,
        "encoding": encoding,
        "separator": {"tab": "\t", "\\t": "\t", "space": " "}.get(separator or "", separator),
        "decimal": decimal,
        "date_order": date_order,
        "detection_limits": detection_limits,
        "keep_codes": keep_codes,
        "missing": missing,
        "text_columns": text_columns,
    }
    options = validated(Data, {"read": {key: value for key, value in read.items() if value}}).read
    opened = open_table(table, options)
    data, _ = guessed_data(opened, path_from(out.parent, table), options)
    roles = {"target": target, "x": x, "y": y, "site": site, "time": time, "depth": depth}
    if crs or feature or any(roles.values()):
        data = with_given_roles(data, opened, roles, feature or (), crs)
    write_whole(out, commented_study(data).encode())
    print(f"Wrote {out}. Check its guesses, then: holdout run {out} --out results")
    for note in left_open(opened, data):
        print(note)


@app.command()
def folds(study: StudyFile, out: Folder, fold_file: FoldFile = "all") -> None:
    """Write table.csv, folds.csv and fold_counts.csv. Nothing is fitted or locked."""
    from holdout_core.api import plan_folds
    from holdout_core.checks import plan_findings
    from holdout_core.export.folder import write_folds
    from holdout_core.views.terminal import print_findings, print_plan

    plan = plan_folds(study)
    _announce(plan, fold_file)
    findings = plan_findings(plan)
    written = write_folds(plan, out, study, fold_file=fold_file)
    print_plan(plan)
    print_findings(findings)
    _print_written(written, out)


def _announce(plan: "Plan", fold_file: str) -> None:
    """Before the slow work: refuse a fold file past its limit, and say what the study file does not show."""
    from holdout_core.export.fold_file import size_sentence, splits_to_write
    from holdout_core.views.sentences import inherited_sentence
    from holdout_core.views.terminal import print_sentences

    print_sentences(inherited_sentence(plan), size_sentence(splits_to_write(plan, fold_file)))


def _print_written(names: list[str], out: Path) -> None:
    from holdout_core.basics.wording import listed
    from holdout_core.export.folder import PLANNED_RASTER, SPARE_TABLE_NAME

    if SPARE_TABLE_NAME in names:
        print(f"Your own table.csv is left as it is. `row` counts the lines of {SPARE_TABLE_NAME}.")
    if "summary.json" in names:
        names = ["the tables", *{PLANNED_RASTER}.intersection(names), "summary.json", "report.html"]
    print(f"Wrote {listed(names)} in {out}")


@app.command()
def run(
    study: StudyFile,
    out: Folder,
    gate: Annotated[bool, typer.Option("--gate", help="Exit 3 if the verdict is hold.")] = False,
    scheduler: Annotated[str | None, typer.Option(metavar="ADDRESS", help="A Dask scheduler to fit on.")] = None,
    fold_file: FoldFile = "all",
) -> None:
    """Lock the study, fit every fold, and write the tables, summary and report."""
    from holdout_core.views.renderer import warmed_up

    with warmed_up():
        result = _fit(study, out, scheduler, fold_file)
        _write(result, out, study, fold_file)
    if gate and result.verdict == "hold":
        raise typer.Exit(3)


def _write(result: "Result", out: Path, study: Path | None, fold_file: str) -> None:
    from holdout_core.export.folder import write_results
    from holdout_core.views.terminal import print_result, raster_progress_bar

    with raster_progress_bar() as show:
        written = write_results(result, out, study, fold_file=fold_file, on_progress=show)
    print_result(result)
    _print_written(written, out)


def _fit(study: Path, out: Path | None = None, scheduler: str | None = None, fold_file: str = "none") -> "Result":
    from holdout_core.cost import cost_of
    from holdout_core.export.folder import check_folder
    from holdout_core.run import check_runnable, plan_study, run_plan
    from holdout_core.study import read_study
    from holdout_core.views.sentences import cost_sentence
    from holdout_core.views.terminal import with_progress_bar
    from holdout_core.workspace.home import shared_workspace

    settings, workspace = read_study(study), shared_workspace()
    if out:
        check_folder(settings, out, study)
    plan = plan_study(settings, workspace)
    _announce(plan, fold_file)
    check_runnable(plan)
    print(f"Headline: {plan.headline.label}. {cost_sentence(cost_of(plan))}")
    return with_progress_bar(run_plan(plan, workspace, scheduler=scheduler))


@app.command()
def predict(
    study: StudyFile,
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Planned sites, or one or more GeoTIFFs.")],
    out: Annotated[Path, typer.Option(metavar="FILE", help="The .csv, .gpkg or .tif to write.")],
    sheet: Annotated[str | None, typer.Option(help="The sheet or layer to read.")] = None,
) -> None:
    """Predict at planned sites or across a raster, and print the error to expect there. No lock is changed."""
    from holdout_core.checks import data_findings
    from holdout_core.export.predictions import check_output, write_predictions
    from holdout_core.run import check_bands_were_read, finished, plan_study, predict_at
    from holdout_core.sites.checked import open_sites
    from holdout_core.sites.deployment import from_files, raster_in
    from holdout_core.study import paths_in, read_study
    from holdout_core.study.elsewhere import settings_for
    from holdout_core.views.terminal import print_findings, print_forecast, progress_bar, raster_progress_bar
    from holdout_core.workspace.home import shared_workspace

    settings, workspace = read_study(study), shared_workspace()
    where = settings_for(settings, files, sheet)
    sites = open_sites(settings.data, raster_in(settings.deployment) or raster_in(where))
    deployment = from_files(where, sites)
    check_output(out, sites, deployment, [study, *paths_in(settings)])
    check_bands_were_read(settings, sites, deployment)
    plan = plan_study(settings, workspace, sites)
    with progress_bar() as show:
        forecast = finished(predict_at(plan, deployment, workspace), show)
    with raster_progress_bar() as on_progress:
        write_predictions(forecast, out, on_progress=on_progress)
    print_findings(finding for finding in data_findings(sites, plan.study.data.features) if finding.level != "note")
    print_forecast(forecast)
    print(f"Wrote {out}")


@app.command()
def pack(study: StudyFile, out: Annotated[Path, typer.Option(metavar="ZIP", help="The zip to write.")]) -> None:
    """Put a study, its data, locks and results in one zip. It is run first if it has not been."""
    from holdout_core.basics.files import check_writable, staged
    from holdout_core.export import bundle
    from holdout_core.workspace.home import shared_workspace

    if out.exists() and not (out.is_file() and bundle.is_bundle(out.read_bytes())):
        raise HoldoutError(f'"{out}" is there already, and is not a packed study. Choose another name.')
    check_writable(out.parent)
    result = _fit(study)
    with staged(out) as scratch:
        with scratch.open("wb") as file:
            bundle.pack(result, shared_workspace(), out.stem, file)
        scratch.replace(out)
    print(f"Wrote {out}")


@app.command()
def unpack(
    archive: Annotated[Path, typer.Argument(metavar="ZIP", exists=True, dir_okay=False)],
    out: Folder,
    fold_file: FoldFile = "all",
) -> None:
    """Open a colleague's zip: it joins the dashboard's studies, and its files are written to a folder."""
    from holdout_core.export import bundle
    from holdout_core.export.folder import check_folder
    from holdout_core.run import plan_study, run_plan
    from holdout_core.views.terminal import with_progress_bar
    from holdout_core.workspace.home import shared_workspace

    stored = bundle.unpack(archive.read_bytes(), shared_workspace())
    check_folder(stored.study, out)
    plan = plan_study(stored.study, stored.workspace)
    _announce(plan, fold_file)
    result = with_progress_bar(run_plan(plan, stored.workspace, stored.lock_id))
    _write(result, out, None, fold_file)


@app.command()
def crs(words: Annotated[list[str], typer.Argument(help="Such as: british national grid")]) -> None:
    """Find a CRS by name."""
    from holdout_core.sites.coordinates import find_crs

    if not (found := find_crs(" ".join(words))):
        raise HoldoutError("No CRS has those words in its name. Try fewer.")
    for code, name in found:
        print(f"{code:<12} {name}")


def main() -> None:
    # The fits use every core in their own processes. Idle threads of linear algebra would only spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # A pipe on Windows, or a bare server, may have an encoding that lacks a letter of a site's name.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app()
    except HoldoutError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
    except OSError as error:
        if error.filename is None:
            raise
        print(f'Error: Cannot use "{error.filename}": {error.strerror}. Check the path.', file=sys.stderr)
        sys.exit(2)
