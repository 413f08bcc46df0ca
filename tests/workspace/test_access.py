from dataclasses import replace

import pytest

from holdout_core.workspace.access import Server, is_private

LOCAL = Server("127.0.0.1")
OWN = {"Host": "localhost:8501", "Origin": "http://localhost:8501"}


@pytest.mark.parametrize("headers", [{}, OWN, {"host": "[::1]:8501"}, {"host": "127.0.0.1"}])
def test_the_users_own_browser_is_private(headers):
    assert is_private(LOCAL, headers)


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
    assert not is_private(replace(LOCAL, **settings), OWN)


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
    assert not is_private(LOCAL, OWN | header)
