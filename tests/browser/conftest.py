import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from scripts.browser import chromium, open_tab, serving

expect.set_options(timeout=30_000)


@pytest.fixture(scope="session")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("served")) as address:
        yield address


@pytest.fixture
def new_tab(browser):
    """Opens tabs, and fails the test if one calls another host or meets a script error."""
    tabs = []

    def opened(address, **options):
        tabs.append(open_tab(browser, address, **options))
        return tabs[-1]

    yield opened
    for tab in tabs:
        said = tab.page.locator("body").inner_text()
        tab.page.context.close()
        assert (tab.outside, tab.errors) == ([], [])
        assert "stopped on an unexpected" not in said


@pytest.fixture
def shops(tmp_path):
    """Writes simulated shops, three months each. Each seed is other data, with locks of its own."""

    def written(seed, count=300, x="lon", y="lat", origin=(10, 50), size=1.0, area_effect=300):
        random = np.random.RandomState(seed)
        across, up, area = (np.repeat(random.uniform(size=count), 3) for _ in range(3))
        table = {
            "shop_id": np.repeat([f"S{n}" for n in range(count)], 3),
            x: (origin[0] + size * across).round(5),
            y: (origin[1] + 0.6 * size * up).round(5),
            "floor_area": (100 + 300 * area).round(),
            "footfall": random.normal(500, 80, 3 * count).round(),
            "sales": (900 + area_effect * area + 200 * np.sin(9 * across) + random.normal(0, 20, 3 * count)).round(1),
        }
        path = tmp_path / f"simulated_shops_{seed}.csv"
        pd.DataFrame(table).to_csv(path, index=False)
        return path

    return written
