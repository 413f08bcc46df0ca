"""Starting the dashboard's server."""

import importlib
import sys
from pathlib import Path

from holdout_core.workspace.home import owner_key


def launch(port: int | None, browser: bool, host: str | None) -> None:
    # In a clone the app lies beside the package; in a wheel, in a folder of its own.
    root = Path(__file__).parents[2]
    folder = root if (root / "pages" / "parts").is_dir() else root / "holdout_app"
    # A workspace that cannot be written to is reported now, not on the first page.
    owner_key()
    # Left to itself, Streamlit would show and open an address without the key.
    options = ["--server.headless=true", "--logger.hideWelcomeMessage=true"]
    if port:
        options.append(f"--server.port={port}")
    if host:
        options.append(f"--server.address={host}")
        print(f"Serving on {host}. Each visitor gets a private workspace.")
    sys.path.insert(0, str(folder))
    importlib.import_module("pages.parts.link").serve(folder / "app.py", options, browser)
