import io
import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from scipy import ndimage

from scripts.browser import serving

SITES = [(10.0, 60.0), (10.9, 60.1), (10.2, 60.5), (10.6, 60.3), (10.45, 60.05)]
# A style that paints a magenta disc on green wherever there is a site, so each site should hide a disc's middle.
STYLE = {
    "version": 8,
    "sources": {
        "marks": {
            "type": "geojson",
            "data": {"type": "MultiPoint", "coordinates": SITES},
            "attribution": "Simulated streets",
        }
    },
    "layers": [
        {"id": "land", "type": "background", "paint": {"background-color": "#00ff00"}},
        {"id": "marks", "type": "circle", "source": "marks", "paint": {"circle-color": "#ff00ff", "circle-radius": 16}},
    ],
}


@pytest.fixture
def asked(monkeypatch):
    """Serves the style on loopback, and lists the requests for it."""
    paths = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            paths.append(self.path)
            self.send_response(200)
            self.send_header("Access-Control-Allow-Origin", "*")
            self.end_headers()
            self.wfile.write(json.dumps(STYLE).encode())

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setenv("HOLDOUT_MAP_STYLE", f"http://127.0.0.1:{server.server_port}/style.json")
        yield paths
        server.shutdown()


def pixels(tab):
    picture = tab.page.locator(".st-key-map-sites").screenshot()
    return np.asarray(Image.open(io.BytesIO(picture)).convert("RGB"))


def offsets_px(tab):
    """For each of the style's discs, how far from its middle the site is drawn."""
    for _ in range(100):
        magenta = (pixels(tab) == (255, 0, 255)).all(axis=2)
        discs, count = ndimage.label(ndimage.binary_fill_holes(magenta))
        numbers = range(1, count + 1)
        if count and all(((discs == number) & ~magenta).any() for number in numbers):
            middles = np.array(ndimage.center_of_mass(discs > 0, discs, numbers))
            return np.hypot(*(middles - ndimage.center_of_mass(~magenta, discs, numbers)).T)
        tab.page.evaluate("new Promise(requestAnimationFrame)")
    pytest.fail("No street map was drawn with a site on each disc")


def test_the_street_map_draws_when_asked_and_the_sites_line_up(home, asked, new_tab, tmp_path):
    table = pd.DataFrame(SITES * 4, columns=["lon", "lat"]).assign(size=range(20), sales=np.arange(20) ** 1.5)
    table.to_csv(tmp_path / "simulated.csv", index=False)
    with serving(home) as link:
        tab = new_tab(link)
        tab.upload(tmp_path / "simulated.csv")
        switch = tab.page.get_by_text("Street map (tells 127.0.0.1 where you look)")
        assert not asked
        switch.click()
        tab.settle()
        assert offsets_px(tab) == pytest.approx([0] * 5, abs=1.5)
        assert tab.page.get_by_text("Simulated streets").is_visible()

        tab.page.get_by_role("button", name="Zoom out").click()
        tab.settle()
        assert offsets_px(tab) == pytest.approx([0] * 5, abs=1.5)

        switch.click()
        tab.settle()
        assert tab.page.locator(".st-key-map-sites .stDeckGlJsonChart canvas").count() == 1
        assert not (pixels(tab) == (0, 255, 0)).all(axis=2).any()
