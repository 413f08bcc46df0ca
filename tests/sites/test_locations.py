import io

import pandas as pd
import pytest

from holdout_core.api import evaluate, plan_folds
from holdout_core.basics.errors import HoldoutError
from holdout_core.checks import data_findings
from holdout_core.dashboard.intake import take_uploads
from holdout_core.dashboard.locations import set_locations
from holdout_core.dashboard.open_studies import OpenStudy
from holdout_core.export import bundle
from holdout_core.export.clean_table import clean_table
from holdout_core.reading import Table, table_from_frame
from holdout_core.settings import Data, Locations, changed
from holdout_core.settings.read_options import ReadOptions
from holdout_core.sites.checked import check_sites, open_data, open_sites
from holdout_core.sites.locations import guess_site_columns
from holdout_core.study import parse_study, paths_in
from holdout_core.study.starter import commented_study, guessed_data
from holdout_core.workspace import studies
from holdout_core.workspace.home import Workspace, shared_workspace

ASSAYS = pd.DataFrame({"hole": list("BABCAC"), "depth": [1, 1, 2, 1, 2, 2], "gold": [0.3, 0.1, 0.4, 0.9, 0.2, 0.7]})
COLLARS = pd.DataFrame(
    {"hole": list("ABC"), "x_km": [0, 10, 25], "y_km": [5, 6, 9], "rock": ["sand", "clay", "sand"], "depth": [7, 9, 4]}
)
ROLES = {"x": "x_km", "y": "y_km", "crs": "km", "site": "hole", "target": "gold"}
ONE_HOLE = {"designs": {"a": {"kind": "discs", "regions": [{"x": 0, "y": 5, "radius_km": 1}]}}, "buffers_km": [0]}
# Saved in another country's way than the assays, and with another name for the ID.
COLLAR_FILE = b"BHID;x_km;y_km;rock\nA;0,5;5;sand\nB;10,25;6;clay\nC;25;9;sand\n"


def joined(assays=ASSAYS, collars=COLLARS):
    data = Data(**ROLES, locations=Locations())
    return check_sites(open_data(data, table_from_frame(assays), table_from_frame(collars)), data)


@pytest.fixture
def stored(tmp_path):
    return take_uploads(Workspace(tmp_path), {"assays.csv": ASSAYS.to_csv(index=False).encode()}, ReadOptions())


def test_the_clean_table_is_the_one_that_a_merge_gives():
    merged = ASSAYS.merge(COLLARS, on="hole", how="left", suffixes=("", " (location)"))
    pd.testing.assert_frame_equal(clean_table(joined()), merged, check_dtype=False)


def test_the_api_takes_a_frame_a_path_or_the_keys(tmp_path):
    COLLARS.to_csv(tmp_path / "same.csv", index=False)
    (tmp_path / "other.csv").write_bytes(COLLAR_FILE)
    for locations in (COLLARS, tmp_path / "same.csv", {"path": tmp_path / "other.csv", "site": "bhid"}):
        plan = plan_folds(ASSAYS, locations=locations, features=["rock"], **ROLES, **ONE_HOLE)
        assert plan.headline.folds[0].test.tolist() == [1, 4]


def test_a_study_file_finds_the_locations_beside_it(tmp_path):
    ASSAYS.to_csv(tmp_path / "assays.csv", index=False)
    (tmp_path / "collars.csv").write_bytes(COLLAR_FILE)
    roles = "\n".join(f'{key} = "{value}"' for key, value in ROLES.items())
    text = f'[data]\npath = "assays.csv"\n{roles}\n[data.locations]\npath = "collars.csv"\nsite = "BHID"\n'
    (tmp_path / "study.toml").write_text(text + '[designs.rows]\nkind = "random"\nfolds = 2')
    plan = plan_folds(tmp_path / "study.toml")
    assert plan.sites.x.tolist() == [10.25, 0.5, 10.25, 25, 0.5, 25]
    assert paths_in(plan.study) == [tmp_path / "assays.csv", tmp_path / "collars.csv"]


def test_unmatched_ids_are_reported_both_ways():
    sites = joined(collars=COLLARS.replace({"hole": {"C": "c"}}))
    lacking, spare = (each for each in data_findings(sites, ()) if each.code == "unmatched-site")
    assert sites.rows.tolist() == [0, 1, 2, 4]
    assert (lacking.level, lacking.message) == ("warn", 'The table of locations lacks 1 site ID, of 2 rows: "C".')
    assert '"C" is not "c"' in lacking.remedy
    assert (spare.level, spare.message) == ("note", 'The table of locations has 1 site with no rows: "c".')


def test_blank_ids_do_not_match_each_other():
    sites = joined(ASSAYS.replace({"hole": {"C": ""}}), COLLARS.replace({"hole": {"C": ""}}))
    assert pd.isna(sites.x).tolist() == [False, False, False, True, False, True]


def test_tables_with_no_id_in_common_are_refused():
    with pytest.raises(HoldoutError, match=r'No site ID in "hole".*"007" is not "7"'):
        joined(ASSAYS.assign(hole="007"), COLLARS.assign(hole=[7, 8, 9]))


def test_a_site_listed_twice_must_agree_in_what_is_used():
    again = COLLARS.iloc[[1]]
    sites = joined(collars=pd.concat([COLLARS, again.assign(rock="silt")]))
    assert sites.x.tolist() == joined().x.tolist()
    with pytest.raises(HoldoutError, match='"B" more than once, with different values of "rock"'):
        data_findings(sites, ("rock",))
    with pytest.raises(HoldoutError, match='"B" more than once, with different values of "y_km"'):
        joined(collars=pd.concat([COLLARS, again.assign(y_km=7)]))


def test_the_site_columns_are_those_with_most_in_common():
    sales = pd.DataFrame({"month": [1, 2] * 4, "shop": [1, 1, 2, 2, 3, 3, 4, 4]})
    branches = pd.DataFrame({"staff": [1, 2, 9, 12], "no": [1, 2, 3, 4]})
    assert guess_site_columns(table_from_frame(sales), table_from_frame(branches)) == ("shop", "no")


def test_without_coordinates_they_are_asked_for(stored):
    assert (stored.study.data.x, stored.study.data.y) == ("", "")
    with pytest.raises(HoldoutError, match="Which columns hold the coordinates"):
        OpenStudy(stored.workspace).sites(studies.load(stored.workspace, stored.id).study.data)
    text = commented_study(guessed_data(table_from_frame(ASSAYS), None, ReadOptions())[0])
    assert '\n# x = ""' in text
    assert not parse_study(text.encode()).data.x


def test_the_dashboard_adds_and_removes_locations(stored):
    set_locations(stored, ("collars.csv", COLLAR_FILE))
    data, opened = studies.load(stored.workspace, stored.id).study.data, OpenStudy(stored.workspace)
    assert (data.x, data.y, data.crs, data.site, data.target) == tuple(ROLES.values())
    assert (data.locations.site, data.features) == ("BHID", ("depth", "rock"))
    assert opened.sites(data).x.tolist() == [10.25, 0.5, 10.25, 25, 0.5, 25]
    assert opened.table(changed(data, site=None)).names == ("hole", "depth", "gold")
    assert set_locations(stored, None).study.data.model_dump() == stored.study.data.model_dump()


def test_a_file_that_cannot_be_joined_is_not_kept(stored):
    with pytest.raises(HoldoutError, match="share no column"):
        set_locations(stored, ("towns.csv", b"town,x,y\nAyr,11,12\nRye,13,14\n"))
    assert not list(stored.folder.rglob("towns.csv"))


def test_a_lock_covers_the_locations(stored):
    set_locations(stored, ("collars.csv", COLLAR_FILE))
    stored = studies.revise(stored, lambda study: changed(study, designs=ONE_HOLE["designs"]))
    stored = studies.lock(stored, OpenStudy(stored.workspace).plan(stored.study))
    with pytest.raises(HoldoutError, match="locked"):
        set_locations(stored, ("collars.csv", COLLAR_FILE.replace(b"25;9", b"26;9")))


def test_a_packed_study_carries_the_locations(tmp_path):
    ASSAYS.to_csv(tmp_path / "assays.csv", index=False)
    COLLARS.to_csv(tmp_path / "collars.csv", index=False)
    settings = {"locations": tmp_path / "collars.csv", "features": ["rock"], "trees": 2, **ROLES, **ONE_HOLE}
    packed = io.BytesIO()
    bundle.pack(evaluate(tmp_path / "assays.csv", **settings), shared_workspace(), "Holes", packed)
    (tmp_path / "collars.csv").unlink()
    arrived = bundle.unpack(packed.getvalue(), Workspace(tmp_path / "colleague"))
    assert open_sites(arrived.study.data).x.tolist() == [10, 0, 10, 25, 0, 25]


def test_a_joined_table_has_its_own_form_of_all_that_a_table_offers():
    plain, both = table_from_frame(ASSAYS), joined().table
    offered = {name for name in (*vars(Table), *vars(plain)) if not name.startswith("_")}
    assert offered - {*vars(type(both)), *vars(both)} == {"find", "has"}
