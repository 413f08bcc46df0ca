"""Driving the real dashboard in Chromium, for the tests, the benchmarks and the docs' pictures."""

import os
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any
from urllib.parse import urlsplit

from playwright.sync_api import Browser, BrowserContext, Locator, Page, Route, WebSocket, sync_playwright
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

ROOT = Path(__file__).parent.parent
# WebGL is drawn in software. The rest of the page is quicker drawn by the CPU than through that pretend GPU.
_FLAGS = (
    "--disable-gpu-compositing --disable-gpu-rasterization "
    "--use-angle=swiftshader --enable-unsafe-swiftshader --disable-background-networking "
    "--disable-component-update --disable-sync --no-first-run --disable-quic"
)
_PATIENCE_MS = 240_000
# Ticks are counted, not time, so that a busy browser is not taken for a still one. A running script only pauses the
# count, since result pages rerun a fragment every few seconds for as long as they are open.
_UNTIL_STILL = """([quiet, patience]) => new Promise((done, fail) => {
    let ticks = 0
    const began = Date.now()
    const timer = setInterval(() => {
        const app = document.querySelector("[data-testid=stApp]")
        if (document.querySelector("[data-testid=stSkeleton], [data-testid=stProgress]")) ticks = 0
        else if (app?.dataset.testScriptState === "notRunning") ticks += 1
        if (ticks * 20 > quiet) done(clearInterval(timer))
        if (Date.now() - began > patience) fail("The page never settled")
    }, 20)
})"""


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def running(command: Sequence[str], home: Path, port: int) -> Iterator[IO[str]]:
    """Start a server on a workspace, wait until it listens, and give what it prints."""
    environment = os.environ | {"HOLDOUT_HOME": str(home)}
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as server:
        try:
            for _ in range(1200):
                with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.05)
            assert server.stdout
            yield server.stdout
        finally:
            server.kill()


def printed_link(output: IO[str]) -> str:
    return next(line.strip() for line in output if "?key=" in line)


@contextmanager
def serving(home: Path, command: Sequence[str] = (sys.executable, "-m", "holdout_core")) -> Iterator[str]:
    """Start the dashboard on a workspace, and give the link that carries its key."""
    port = free_port()
    with running([*command, "--no-browser", "--port", str(port)], home, port) as output:
        yield printed_link(output)


@contextmanager
def chromium() -> Iterator[Browser]:
    """The system's Chromium or Chrome, or else the one that Playwright has installed."""
    names = (os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        path = next(filter(None, map(shutil.which, names)), None)
        browser = playwright.chromium.launch(executable_path=path, args=_FLAGS.split())
        yield browser
        browser.close()


@dataclass
class Runs:
    """Counts a page's requests to run its script, from Streamlit's messages. Reruns on a timer are left out."""

    asked: int = 0
    begun: int = 0
    answered: int = 0

    def follow(self, connection: WebSocket) -> None:
        connection.on("framesent", self._sent)
        connection.on("framereceived", self._received)

    def _sent(self, frame: Any) -> None:
        message = BackMsg.FromString(frame)
        if message.HasField("rerun_script") and not message.rerun_script.is_auto_rerun:
            self.asked += 1

    def _received(self, frame: Any) -> None:
        message = ForwardMsg.FromString(frame)
        if message.HasField("new_session"):
            self.begun = self.asked
        elif message.HasField("script_finished") and message.script_finished != ForwardMsg.FINISHED_EARLY_FOR_RERUN:
            self.answered = self.begun


@dataclass
class Tab:
    page: Page
    runs: Runs = field(default_factory=Runs)
    outside: list[str] = field(default_factory=list)  # requests for other hosts, all of which are refused
    errors: list[str] = field(default_factory=list)

    def settle(self, quiet_ms: int = 200) -> None:
        """Wait until the server has answered all that the page asked for, and the answer is drawn.

        Some widgets hold a change back for 150 ms and give no sign of it, so the page must also stay quiet that long.
        """
        deadline = time.monotonic() + _PATIENCE_MS / 1000
        while time.monotonic() < deadline:
            before = self.runs.asked, self.runs.answered
            self.page.evaluate(_UNTIL_STILL, [quiet_ms, _PATIENCE_MS])
            if before == (self.runs.asked, self.runs.asked):
                return
        raise TimeoutError("The server never answered")

    def press(self, name: str, nth: int = 0) -> None:
        self.button(name).nth(nth).click()
        self.settle()

    def button(self, name: str) -> Locator:
        return self.page.locator("button:visible").filter(has=self.page.get_by_text(name, exact=True))

    def link(self, page: str) -> Locator:
        return self.page.get_by_test_id("stTopNavLink").filter(has_text=page).last

    def go(self, page: str) -> None:
        self.link(page).click()
        self.settle()

    def choose(self, label: str, option: str) -> None:
        """Type into a list box and take the first match."""
        box = self.page.get_by_role("combobox", name=label).last
        box.click()
        box.fill("")
        box.press_sequentially(option)
        self.page.get_by_role("option").filter(has_text=option).first.click()
        self.settle()

    def upload(self, *paths: Path) -> None:
        asked = self.runs.asked
        with self.page.expect_response(lambda response: response.request.method == "PUT"):
            self.page.locator("input[type=file]").set_input_files(paths)
        # The page asks for a run once the last file has arrived.
        for _ in range(150):
            self.settle()
            if self.runs.asked > asked:
                return
        raise TimeoutError("The upload never finished")

    def spot(self, key: str, across: float, down: float) -> tuple[float, float]:
        """A place on a map, as shares of its width and height."""
        box = self.page.locator(f".st-key-map-{key}").bounding_box()
        assert box
        return box["x"] + across * box["width"], box["y"] + down * box["height"]

    def drag(self, *path: tuple[float, float]) -> None:
        self.page.mouse.move(*path[0])
        self.page.mouse.down()
        for point in path[1:]:
            self.page.mouse.move(*point, steps=3)
        self.page.mouse.up()

    def download(self, name: str) -> Path:
        with self.page.expect_download() as started:
            self.button(name).click()
        return started.value.path()

    def text(self) -> str:
        return self.page.get_by_test_id("stApp").inner_text()

    def scroll_through(self) -> None:
        """Bring into view each part of the page that waits for that."""
        for part in self.page.locator("[class*=st-key-below-]").all():
            part.evaluate("(part) => part.scrollIntoView({ block: 'center' })")
            self.settle()
        self.page.locator("h1").scroll_into_view_if_needed()

    def table(self, heading: str) -> list[dict[str, str]]:
        """The first table with this heading, from the copy that Streamlit keeps for screen readers."""
        if not self.page.locator(f'th:text-is("{heading}")').count():
            self.scroll_through()
        grid = self.page.get_by_test_id("stDataFrame").filter(has=self.page.locator(f'th:text-is("{heading}")')).first
        grid.scroll_into_view_if_needed()
        names = grid.locator("th").all_text_contents()
        lines = grid.locator("tbody tr").all()
        return [dict(zip(names, line.locator("td").all_text_contents(), strict=True)) for line in lines]


def open_tab(browser: Browser, address: str, size: tuple[int, int] = (1280, 720), **options: Any) -> Tab:
    """The first tab of a browser that remembers nothing."""
    return open_tab_in(browser.new_context(viewport={"width": size[0], "height": size[1]}, **options), address)


def open_tab_in(context: BrowserContext, address: str) -> Tab:
    tab = Tab(context.new_page())

    def refuse(route: Route) -> None:
        tab.outside.append(route.request.url)
        route.abort()

    tab.page.route(lambda url: urlsplit(url).hostname not in (urlsplit(address).hostname, "127.0.0.1", None), refuse)
    tab.page.on("websocket", lambda connection: tab.runs.follow(connection))
    tab.page.on("pageerror", lambda error: tab.errors.append(str(error)))
    tab.page.goto(address)
    if address.startswith("http"):
        tab.page.locator("h1").wait_for()
        tab.settle()
    return tab
