import json

import pytest

from holdout_core import HoldoutError
from holdout_core.dashboard.replacement import take_table
from holdout_core.dashboard.roles import with_answer, with_data, with_role
from holdout_core.dashboard.table_files import with_reading
from holdout_core.reading import table_from_frame
from holdout_core.run import plan_study
from holdout_core.settings import Data
from holdout_core.settings.read_options import ReadOptions
from holdout_core.study import Study
from holdout_core.workspace import studies
from tests.builders import contents, survey


def replaced(stored, table, **options):
    said = take_table(stored, "rows", "new.csv", table.to_csv(index=False, **options).encode())
    return " ".join(said), studies.load(stored.workspace, stored.id).study.data


def test_a_lost_target_is_left_unset_and_renamed_coordinates_keep_their_grid(uploaded):
    stored = uploaded(data={"features": ["a", "x", "y"]})
    said, data = replaced(stored, survey().rename(columns={"x": "easting", "y": "northing", "v": "w", "a": "A"}))
    assert (data.x, data.y, data.crs, data.target) == ("easting", "northing", "km", None)
    assert data.features == ("A", "easting", "northing")
    assert '"Predict" was "v", and is now unset.' in said and '"Longitude or x" was "x", and is now "easting".' in said


def test_the_old_layout_and_code_page_are_not_forced_on_the_new_file(uploaded):
    stored = uploaded(data={"read": {"separator": ",", "encoding": "cp1251", "missing": ["tbc"]}})
    said, data = replaced(stored, survey().assign(город="Омск"), sep=";")
    assert data.read == ReadOptions(missing=["tbc"])
    assert 'New columns: "город"' in said and "cell" not in said and "The roles, regions and widths are kept" in said


def test_a_map_file_brings_its_own_system_and_says_so(uploaded):
    stored = uploaded()
    points = [
        {"type": "Feature", "geometry": {"type": "Point", "coordinates": [row.pop("x") / 9, row.pop("y") / 9]}}
        | {"properties": row}
        for row in survey().to_dict("records")
    ]
    said = take_table(
        stored, "rows", "n.geojson", json.dumps({"type": "FeatureCollection", "features": points}).encode()
    )
    assert studies.load(stored.workspace, stored.id).study.data.crs == "EPSG:4326"
    assert "The coordinate system is now WGS 84" in " ".join(said)


def test_an_unrelated_file_and_a_locked_study_are_refused(uploaded):
    stored = uploaded()
    with pytest.raises(HoldoutError, match="none of this study's columns"):
        replaced(stored, survey().add_prefix("other "))
    stored = studies.lock(stored, plan_study(stored.study, stored.workspace))
    before = contents(stored.folder)
    with pytest.raises(HoldoutError, match="locked"):
        replaced(stored, survey(seed=1))
    assert contents(stored.folder) == before
    assert studies.duplicate(stored).lock_id is None


def test_a_wrong_separator_that_is_put_right_costs_no_role(uploaded):
    study = with_data(uploaded().study, target="b", features=["a"])
    wrong = with_reading(study, "rows", ReadOptions(separator=";"))
    assert with_reading(wrong, "rows", ReadOptions()).data == study.data


def test_another_header_line_is_guessed_again(tmp_path):
    path = tmp_path / "two.csv"
    path.write_text("p,q,r,s,t,u\n" + survey().rename(columns={"v": "sales"}).to_csv(index=False))
    study = Study(data=Data(path=path, x="p", y="q", target="u", read=ReadOptions(header_line=1)))
    data = with_reading(study, "rows", ReadOptions(header_line=2)).data
    assert (data.x, data.y, data.target, data.features) == ("x", "y", "sales", ("a", "b"))


@pytest.mark.parametrize(
    ("old", "new", "features"),
    [("v", "a", ("b", "v")), ("id", "a", ("b",)), ("v", "log_v", ("a", "b")), ("log_v", "v", ("a", "b"))],
)
def test_an_old_target_is_a_feature_again_unless_it_is_an_id_or_gives_the_new_one_away(old, new, features):
    table = table_from_frame(survey().assign(log_v=lambda rows: rows.v**0.1))
    study = Study(data=Data(x="x", y="y", target=old, features=["a", "b"]))
    assert with_answer(study, "target", new, table).data.features == features


@pytest.mark.parametrize("features", [{"a"}, {"a", "x", "y"}])
def test_swapping_the_coordinates_leaves_the_features_as_they_were(features):
    study = Study(data=Data(x="x", y="y", features=sorted(features)))
    assert set(with_role(with_role(study, "x", "y"), "y", "x").data.features) == features
