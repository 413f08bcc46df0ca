from concurrent.futures import ThreadPoolExecutor

import pytest

from holdout_core import HoldoutError, evaluate
from holdout_core.run import plan_study
from holdout_core.settings import DeploymentSettings, changed
from holdout_core.workspace import locks, studies
from tests.builders import contents


def setting(section, **keys):
    return lambda study: changed(study, **{section: changed(getattr(study, section), **keys)})


def deployed(study, path):
    return changed(study, deployment=DeploymentSettings(path=path))


def now(stored):
    return studies.load(stored.workspace, stored.id)


def locked(stored):
    return studies.lock(stored, plan_study(stored.study, stored.workspace))


def test_two_tabs_lose_none_of_each_others_changes(uploaded):
    stored = uploaded()

    def one_more_tree(_):
        studies.revise(stored, lambda study: setting("model", trees=study.model.trees + 1)(study))

    with ThreadPoolExecutor(2) as tabs:
        list(tabs.map(one_more_tree, range(10)))
    assert now(stored).study.model.trees == 13


def test_a_stale_tab_can_neither_lock_nor_change_a_locked_test(uploaded):
    stale = uploaded()
    current = studies.revise(stale, setting("holdout", seed=1))
    with pytest.raises(HoldoutError, match="another tab"):
        locked(stale)
    locked(current)
    with pytest.raises(HoldoutError, match="is locked"):
        studies.revise(stale, setting("holdout", seed=2))
    assert studies.revise(stale, setting("data", features=["a"])).lock_id


def test_unlocking_is_recorded_from_any_tab_and_uses_up_the_reason(uploaded):
    stale = studies.revise(uploaded(), setting("holdout", reason="Once"))
    [key] = locked(stale).data_keys
    stored = studies.unlock(stale)
    assert (stored.lock_id, stored.study.holdout.reason) == (None, "")
    assert [bool(lock.unlocked_at) for lock in locks.history(stored.workspace, key)] == [True]


def test_a_refused_file_is_not_kept_and_takes_no_other_tabs_file_with_it(uploaded):
    stale = uploaded()
    stored = locked(studies.revise_with_file(stale, "planned.csv", b"x,y\n1,2\n", deployed))
    before = contents(stored.folder)

    def refuse(study, path):
        raise HoldoutError("Refused")

    for content in (b"x,y\n1,2\n", b"x,y\n3,4\n"):
        with pytest.raises(HoldoutError, match="Refused"):
            studies.revise_with_file(stale, "planned.csv", content, refuse)
    assert contents(stored.folder) == before


def test_deleting_keeps_the_locks_and_the_fits_that_another_study_uses(uploaded, home):
    first, stale = locked(uploaded()), uploaded()
    evaluate(plan_study(locked(stale).study, stale.workspace))
    fits = sorted(home.glob("fits/*/*"))
    studies.delete(first)
    assert [each.id for each in studies.stored_studies(first.workspace)] == [stale.id]
    assert sorted(home.glob("fits/*/*")) == fits != []
    studies.delete(stale)
    with pytest.raises(HoldoutError, match="deleted"):
        studies.revise_with_file(stale, "planned.csv", b"x,y\n1,2\n", deployed)
    assert {name.split("/")[0] for name in contents(home)} - {"busy"} == {"locks"}


def test_a_damaged_study_does_not_hide_the_others(uploaded):
    damaged, whole = uploaded(), uploaded()
    (damaged.folder / "study.json").write_text("{")
    assert [each.id for each in studies.stored_studies(whole.workspace)] == [whole.id]
    with pytest.raises(HoldoutError, match="damaged"):
        now(damaged)


def test_an_id_is_never_a_path(uploaded):
    stored = uploaded()
    assert studies.load(stored.workspace, f"../studies/{stored.id}") is None


@pytest.mark.parametrize(
    ("name", "plain"), [("../../a.csv", "a.csv"), (r"C:\up\a.csv", "a.csv"), ("..", "file"), ("a\0?.csv", "a__.csv")]
)
def test_plain_name(name, plain):
    assert studies.plain_name(name) == plain
