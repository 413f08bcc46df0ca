import os
from dataclasses import replace

import pytest

from holdout_core.workspace.access import Keys, Server, admit, is_local
from holdout_core.workspace.home import owner_key, shared_workspace

LOCAL = Server("127.0.0.1")
OWN = {"Host": "localhost:8501", "Origin": "http://localhost:8501"}


@pytest.mark.parametrize("headers", [{}, OWN, {"host": "[::1]:8501"}, {"host": "127.0.0.1"}])
def test_the_users_own_browser_is_local(headers):
    assert is_local(LOCAL, headers)


@pytest.mark.parametrize(
    "settings",
    [
        {"address": None},
        {"address": "0.0.0.0"},
        {"base_url_path": "team"},
        {"enable_cors": False},
        {"cors_allowed_origins": ["https://team.example"]},
        {"allowed_hosts": ["*"]},
        {"browser_address": "team.example"},
    ],
)
def test_a_server_opened_to_others_is_not_whatever_the_headers_say(settings):
    assert not is_local(replace(LOCAL, **settings), OWN)


@pytest.mark.parametrize(
    "header",
    [
        {"X-Forwarded-For": "127.0.0.1"},
        {"Via": "1.1 proxy"},
        {"Host": "localhost.example"},
        {"Host": "[broken"},
        {"Origin": "https://team.example"},
    ],
)
def test_a_request_through_a_proxy_is_not(header):
    assert not is_local(LOCAL, OWN | header)


def visitor_with_a_study(local=False):
    admitted = admit(Keys(), Keys(), local)
    (admitted.workspace.studies / "one").mkdir(parents=True)
    (admitted.workspace.studies / "one" / "study.json").touch()
    return admitted


@pytest.mark.parametrize("local", [True, False])
def test_the_key_opens_the_owners_workspace_and_is_remembered(local):
    first = admit(Keys(), Keys(owner=owner_key()), local)
    assert first.workspace == admit(first.keys, Keys(), local).workspace == shared_workspace()


@pytest.mark.parametrize("wrong", ["", "guess", "Łódź", "\udcff"], ids=range(4))
def test_without_the_key_even_a_local_browser_is_a_visitor(wrong, home):
    admitted = admit(Keys(owner=wrong), Keys(owner=wrong), local=True)
    assert admitted.workspace.root.parent == home / "visitors"
    assert ("not this server's" in admitted.notice) == bool(wrong)
    assert admit(admitted.keys, Keys(), local=True).workspace == admitted.workspace


def test_a_wrong_link_costs_a_browser_none_of_its_keys():
    keys = Keys(owner_key(), visitor_with_a_study().token)
    admitted = admit(keys, Keys("cut-sho", "cut-sho"), local=True)
    assert (admitted.workspace, admitted.keys) == (shared_workspace(), keys)


def test_a_bookmark_opens_and_is_remembered_unless_that_would_lose_studies():
    marked, own = visitor_with_a_study(), visitor_with_a_study()
    fresh = admit(Keys(), marked.keys, local=False)
    assert (fresh.workspace, fresh.keys, fresh.needs_link) == (marked.workspace, marked.keys, False)
    assert "Whoever else has the link" in fresh.notice
    busy = admit(own.keys, marked.keys, local=False)
    assert (busy.workspace, busy.keys, busy.needs_link) == (marked.workspace, own.keys, True)


def test_a_local_browsers_work_never_expires_and_a_visitor_hears_when_theirs_has():
    local, remote = visitor_with_a_study(local=True), visitor_with_a_study()
    for admitted in (local, remote):
        os.utime(admitted.workspace.root, (0, 0))
    assert "deleted after 7 days" in admit(remote.keys, Keys(), local=False).notice
    assert not remote.workspace.root.exists()
    assert admit(local.keys, Keys(), local=True) == local
    assert (local.workspace.studies / "one" / "study.json").exists()
