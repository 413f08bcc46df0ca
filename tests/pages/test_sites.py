"""The Sites page, on the files that people bring."""

import io

import pandas as pd

from holdout_core.dashboard.editing import with_design, with_settings
from holdout_core.dashboard.intake import take_uploads
from holdout_core.designs.discs import Discs
from holdout_core.settings.read_options import ReadOptions
from holdout_core.workspace import studies
from holdout_core.workspace.home import shared_workspace
from tests.builders import survey
from tests.pages.driving import current, named, opened, said

SHOPS = survey(12).rename(columns={"id": "shop_id", "x": "x_km", "y": "y_km", "a": "area", "b": "staff", "v": "sales"})
SALES = SHOPS.drop(columns=["x_km", "y_km"])
BRANCHES = SHOPS[["shop_id", "x_km", "y_km"]].drop_duplicates()


def csv(table, name="shops.csv", encoding="utf-8"):
    return name, table.to_csv(index=False).encode(encoding), "text/csv"


def page_of(name, content, _kind=""):
    return opened(take_uploads(shared_workspace(), {name: content}, ReadOptions()).id)


def give(app, label, files):
    return said(named(app.file_uploader, label).set_value(files).run())


def choose(app, label, value):
    return said(named(app.selectbox, label).set_value(value).run())


def test_a_newer_table_keeps_the_study_and_says_what_changed():
    app = page_of(*csv(SHOPS))
    circles = Discs(regions=[{"x": 50, "y": 50, "radius_km": 30}])
    studies.revise(current(app), lambda s: with_settings(with_design(s, "regions", circles), "holdout", buffers_km=[7]))
    before = current(app)
    assert '"empty.csv" could not be used' in give(app, "A corrected", ("empty.csv", b"x\n", "text/csv"))
    assert current(app).study == before.study

    text = give(app, "A corrected", csv(SHOPS.iloc[2:].drop(columns="staff").assign(rent=1), "june.csv"))
    assert '"june.csv" took the place of "shops.csv". It has 22 rows, where there were 24.' in text
    assert 'Taken out of "From these features": "staff"' in text and "(now june.csv): 22 rows at 11 sites" in text
    after = current(app)
    assert (after.study.designs, after.study.holdout) == (before.study.designs, before.study.holdout)
    assert len(studies.stored_studies(after.workspace)) == 1
    text = said(app.button(key="undo").click().run())
    assert "shops.csv: 24 rows" in text and "took the place" not in text


def test_a_study_is_renamed_and_its_copy_outlives_it():
    app = page_of(*csv(SHOPS))
    assert "Spring: 24 rows" in said(named(app.text_input, "The study's name").set_value("Spring").run())
    first = current(app)
    named(app.button, "Duplicate").click().run()
    studies.delete(first)
    assert "Spring (copy): 24 rows" in said(app.run())
    assert "The study at this address is not here" in said(opened(first.id))


def test_a_system_that_the_catalogue_lists_twice_is_found():
    app = page_of(*csv(SHOPS))
    for words in ("UTM 30N", "ETRS89 UTM 33N"):
        said(named(app.text_input, "Its name or code").set_value(words).run())
    said(named(app.button, "ETRS89 / UTM zone 33N (EPSG:25833)").click().run())
    assert current(app).study.data.crs == "EPSG:25833"


def test_another_sheet_is_guessed_again():
    book = io.BytesIO()
    with pd.ExcelWriter(book) as writer:
        SHOPS.assign(Year=[2023, 2024] * 12).to_excel(writer, sheet_name="Shops", index=False)
        SHOPS[:10].set_axis(["well", "east_km", "north_km", "clay", "sand", "gold"], axis=1).to_excel(
            writer, sheet_name="Wells", index=False
        )
    app = page_of("book.xlsx", book.getvalue())
    assert current(app).study.data.time == "Year"
    assert "10 rows at 5 sites" in choose(app, "Sheet or layer", "Wells")
    data = current(app).study.data
    assert (data.x, data.target, data.time, data.features) == ("east_km", "gold", None, ("clay", "sand"))
    assert not named(app.button, "Next").disabled


def test_an_option_set_on_a_refused_file_is_not_used_for_the_next():
    app = opened()
    assert '"notes.csv" could not be used' in give(app, "Your table", [("notes.csv", b"x\n1\n", "text/csv")])
    text = said(named(app.number_input, "Line with the column names").set_value(7).run())
    assert 'Correct "Line with the column names"' in text and "header_line" not in text
    assert "24 rows at 12 sites" in said(named(app.file_uploader, "Your table").upload(*csv(SHOPS)).run())
    assert current(app).study.data.read == ReadOptions()


def test_unknown_coordinates_their_system_and_a_doubtful_target_are_asked_for():
    table = SHOPS.set_axis(["shop_id", "along", "across", "p", "q", "r"], axis=1)
    app = page_of(*csv(table))
    assert "Which columns hold the coordinates?" in said(app) and "Which column should be predicted?" in said(app)
    assert [named(app.selectbox, label).value for label in ("Longitude", "Latitude", "Predict")] == [None] * 3
    choose(app, "Longitude", "along")
    text = choose(app, "Latitude", "across")
    assert 'Choose their "Coordinate system"' in text and "data.crs" not in text
    choose(app, "Coordinate system", "km")
    choose(app, "Predict", "p")
    assert current(app).study.data.features == ("q", "r")
    assert "24 rows at 12 sites" in choose(app, "Predict", "r")
    assert current(app).study.data.features == ("q", "p")


def test_a_column_with_one_stray_word_is_reported_until_the_cell_is_corrected():
    app = page_of(*csv(SHOPS.assign(area=["tbc", *SHOPS.area[1:]])))
    assert "tbc" in said(app) and "found nothing wrong" not in said(app) and "the reading option" not in said(app)
    text = give(app, "A corrected", csv(SHOPS))
    assert '1 cell changed, in "area"' in text and 'can be added to the features: "area"' in text


def test_locations_come_with_the_table_or_afterwards():
    app = opened()
    together = give(app, "Your table", [csv(BRANCHES[1:], "branches.csv"), csv(SALES, "sales.csv")])
    assert "at 11 sites" in together and 'lacks 1 site ID, of 2 rows: "s000"' in together
    assert "24 rows at 12 sites" in give(app, "A corrected or newer table of", csv(BRANCHES, "branches.csv"))
    assert "Which columns hold the coordinates?" in said(named(app.button, "Remove the locations").click().run())
    assert "24 rows at 12 sites" in give(app, "A table with a row for each site", csv(BRANCHES, "branches.csv"))


def test_text_that_is_not_unicode_is_offered_in_each_encoding():
    app = page_of(*csv(SHOPS.rename(columns={"area": "площадь"}), encoding="cp1251"))
    assert 'Read as Windows-1252, it has words such as "ïëîùàäü"' in said(app)
    assert "Cyrillic (cp1251): площадь" in named(app.selectbox, "Which spells").options
    assert "Windows-1252" not in choose(app, "Which spells", "cp1251")
    assert current(app).study.data.features == ("площадь", "staff")


def test_a_refused_width_is_named_by_its_label(uploaded):
    app = opened(uploaded().id).switch_page("pages/design.py").run()
    text = said(named(app.text_input, "Buffer widths").set_value("0, 1, -4").run())
    assert 'Entry 3 of "Buffer widths (km)"' in text and "buffers_km" not in text
