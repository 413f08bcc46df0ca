import json

import pytest

from holdout_core import HoldoutError
from holdout_core.workspace import history, studies
from tests.workspace.test_studies import deployed, locked, now, setting


def seeded(stored, *seeds):
    for seed in seeds:
        stored = studies.revise(stored, setting("holdout", seed=seed))
    return stored


def test_undo_and_redo_walk_the_edits_from_any_tab_and_stop_at_the_ends(uploaded):
    stale = uploaded()
    seeded(stale, 1, 2, 2)
    assert [studies.undo(stale).study.holdout.seed for _ in range(3)] == [1, 0, 0]
    assert now(stale).state == stale.state
    assert [studies.redo(stale).study.holdout.seed for _ in range(3)] == [1, 2, 2]


def test_an_edit_ends_redo_and_a_refused_one_does_not(uploaded):
    stored = studies.undo(seeded(uploaded(), 1))
    with pytest.raises(HoldoutError):
        seeded(stored, -1)
    assert len(now(stored).history.future) == 1
    assert studies.redo(seeded(stored, 5)).study.holdout.seed == 5


def test_a_file_is_kept_for_as_long_as_undo_or_redo_needs_it(uploaded, monkeypatch):
    monkeypatch.setattr(history, "MOST_STEPS", 2)
    stored = uploaded()
    first, second = (
        studies.revise_with_file(stored, "planned.csv", content, deployed).study.deployment.path
        for content in (b"x,y\n1,2\n", b"x,y\n3,4\n")
    )
    assert studies.undo(stored).study.deployment.path.read_bytes() == b"x,y\n1,2\n"
    assert studies.redo(stored).study.deployment.path.read_bytes() == b"x,y\n3,4\n"
    assert len(seeded(stored, 1, 2).history.past) == 2
    assert (first.exists(), second.exists(), stored.study.data.path.exists()) == (False, True, True)


def test_the_last_edit_of_a_study_too_large_for_the_history_can_be_undone(uploaded, monkeypatch):
    monkeypatch.setattr(history, "MOST_BYTES", 10)
    stored = seeded(uploaded(), 1, 2, 3)
    assert [studies.undo(stored).study.holdout.seed for _ in range(2)] == [2, 2]


def test_undo_waits_for_an_unlock_and_brings_back_no_spent_reason(uploaded):
    stale = seeded(studies.revise(uploaded(), setting("holdout", reason="Once")), 1)
    locked(stale)
    with pytest.raises(HoldoutError, match="is locked"):
        studies.undo(stale)
    holdout = studies.undo(studies.unlock(stale)).study.holdout
    assert (holdout.seed, holdout.reason) == (0, "")


def test_a_record_with_no_history_opens(uploaded):
    stored = seeded(uploaded(), 1)
    record = json.loads((stored.folder / "study.json").read_text())
    del record["history"]
    (stored.folder / "study.json").write_text(json.dumps(record))
    assert studies.undo(stored).study.holdout.seed == 1
