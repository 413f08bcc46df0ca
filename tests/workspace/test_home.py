import os
import stat
import time

import pytest

from holdout_core.workspace import studies
from holdout_core.workspace.home import VISITOR_DAYS, owner_key, shared_workspace, visitor_workspace


def last_used(workspace, days_ago):
    os.utime(workspace.root, (time.time() - days_ago * 86_400,) * 2)


def test_a_token_leads_back_to_its_own_workspace_alone(uploaded, home):
    shared = uploaded()
    (first, token), (second, other) = visitor_workspace(None), visitor_workspace(None)
    assert first != second
    assert len(token) == len(other) >= 32
    assert visitor_workspace(token) == (first, token)
    assert studies.load(first, shared.id) is None
    assert token not in str(first.root)


@pytest.mark.parametrize("made_up", ["", "chosen-by-me", "..", "\udcff"], ids=range(4))
def test_a_token_that_was_not_issued_gets_a_new_one(made_up, home):
    workspace, token = visitor_workspace(made_up)
    assert token != made_up
    assert workspace.root.parent == home / "visitors"


def test_only_abandoned_workspaces_expire():
    (old, old_token), (recent, token) = visitor_workspace(None), visitor_workspace(None)
    last_used(old, VISITOR_DAYS + 0.1)
    last_used(recent, VISITOR_DAYS - 0.1)
    assert visitor_workspace(old_token)[1] != old_token
    assert not old.root.exists()
    before = recent.root.stat().st_mtime
    assert visitor_workspace(token)[0] == recent
    assert recent.root.stat().st_mtime > before


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def test_the_key_lasts_until_its_file_is_deleted(home):
    key = owner_key()
    assert len(key) == 48 and owner_key() == key
    (home / "key").unlink()
    assert owner_key() != key


@pytest.mark.skipif(os.name != "posix", reason="Needs Unix permissions")
def test_a_folder_that_was_there_already_is_made_private(home):
    home.chmod(0o755)
    owner_key()
    assert (mode(home), mode(home / "key")) == (0o700, 0o600)


@pytest.mark.skipif(os.name != "posix", reason="Needs Unix permissions")
def test_a_folder_that_all_users_share_is_left_open_and_its_parts_closed(home):
    home.chmod(0o1777)
    shared_workspace().make()
    assert mode(home) == 0o1777
    assert [mode(home / name) for name in ("studies", "locks", "fits", "visitors")] == [0o700] * 4
