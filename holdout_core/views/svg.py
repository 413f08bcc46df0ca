"""Vega-Lite charts -> SVG, in a process of its own.

The renderer reserves many gigabytes of address space. Where that is limited, as by `ulimit -v` on a cluster, it
aborts its process with no exception to catch.
"""

import pickle
import re
import subprocess
import sys
from collections.abc import Sequence

from holdout_core.basics.errors import HoldoutError
from holdout_core.views.vega import Spec

_CONFIG = {
    "font": "sans-serif",
    "axis": {"labelFontSize": 11, "titleFontSize": 12, "titleFontWeight": "normal", "gridColor": "#eceef0"},
    "legend": {"labelFontSize": 11},
    "text": {"fontSize": 12},
    "view": {"stroke": None},
}
_RENDERER = """
import pickle, sys, vl_convert
specs = pickle.load(sys.stdin.buffer)
pickle.dump([vl_convert.vegalite_to_svg(spec, allowed_base_urls=[]) for spec in specs], sys.stdout.buffer)
"""
_MOST_SECONDS = 300


def svgs_of(specs: Sequence[Spec], width_px: int) -> list[str]:
    """Pictures that can share one page. A chart with no width of its own is fitted to `width_px`."""
    fitted = {"width": width_px, "autosize": {"type": "fit", "contains": "padding"}}
    sized = [spec | ({} if "width" in spec else fitted) | {"config": _CONFIG} for spec in specs]
    # With -P, no file in the current folder is taken for a module.
    command = [sys.executable, "-P", "-c", _RENDERER]
    try:
        done = subprocess.run(
            command, input=pickle.dumps(sized), capture_output=True, check=True, timeout=_MOST_SECONDS
        )
    except (OSError, subprocess.SubprocessError) as error:
        raise HoldoutError(
            "The program that draws the pictures failed, as it does under a limit on memory such as ulimit -v."
        ) from error
    # Every chart numbers its clip paths from 1.
    return [
        re.sub(r'(<clipPath id="|clip-path="url\(#)clip', rf"\1chart{number}-clip", svg)
        for number, svg in enumerate(pickle.loads(done.stdout))
    ]
