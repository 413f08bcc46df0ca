"""The link that carries the owner's key: printed in the server's terminal, and opened by the command."""

import os
import sys
import threading
import time
import webbrowser
from functools import cache
from html import escape
from pathlib import Path

import streamlit as st
from streamlit.runtime import Runtime, RuntimeState
from streamlit.web import cli

from holdout_core.workspace.home import owner_key, shared_workspace, write_private


def owner_link() -> str:
    host = st.get_option("server.address")
    if host in (None, "", "0.0.0.0", "::"):
        host = "localhost"
    elif ":" in host:
        host = f"[{host}]"
    scheme = "https" if st.get_option("server.sslCertFile") else "http"
    path = st.get_option("server.baseUrlPath").strip("/")
    root = f"{scheme}://{host}:{st.get_option('server.port')}/{path}".rstrip("/")
    return f"{root}/?key={owner_key()}"


@cache
def print_once(link: str) -> None:
    print(f"\nThis link opens your studies. It holds your key, so keep it to yourself:\n\n  {link}\n", flush=True)


def open_in_browser(link: str) -> None:
    if sys.platform != "linux":
        webbrowser.open(link)
    elif os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"):
        # Here every user can list a browser's arguments, so the key goes by way of a private file.
        page = shared_workspace().root / "open.html"
        write_private(page, f'<meta http-equiv="refresh" content="0; url={escape(link)}">')
        webbrowser.open(page.as_uri())


def serve(script: Path, options: list[str], browser: bool) -> None:
    """Run the server until it is stopped."""

    def announce() -> None:
        # The port is only known once the server has found a free one.
        while not Runtime.exists() or Runtime.instance().state is RuntimeState.INITIAL:
            time.sleep(0.02)
        link = owner_link()
        print_once(link)
        if browser:
            open_in_browser(link)

    threading.Thread(target=announce, daemon=True).start()
    cli.main(["run", str(script), *options], prog_name="streamlit")
