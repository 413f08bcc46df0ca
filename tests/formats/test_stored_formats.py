"""What a release stored opens whole in every later one. The folders here are never remade: a new format adds one."""

import shutil
from pathlib import Path

import pytest

from holdout_core.export import bundle
from holdout_core.fitting.fitter import Fitter
from holdout_core.fitting.store import RoundStore
from holdout_core.run import check_runnable, plan_study, run_plan
from holdout_core.workspace.home import shared_workspace
from holdout_core.workspace.studies import stored_studies

FORMAT_1 = Path(__file__).parent / "1"


@pytest.mark.parametrize("packed", [False, True])
def test_format_1_opens_with_its_lock_and_no_refit(packed, home, grown):
    workspace = shared_workspace()
    if packed:
        bundle.unpack((FORMAT_1 / "study.zip").read_bytes(), workspace)
    else:
        shutil.copytree(FORMAT_1 / "workspace", home, dirs_exist_ok=True)
    [stored] = stored_studies(workspace)
    plan, released = plan_study(stored.study, workspace), {path.stem for path in home.glob("fits/*/*.npz")}
    with Fitter(RoundStore(workspace.fits(stored.data_keys[-1]))) as fitter:
        fitter.cross_validate(check_runnable(plan)["forest"].problem, plan.splits)
    assert (grown, set(fitter.keys)) == ([], released)

    # The evidence folds and the steps of the gap are fitted now, as that release made none.
    *_, last = run_plan(plan, workspace, stored.lock_id)
    assert [lock.id for lock in last.result.locks] == [stored.lock_id]
    assert last.result.headline["rmse"] == pytest.approx(4.608189639109918)
    assert [attempt.score for attempt in last.result.attempts] == [pytest.approx(4.608189639109918)]
