import sys

from playwright.sync_api import expect

from scripts.browser import ROOT, free_port, open_tab_in, printed_link, running


def beside(tab, address):
    """A new tab of the same browser."""
    return open_tab_in(tab.page.context, address)


def test_the_key_is_remembered_out_of_sight_and_another_browser_sees_nothing(server, new_tab, shops):
    key = server.partition("key=")[2]
    owner = new_tab(server)
    assert key not in owner.page.url
    owner.upload(shops(11, count=30))
    assert "90 rows at 30 sites" in beside(owner, owner.page.url).text()
    assert key not in str(owner.page.context.cookies())
    visited = owner.page.evaluate("navigation.entries().map((entry) => entry.url)")
    assert visited and key not in str(visited)

    other = new_tab(owner.page.url)
    assert "This browser has a private workspace" in other.text() and "simulated_shops_11" not in other.text()


def test_streamlit_run_works_at_the_bare_address_and_leads_to_earlier_studies(home, uploaded, new_tab, shops):
    earlier, port = uploaded(), free_port()
    command = [sys.executable, "-m", "streamlit", "run", ROOT / "app.py", f"--server.port={port}"]
    with running([*command, "--server.headless=true"], home, port) as output:
        bare = f"http://127.0.0.1:{port}"
        tab = new_tab(bare)
        assert "kept until you delete them" in tab.text() and "it is in the terminal" in tab.text()
        assert "Earlier studies" not in tab.text()
        tab.upload(shops(12, count=30))
        assert "90 rows at 30 sites" in beside(tab, tab.page.url).text()

        keyed = beside(tab, printed_link(output))
        chosen = keyed.page.get_by_role("combobox", name="Earlier studies")
        assert chosen.input_value().startswith(earlier.title)
        keyed.page.get_by_role("link", name="Open them").click()
        expect(keyed.page.get_by_text("opened by its link")).to_be_visible()
        assert chosen.input_value().startswith("simulated_shops_12")
