"""Starting the dashboard's server."""

import runpy
import sys
from pathlib import Path


def launch(port: int | None, browser: bool, host: str | None) -> None:
    # In a clone the app lies beside the package; in a wheel, in a folder of its own.
    root = Path(__file__).parent.parent
    script = root / "app.py" if (root / "pages" / "parts").is_dir() else root / "holdout_app" / "app.py"
    options = {"port": port, "address": host, "headless": None if browser else "true"}
    sys.argv = ["streamlit", "run", str(script), *(f"--server.{k}={v}" for k, v in options.items() if v)]
    if host:
        # Told no address to show, Streamlit would ask another host for this machine's.
        sys.argv.append("--logger.hideWelcomeMessage=true")
        print(f"Serving on {host}, port {port or 8501}. Each visitor gets a private workspace.")
    runpy.run_module("streamlit", run_name="__main__")
