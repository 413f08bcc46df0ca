"""Vega-Lite charts -> SVG pictures for one page."""

import re
from collections.abc import Sequence

from holdout_core.views.renderer import rendered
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


def svgs_of(specs: Sequence[Spec], width_px: int) -> list[str]:
    """Pictures that can share one page. A chart with no width of its own is fitted to `width_px`."""
    fitted = {"width": width_px, "autosize": {"type": "fit", "contains": "padding"}}
    sized = [spec | ({} if "width" in spec else fitted) | {"config": _CONFIG} for spec in specs]
    # Every chart numbers its clip paths from 1.
    return [
        re.sub(r'(<clipPath id="|clip-path="url\(#)clip', rf"\1chart{number}-clip", svg).replace(
            "<svg ", _SAME_WIDTH, 1
        )
        for number, svg in enumerate(rendered(sized))
    ]
