import pandas as pd

from holdout_core.basics.wording import number


def test_one_click_opens_a_story_whose_numbers_are_those_of_the_files(server, new_tab, tmp_path):
    tab = new_tab(server)
    tab.press("See its story", nth=1)
    told = {}
    while True:
        title = tab.page.locator(".say.heading").inner_text()
        told[title[0]] = tab.page.locator(".say.story").inner_text()
        assert tab.page.locator(".stDeckGlJsonChart canvas, .stVegaLiteChart .marks").count()
        if title.endswith("A fair test"):
            tab.press("0")
            told["no ring"] = tab.page.locator(".say.story").inner_text()
        if tab.button("Next").is_disabled():
            break
        tab.press("Next")
    assert list(told) == ["1", "2", "3", "4", "no ring", "5", "6", "7", "8"]
    assert "simulated" in told["8"]
    tab.page.reload()
    tab.page.get_by_text("8. The truth").wait_for()

    tab.go("Export")
    scores = pd.read_csv(tab.download("Scores by design and width"))
    summary = pd.read_json(tab.download("Summary"), typ="series")
    headline = summary["headline"]
    assert number(headline["random_rmse"]) in told["1"]
    assert number(headline["rmse"]) in told["4"] and number(headline["random_rmse"]) in told["4"]
    no_ring = scores[(scores["design"] == headline["design"]) & (scores["buffer_km"] == 0)]
    assert number(no_ring["rmse"].item()) in told["no ring"]
    assert number(summary["expected"]["rmse"]) in told["6"] and headline["worst_region"] in told["7"]
    assert number(summary["truth"]["rmse"]) in told["8"]

    path = tab.download("Report").rename(tmp_path / "report.html")
    report = new_tab(path.as_uri(), offline=True).page
    names = report.locator("#scores th").all_inner_texts()
    lines = pd.DataFrame(
        [line.locator("td").all_inner_texts() for line in report.locator("#scores tbody tr").all()], columns=names
    )
    for heading, column in {
        "RMSE": "rmse",
        "MAE": "mae",
        "Random rows": "random_rmse",
        "No skill": "baseline_rmse",
    }.items():
        assert lines[heading].tolist() == [number(value) for value in scores[column]]
    said = report.locator("body").inner_text()
    assert all(told[step] in said for step in "12345678")
    assert "Simulated data." in said
    assert report.locator("figure svg").count() >= 9


def test_a_packed_study_opens_for_a_visitor_who_sees_nothing_else(server, new_tab, shops, tmp_path):
    # A name that is not the loopback's own is what a browser sends through a proxy.
    team = server.partition("/?")[0].replace("127.0.0.1", "team.localhost")
    owner = new_tab(server)
    owner.upload(shops(7))
    first = new_tab(team)
    assert "Earlier studies" not in first.text()
    first.press("See its story", nth=2)
    first.go("Export")
    packed = first.download("Packed study").rename(tmp_path / "study.zip")
    verdict = first.page.locator(".say.body").first.inner_text()
    first.page.reload()
    first.button("Packed study").wait_for()

    for other in (owner, first):
        study = next(part for part in other.page.url.partition("?")[2].split("&") if part.startswith("study="))
        second = new_tab(f"{team}/?{study}&visitor=guess")
        assert "How wrong will your model be" in second.text() and "Earlier studies" not in second.text()
    second.upload(packed)
    second.go("Export")
    assert second.page.locator(".say.body").first.inner_text() == verdict
