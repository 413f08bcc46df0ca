"""The dashboard in Chromium, from a gesture or a click to the redrawn screen."""

import re
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from benchmarks.speed.measure import Line, simulated_study
from holdout_core.dashboard.editing import with_settings
from holdout_core.demos import DEMOS
from holdout_core.study import read_study, study_toml
from scripts.browser import Tab, chromium, free_port, open_tab, running, serving

# For as long as a user might read the opening page.
_READING_MS = 3000

# From the release of the button until the page's script has ended and the last slow frame is over. A map is drawn
# after its canvas appears, so the watch goes on until the frames have flowed for a while.
_WATCH = """() => { window.timing = new Promise((done) => addEventListener("pointerup", () => {
    const began = performance.now(), app = document.querySelector("[data-testid=stApp]")
    new MutationObserver(async (_, watcher) => {
        if (app.dataset.testScriptState !== "notRunning") return
        watcher.disconnect()
        let busyUntil = performance.now(), last = busyUntil
        while (last - busyUntil < 1500) {
            await new Promise(requestAnimationFrame)
            const now = performance.now()
            if (now - last > 50 || app.dataset.testScriptState !== "notRunning") busyUntil = now
            last = now
        }
        done((busyUntil - began) / 1000)
    }).observe(app, { attributeFilter: ["data-test-script-state"] })
}, { once: true, capture: true })) }"""


def _timed(tab: Tab, act: Callable[[], object]) -> float:
    tab.settle(800)
    tab.page.evaluate(_WATCH)
    act()
    return tab.page.evaluate("window.timing")


def _median(times: list[float]) -> str:
    return f"{statistics.median(times):.2f} s"


def _floor(home: Path) -> tuple[float, float]:
    """The bare page's first visit, and the median of its later ones."""
    port, app = free_port(), Path(__file__).with_name("floor_app.py")
    command = [sys.executable, "-m", "streamlit", "run", str(app), "--server.headless=true", f"--server.port={port}"]
    with running(command, home, port), chromium() as browser:
        tab = open_tab(browser, f"http://127.0.0.1:{port}")
        first, *later = (_timed(tab, tab.link(page).click) for page in ["Bare", *["Start", "Bare"] * 3])
    return first, statistics.median(later[1::2])


def _beside(own: float, floor: float) -> str:
    return f"{own:.2f} s, {own / floor:.1f}x"


def _demo(home: Path, number: int, floor: float) -> dict[str, str]:
    """On a server and a browser that have shown only the opening page."""
    with serving(home) as address, chromium() as browser:
        tab = open_tab(browser, address)
        tab.settle(_READING_MS)
        to_design = _timed(tab, tab.button("Open").nth(number).click) + _timed(tab, tab.link("Design").click)
        [stated] = re.findall(r"fits, about (\d+ \w+)", tab.text())
        began = time.perf_counter()
        tab.button("Lock and run").click()
        tab.page.wait_for_function("/flatter|optimistic/.test(document.body.innerText)", polling=100)
        settled = f"{time.perf_counter() - began:.1f} s; it said {stated}"
    return {"Open to Design": _beside(to_design, floor), "Lock and run to the settled result": settled}


def _table(study: Path, home: Path, floor: float) -> dict[str, str]:
    study.write_text(study_toml(with_settings(read_study(study), "model", trees=1)))
    with serving(home) as address, chromium() as browser:
        tab = open_tab(browser, address)
        tab.upload(study, study.with_name("simulated.csv"))
        tab.go("Design")
        x, y = tab.spot("editor", 0.5, 0.53)
        moves = [partial(tab.drag, (x, y), (x + step, y + 1)) for step in (8, -9, 10, -8, 7)]
        line = {"Move a circle": _median([_timed(tab, move) for move in moves])}
        tab.press("Lock and run")
        pages = ("Sites", "Design", "Models", "Predict", "Explain", "Export", "Compare")
        rounds = [[_timed(tab, tab.link(page).click) for page in pages] for _ in range(3)]
        tab.button("Next").scroll_into_view_if_needed()
        line["Change the fold"] = _median([_timed(tab, tab.button("Next").click) for _ in range(5)])
    medians = map(statistics.median, zip(*rounds, strict=True))
    return line | {f"Back to {page}": _beside(own, floor) for page, own in zip(pages, medians, strict=True)}


def screens(scratch: Path) -> Iterator[Line]:
    first, later = _floor(scratch / "floor")
    yield {"Data": "The floor", "Step": "First visit", "Time": f"{first:.2f} s"}
    yield {"Data": "The floor", "Step": "Back to it", "Time": f"{later:.2f} s"}
    for number, demo in enumerate(DEMOS.values()):
        for step, took in _demo(scratch / str(number), number, first).items():
            yield {"Data": demo.title, "Step": step, "Time": took}
    for rows in (2_000, 20_000):
        for step, took in _table(simulated_study(scratch, rows, 2), scratch / str(rows), later).items():
            yield {"Data": f"{rows:,} simulated rows", "Step": step, "Time": took}
