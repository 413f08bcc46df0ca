"""`holdout init` takes roles and reading options, and guesses the rest."""

import tomllib
from pathlib import Path

import pytest

from holdout_core.settings.read_options import ReadOptions

TABLE = "shop,p,q,area,rent,sales\n" + "".join(f"s{i},{i}.5,{i * i},{50 + i % 3},{i % 4}.5,{i * 7}\n" for i in range(8))


@pytest.fixture
def init(holdout, tmp_path, monkeypatch):
    """Arguments, and a table -> how the command ended."""
    monkeypatch.chdir(tmp_path)

    def run(arguments, table=TABLE):
        Path("sites.csv").write_text(table)
        return holdout("init", "sites.csv", *arguments.split())

    return run


def written():
    return tomllib.loads(Path("study.toml").read_text())["data"]


def test_given_roles_leave_the_other_columns_as_features(init, holdout):
    assert init("--x P --y q --crs km --target rent").code == 0
    data = written()
    assert [data[key] for key in ("x", "y", "crs", "target", "site")] == ["p", "q", "km", "rent", "shop"]
    assert data["features"] == ["area", "sales"]
    assert holdout("folds", "study.toml", "--out", "out").code == 0


def test_a_given_feature_is_not_guessed_to_be_the_target(init):
    assert init("--feature sales --feature area").code == 0
    assert (written()["features"], written().get("target")) == (["sales", "area"], None)


def test_a_crs_guessed_for_other_columns_is_not_kept(init):
    assert init("--x p --y q", TABLE.replace("area,rent", "lon,lat")).code == 0
    assert "crs" not in written()


def test_every_reading_option_is_written(init):
    arguments = (
        "--sheet a --header-line 1 --encoding cp1250 --separator tab --decimal . --date-order day-first "
        "--detection-limits zero --keep-codes --missing lost --missing -1 --text-columns area"
    )
    assert init(arguments, TABLE.replace(",", "\t")).code == 0
    read = written()["read"]
    assert read.keys() == ReadOptions.model_fields.keys()
    assert (read["separator"], read["missing"]) == ("\t", ["lost", "-1"])


@pytest.mark.parametrize(
    ("arguments", "said"), [("--target sale", "sales"), ("--crs nowhere", "nowhere"), ("--decimal ;", "decimal")]
)
def test_a_wrong_argument_writes_nothing(init, arguments, said):
    done = init(arguments)
    assert (done.code, said in done.said, Path("study.toml").exists()) == (2, True, False)
