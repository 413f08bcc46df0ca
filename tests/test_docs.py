"""The docs' examples run, and their links and lists are whole."""

import re
import shlex
import tomllib
from pathlib import Path

import pytest
from sklearn.linear_model import Ridge
from typer.testing import CliRunner

from holdout_core import evaluate
from holdout_core.checks import CHECKS
from holdout_core.cli import app
from holdout_core.demos import DEMOS
from holdout_core.designs.splits import splits_of
from holdout_core.run import plan_study, run_plan
from holdout_core.settings import validated
from holdout_core.study import Study, read_study, study_settings, with_paths
from holdout_core.workspace.home import shared_workspace
from tests.builders import modelled, survey

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", page.read_text("utf-8"))


def pages_with(language):
    return pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, language)], ids=lambda p: p.name)


def examples_in(page):
    made = {}
    exec("\n".join(blocks(ROOT / "docs" / page, "python")), made)
    return made


def test_the_api_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert examples_in("api.md")["result"].headline["gap"] > 0


def test_a_design_a_model_and_a_check_can_be_added_as_shown():
    added, small = examples_in("architecture.md"), modelled(survey(12))
    [halves] = splits_of("halves", added["Halves"](), small.sites, None, small.study.holdout)
    assert small.sites.x[halves.folds[0].test].max() < small.sites.x[halves.folds[1].test].min()
    *_, last = run_plan(small, shared_workspace(), models={"ridge": added["Ridge"]()})
    assert last.result.headline["rmse"] == pytest.approx(evaluate(small, estimator=Ridge()).headline["rmse"])
    assert [finding.code for finding in added["few_sites"].run(small)] == ["few-sites"]


@pages_with("sh")
def test_commands_succeed(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for line in re.findall(r"(?m)^holdout (.*)", "".join(blocks(page, "sh"))):
        words = [str(ROOT / word) if "/" in word else word for word in shlex.split(line, comments=True)]
        assert CliRunner().invoke(app, words, catch_exceptions=False).exit_code == 0


@pages_with("toml")
def test_study_files_run_on_the_branches_demo(page):
    demo = DEMOS["branches"].study
    for block in blocks(page, "toml"):
        given = tomllib.loads(block)
        data = study_settings(read_study(demo))["data"] | given.get("data", {})
        study = validated(Study, given | {"data": data, "model": given.get("model", {}) | {"trees": 1}})
        plan = plan_study(with_paths(study, demo.parent.joinpath), shared_workspace())
        assert evaluate(plan).headline["rmse"] > 0


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_every_finding_has_an_entry():
    raised = {each.code for each in CHECKS}
    assert raised == set(re.findall(r"(?m)^\| `([a-z-]+)` \|", (ROOT / "docs" / "findings.md").read_text("utf-8")))
