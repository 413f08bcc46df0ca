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

# Labels are laid out for the renderer's own Liberation Sans, whose letters are as wide as Arial's and Helvetica's.
# A browser that takes another font scales it until its digits are as wide as theirs, which is 0.556 of the size.
_SAME_WIDTH = '<svg style="font-size-adjust: ch-width 0.556; overflow: visible" '
_CONFIG = {
    "font": "Liberation Sans, Arial, Helvetica, sans-serif",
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
        re.sub(r'(<clipPath id="|clip-path="url\(#)clip', rf"\1chart{number}-clip", svg).replace(
            "<svg ", _SAME_WIDTH, 1
        )
        for number, svg in enumerate(pickle.loads(done.stdout))
    ]
