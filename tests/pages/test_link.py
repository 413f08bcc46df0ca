import pytest

from holdout_core.workspace.home import owner_key
from pages.parts import link


@pytest.mark.parametrize(
    ("settings", "root"),
    [
        ({"server.address": "0.0.0.0"}, "http://localhost:8502/"),
        ({"server.address": "::1", "server.baseUrlPath": "/team/"}, "http://[::1]:8502/team/"),
        ({"server.address": "127.0.0.1", "server.sslCertFile": "cert.pem"}, "https://127.0.0.1:8502/"),
    ],
)
def test_the_link_follows_the_servers_settings(settings, root, monkeypatch):
    monkeypatch.setattr(link.st, "get_option", ({"server.port": 8502, "server.baseUrlPath": ""} | settings).get)
    assert link.owner_link() == f"{root}?key={owner_key()}"


def test_on_linux_the_key_is_not_among_the_browsers_arguments(home, monkeypatch):
    opened = []
    monkeypatch.setattr(link.sys, "platform", "linux")
    monkeypatch.setattr(link.webbrowser, "open", opened.append)
    monkeypatch.setenv("DISPLAY", ":0")
    link.open_in_browser("http://127.0.0.1:8501/?key=secret")
    assert opened == [(home / "open.html").as_uri()]
    assert "url=http://127.0.0.1:8501/?key=secret" in (home / "open.html").read_text()
