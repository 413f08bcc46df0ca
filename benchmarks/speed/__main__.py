"""python -m benchmarks.speed [PART ...] [--study FILE] prints the tables of docs/performance.md."""

import argparse
import os
import platform
import tempfile
from pathlib import Path

from benchmarks.speed import breadth, doors, fits, geometry, screens
from benchmarks.speed.measure import print_table

PARTS = {
    "fits": fits.against_plain_script,
    "memory": fits.peak_memory,
    "roles": geometry.roles,
    "matched": geometry.matched,
    "screens": screens.screens,
    "doors": doors.doors,
    "breadth": breadth.breadth,
}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}; all if none")
parser.add_argument("--study", type=Path, action="append", default=[], help="a real study to time too; repeat it")
arguments = parser.parse_args()
print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}")
for part in arguments.parts or PARTS:
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["HOLDOUT_HOME"] = str(Path(scratch, "home"))
        print(f"\n## {part}\n")
        given = [arguments.study] if part == "fits" else []
        print_table(PARTS[part](Path(scratch), *given))  # type: ignore[operator]
