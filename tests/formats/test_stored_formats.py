"""What a release stored opens whole in every later one. The folders here are never remade: a new format adds one."""

import shutil
from pathlib import Path

import pytest

from holdout_core.export import bundle
from holdout_core.run import plan_study, run_plan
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
    *_, last = run_plan(plan_study(stored.study, workspace), workspace, stored.lock_id)
    # Only the steps of the gap are new: the release stored none.
    plan = last.result.plan
    assert len(grown) == sum(len(split.folds) for split in plan.gap_splits.values() if split not in plan.splits) == 10
    assert [lock.id for lock in last.result.locks] == [stored.lock_id]
    assert last.result.headline["rmse"] == pytest.approx(4.608189639109918)
    assert [attempt.score for attempt in last.result.attempts] == [pytest.approx(4.608189639109918)]
