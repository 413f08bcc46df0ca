"""Remake the maps' outlines: python scripts/make_outlines.py countries-10m.json

The input is from the npm package world-atlas 2.0.2, which packs Natural Earth's coasts and borders.
"""

import json
import sys
from pathlib import Path

import numpy as np

topology = json.loads(Path(sys.argv[1]).read_text())
lines = [np.cumsum(arc, axis=0) for arc in topology["arcs"]]
np.savez_compressed(
    Path(__file__).parent.parent / "holdout_core" / "views" / "outlines.npz",
    steps=np.diff(np.concatenate(lines), axis=0, prepend=0).T.astype(np.int32, order="C"),
    lengths=[len(line) for line in lines],
    scale=topology["transform"]["scale"],
    origin=topology["transform"]["translate"],
)
