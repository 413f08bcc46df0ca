"""Visitors behind nginx, set up as the docs say."""

import os
import re
import shutil
from contextlib import contextmanager
from urllib.parse import urlsplit

import pandas as pd
import pytest

from scripts.browser import ROOT, free_port, running, serving

NGINX = shutil.which("nginx", path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin")


@contextmanager
def proxying(server_port, folder):
    """Gives the proxy's port. It is one process, which keeps all its files in `folder`."""
    [location] = re.findall(r"(?ms)^```nginx\n(.*?)^```", (ROOT / "docs" / "serving.md").read_text("utf-8"))
    port, settings = free_port(), folder / "nginx.conf"
    scratch = " ".join(f"{use}_temp_path {use};" for use in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    server = f"server {{ listen 127.0.0.1:{port}; {location.replace(':8501', f':{server_port}')} }}"
    settings.write_text(
        f"daemon off; master_process off; pid nginx.pid; events {{}} http {{ access_log off; {scratch} {server} }}"
    )
    with running([NGINX, "-p", folder, "-c", settings, "-e", "stderr"], folder, port):
        yield port


@pytest.mark.skipif(not (NGINX or os.environ.get("CI")), reason="nginx is not installed")
def test_visitors_behind_a_proxy_with_a_base_path(home, tmp_path, monkeypatch, new_tab, shops):
    monkeypatch.setenv("STREAMLIT_SERVER_BASE_URL_PATH", "team/holdout")
    table = shops(13, count=30)
    # Over the 1 MB that nginx allows by default.
    pd.read_csv(table).assign(notes="word " * 3000).to_csv(table, index=False)
    with serving(home) as link, proxying(urlsplit(link).port, tmp_path) as port:
        public = f"http://team.localhost:{port}/team/holdout/"
        tab, asked = new_tab(public), []
        tab.page.on("request", lambda request: asked.append(request.url))
        assert "deleted after 7 days" in tab.text()
        tab.press("Workspace link")
        bookmark = tab.page.get_by_test_id("stCode").inner_text().strip()
        assert bookmark.startswith(f"{public}?visitor=")
        tab.page.keyboard.press("Escape")
        tab.upload(table)
        assert "90 rows at 30 sites" in tab.text() and "visitor=" not in tab.page.url
        assert [url for url in asked if url.startswith("http") and not url.startswith(public)] == []
        study = urlsplit(tab.page.url).query
        tab.page.goto("about:blank")

        owner = new_tab(f"{public}?{urlsplit(link).query}&{study}")
        assert "The study at this address is not here" in owner.text() and "private workspace" not in owner.text()
        owner.page.goto(f"{bookmark.replace('/?', '/compare?')}&{study}")
        owner.page.get_by_role("heading").first.wait_for()
        owner.settle()
        assert "No sites are open" not in owner.text() and "is not here" not in owner.text()
