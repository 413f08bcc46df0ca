import io
import subprocess
import sys

import pandas as pd
import pytest

from benchmarks.demos import result_of, simulated_again, steps
from holdout_core.demos import DEMOS, sample_houses, simulate
from holdout_core.designs.advice import out_of_reach
from holdout_core.designs.groups import Groups
from holdout_core.settings import changed
from holdout_core.sites.checked import open_sites
from holdout_core.sites.deployment import place_deployment
from holdout_core.study import read_study
from holdout_core.study.plan import make_plan
from scripts.make_thumbnails import thumbnail


def test_the_shipped_tables_are_what_the_simulation_makes():
    for path, table in simulate.tables().items():
        made = pd.read_csv(io.StringIO(table.to_csv(index=False)))
        pd.testing.assert_frame_equal(pd.read_csv(path), made, rtol=0.002)


@pytest.mark.parametrize("name", DEMOS)
def test_a_demo_is_ready_to_run(name):
    demo = DEMOS[name]
    study = read_study(demo.study)
    sites = open_sites(study.data)
    deployment = place_deployment(study.deployment, sites)
    plan = make_plan(study, sites, deployment)

    assert sites.usable.all()
    assert all(fold.feasible for split in plan.splits for fold in split.folds)
    assert plan.random and plan.headline.kind.guarded
    assert len(demo.summary) < 110
    assert study.data.simulated == ("(simulated)" in demo.title) == ("simulated" in study.data.path.name)
    if study.data.simulated:
        assert all(map(deployment.table.has, (*study.data.features, study.deployment.truth)))
        assert not out_of_reach(plan.splits, deployment)
    else:
        assert study.data.credit


def quick_steps(name, seed, design, width_km, folder):
    study = simulated_again(name, seed, folder)
    designs = {"rows": study.designs["rows"], "sites": Groups(folds=5, buffers_km=(0,)), design: study.designs[design]}
    holdout = {"buffers_km": [0, width_km], "headline": {"design": design, "buffer_km": width_km}}
    result = result_of(changed(study, designs=designs, holdout=holdout, model={"trees": 10}), folder)
    assert result.verdict == "pass"
    return steps(result)


@pytest.mark.parametrize("seed", [simulate.SEED, 200])
def test_the_buffer_matters_among_the_branches(seed, tmp_path):
    found = quick_steps("branches", seed, "districts", 4, tmp_path)
    assert found["rise"] > 0.1 and found["rise_low"] > 0


@pytest.mark.parametrize("seed", [simulate.SEED, 200])
def test_most_of_the_boreholes_gap_comes_with_whole_holes(seed, tmp_path):
    found = quick_steps("boreholes", seed, "prospects", 0.5, tmp_path)
    assert found["sites"] > 1.2 * found["rows"]
    assert found["sites"] - found["rows"] > found["buffer"] - found["sites"]


@pytest.mark.parametrize("name", DEMOS)
def test_a_thumbnail_is_what_the_demos_data_makes(name):
    assert DEMOS[name].thumbnail.read_text("utf-8").split("M") == thumbnail(DEMOS[name]).split("M")


def test_the_house_sample_drops_the_parcel_id_and_keeps_resales_together():
    sales = pd.DataFrame(dict.fromkeys(sample_houses.COLUMNS[1:], 1) | {"id": [907, 31, 907]})
    sample = sample_houses.sample(sales)
    assert sample["home"].tolist() == [1, 2, 1]
    assert "id" not in sample


def test_listing_the_demos_loads_no_heavy_library():
    code = "import sys, holdout_core.demos; sys.exit(bool({'pandas', 'sklearn'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
