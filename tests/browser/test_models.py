from zipfile import ZipFile

import pandas as pd
from sklearn.linear_model import LinearRegression

from tests.builders import CLUSTERS, ROWS, saved_study


def test_predictions_made_outside_on_the_downloaded_folds_are_ranked(server, new_tab, tmp_path):
    study = saved_study(tmp_path, designs=ROWS | CLUSTERS)
    tab = new_tab(server)
    tab.upload(study, study.with_name("sites.csv"))
    tab.go("Design")
    tab.press("Lock and run")
    tab.go("Models")
    tab.press("Add your own predictions")
    with ZipFile(tab.download("Folds and table")) as folder:
        table, folds = (pd.read_csv(folder.open(name)) for name in ("table.csv", "folds.csv"))

    lines = []
    for _, fold in folds.groupby("fold"):
        train, test = (fold[fold["role"] == role] for role in ("train", "test"))
        model = LinearRegression().fit(table.loc[train["row"], ["a", "x"]], table["v"][train["row"]])
        lines.append(test.assign(predicted=model.predict(table.loc[test["row"], ["a", "x"]])))
    mine = pd.concat(lines)
    mine[1:].to_csv(tmp_path / "short.csv", index=False)
    mine.to_csv(tmp_path / "mine.csv", index=False)

    tab.upload(tmp_path / "short.csv")
    assert f"lacks 1 test row: row {mine['row'].iloc[0]}" in tab.text()
    tab.upload(tmp_path / "mine.csv")
    tab.page.get_by_text("is ranked on the headline").wait_for()
    ranked = tab.table("Headline RMSE")
    error = ((mine["predicted"].to_numpy() - table["v"][mine["row"]]) ** 2).mean() ** 0.5
    assert [line["Model"] for line in ranked] == ["mine", "forest (chosen)"]
    assert abs(float(ranked[0]["Headline RMSE"]) - error) < 0.005
