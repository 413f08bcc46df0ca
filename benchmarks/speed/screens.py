"""The dashboard in Chromium, from a gesture or a click to the redrawn screen."""

import statistics
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from benchmarks.speed.measure import HOLDOUT, Line, process_seconds, simulated_study
from holdout_core.dashboard.editing import with_settings
from holdout_core.study import read_study, study_toml
from scripts.browser import Tab, chromium, open_tab, serving

# From the release of the button until the page's script has ended, every map has its canvas, and frames flow again.
_WATCH = """() => { window.timing = new Promise((done) => addEventListener("pointerup", () => {
    const began = performance.now(), app = document.querySelector("[data-testid=stApp]")
    const count = (selector) => document.querySelectorAll(selector).length
    new MutationObserver(async (_, watcher) => {
        if (app.dataset.testScriptState !== "notRunning") return
        watcher.disconnect()
        const frames = [performance.now()]
        const drawn = () => count(".stDeckGlJsonChart canvas") === count("[class*=st-key-map-]")
        while (frames.length < 5 || frames.at(-1) - frames.at(-5) > 120 || !drawn()) {
            await new Promise(requestAnimationFrame)
            frames.push(performance.now())
        }
        done((frames.at(-4) - began) / 1000)
    }).observe(app, { attributeFilter: ["data-test-script-state"] })
}, { once: true, capture: true })) }"""


def _timed(tab: Tab, act: Callable[[], object]) -> float:
    tab.settle(800)
    tab.page.evaluate(_WATCH)
    act()
    return tab.page.evaluate("window.timing")


def _median(times: list[float]) -> str:
    return f"{statistics.median(times):.2f} s"


def _line(study: Path, home: Path, rows: int) -> Line:
    study.write_text(study_toml(with_settings(read_study(study), "model", trees=1)))
    with chromium() as browser:
        began = time.perf_counter()
        with serving(home) as address:
            tab = open_tab(browser, "about:blank")
            tab.page.goto(address)
            tab.button("See its story").first.wait_for()
            line = {"Simulated rows": f"{rows:,}", "Start to first screen": f"{time.perf_counter() - began:.1f} s"}
            tab.upload(study, study.with_name("simulated.csv"))
            line["Design, first visit"] = _median([_timed(tab, tab.link("Design").click)])
            x, y = tab.spot("editor", 0.5, 0.53)
            moves = [partial(tab.drag, (x, y), (x + step, y + 1)) for step in (8, -9, 10, -8, 7)]
            line["Move a circle"] = _median([_timed(tab, move) for move in moves])
            tab.page.get_by_role("button", name="Pan", exact=True).click()
            line["Pan"] = _median([_timed(tab, move) for move in moves])
            tab.press("Lock and run")
            pages = ("Sites", "Design", "Compare", "Explain", "Export")
            links = [tab.link(page) for page in pages]
            rounds = [[_timed(tab, link.click) for link in links] for _ in range(3)]
            return line | {f"To {page}": _median([each[at] for each in rounds]) for at, page in enumerate(pages)}


def screens(scratch: Path) -> Iterator[Line]:
    for rows in (20_000, 1_000_000):
        line = _line(simulated_study(scratch, rows, 2), scratch / str(rows), rows)
        yield line | {"--help": f"{process_seconds([*HOLDOUT, '--help']):.2f} s"}
