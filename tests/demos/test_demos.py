import io
import subprocess
import sys

import pandas as pd
import pytest

from holdout_core.demos import DEMOS, sample_houses, simulate
from holdout_core.designs.advice import out_of_reach
from holdout_core.sites.checked import open_sites
from holdout_core.sites.deployment import place_deployment
from holdout_core.study import read_study
from holdout_core.study.plan import make_plan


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


def test_the_house_sample_drops_the_parcel_id_and_keeps_resales_together():
    sales = pd.DataFrame(dict.fromkeys(sample_houses.COLUMNS[1:], 1) | {"id": [907, 31, 907]})
    sample = sample_houses.sample(sales)
    assert sample["home"].tolist() == [1, 2, 1]
    assert "id" not in sample


def test_listing_the_demos_loads_no_heavy_library():
    code = "import sys, holdout_core.demos; sys.exit(bool({'pandas', 'sklearn'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
