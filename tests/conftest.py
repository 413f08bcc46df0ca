import sys
from dataclasses import dataclass

import pytest

from holdout_core.cli import main
from holdout_core.dashboard.intake import take_uploads
from holdout_core.fitting import work
from holdout_core.settings.read_options import ReadOptions
from holdout_core.workspace.home import shared_workspace
from tests.builders import contents, saved_study


@dataclass
class Done:
    code: int
    said: str


@pytest.fixture
def holdout(monkeypatch, capsys):
    """Run the command in this process. What would be a traceback fails the test."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["holdout", *map(str, arguments)])
        monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")
        with pytest.raises(SystemExit) as stop:
            main()
        return Done(stop.value.code, "".join(capsys.readouterr()))

    return run


@pytest.fixture
def no_report(monkeypatch):
    """Drawing the report takes longer than a small run."""
    monkeypatch.setattr("holdout_core.export.folder.report_html", lambda result: "")


@pytest.fixture
def grown(monkeypatch):
    """A list that gains an entry for each round of trees grown in this process."""
    rounds, fit_round = [], work.fit_round

    def counted(*arguments):
        rounds.append(arguments)
        return fit_round(*arguments)

    monkeypatch.setattr(work, "fit_round", counted)
    return rounds


@pytest.fixture
def uploaded(tmp_path):
    """Sections of a study -> that study, uploaded with its table to the shared workspace."""

    def upload(**sections):
        files = contents(saved_study(tmp_path / "upload", **sections).parent)
        return take_uploads(shared_workspace(), files, ReadOptions())

    return upload
