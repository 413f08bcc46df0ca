"""The process that turns Vega-Lite charts into SVG.

The renderer reserves many gigabytes of address space. Where that is limited, as by `ulimit -v` on a cluster, it
aborts its process with no exception to catch. So it has a process of its own.
"""

import pickle
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from holdout_core.basics.errors import HoldoutError

# It draws an empty chart first, which loads Vega and the fonts while it waits for the real ones.
_PROGRAM = """
import pickle, sys, vl_convert
vl_convert.vegalite_to_svg({"data": {"values": [{}]}, "mark": {"type": "text", "text": "a"}})
specs = pickle.load(sys.stdin.buffer)
pickle.dump([vl_convert.vegalite_to_svg(spec, allowed_base_urls=[]) for spec in specs], sys.stdout.buffer)
"""
_MOST_SECONDS = 300
_FAILED = "The program that draws the pictures failed, as it does under a limit on memory such as ulimit -v."
_waiting: list[subprocess.Popen[bytes]] = []


def _start() -> subprocess.Popen[bytes]:
    # With -P, no file in the current folder is taken for a module.
    command = [sys.executable, "-P", "-c", _PROGRAM]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)


@contextmanager
def warmed_up() -> Iterator[None]:
    """Start the renderer now, on a core that would be idle, for a report that will be wanted inside this block."""
    with _start() as process:
        _waiting.append(process)
        try:
            yield
        finally:
            _waiting.clear()
            process.kill()


def rendered(specs: list[dict[str, Any]]) -> list[str]:
    with _waiting.pop() if _waiting else _start() as process:
        try:
            drawn = process.communicate(pickle.dumps(specs), _MOST_SECONDS)[0]
        except subprocess.TimeoutExpired:
            process.kill()
    if process.returncode:
        raise HoldoutError(_FAILED)
    return pickle.loads(drawn)
