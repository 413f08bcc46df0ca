import errno
import json
import os

import pytest
import shapely

from holdout_core import HoldoutError
from holdout_core.dashboard.intake import take_uploads
from holdout_core.settings.read_options import ReadOptions
from holdout_core.study import paths_in
from holdout_core.workspace import studies
from holdout_core.workspace.home import shared_workspace
from tests.builders import contents, survey

TABLE = survey().to_csv(index=False).encode()


def upload(files):
    return take_uploads(shared_workspace(), files, ReadOptions())


def test_a_table_is_stored_inside_the_workspace_whatever_its_name(home):
    stored = upload({"../../sites.csv": TABLE})
    assert stored.study.data.path.resolve().is_relative_to(stored.folder.resolve())
    assert stored.study.data.path.read_bytes() == TABLE
    assert studies.load(stored.workspace, stored.id).study == stored.study


@pytest.mark.parametrize(
    "files",
    [
        {},
        {"a.csv": b""},
        {"a.csv": b"x\n1\n"},
        {"a.xlsx": b"PK\3\4"},
        {"a.csv": TABLE, "b.csv": TABLE},
        {"s.toml": b"["},
    ],
    ids=range(6),
)
def test_a_bad_upload_leaves_the_workspace_as_it_was(files, uploaded, home):
    uploaded()
    before = contents(home)
    with pytest.raises(HoldoutError):
        upload(files)
    assert contents(home) == before


def test_an_upload_to_a_full_disk_is_refused(monkeypatch, home):
    def full(path, *_):
        raise OSError(errno.EEXIST if os.path.exists(path) else errno.ENOSPC, "No space left on device")  # noqa: PTH110

    monkeypatch.setattr(os, "mkdir", full)
    with pytest.raises(HoldoutError, match="No space left"):
        upload({"sites.csv": TABLE})


@pytest.mark.parametrize("section", ["data", "deployment", "designs"])
def test_an_uploaded_study_cannot_name_a_file_on_the_server(section, uploaded, tmp_path):
    private = tmp_path / ("private.csv" if section == "data" else "private.geojson")
    private.write_bytes(
        TABLE if section == "data" else json.dumps(shapely.box(0, 0, 50, 50).__geo_interface__).encode()
    )
    keys = {"path": str(private)}
    with pytest.raises(HoldoutError, match='needs the file "private'):
        uploaded(**{section: {"d": {"kind": "polygons", **keys}} if section == "designs" else keys})


def test_a_path_finds_the_uploaded_file_of_its_name(uploaded):
    stored = uploaded(data={"path": "../elsewhere/sites.csv"})
    assert [path.is_relative_to(stored.folder) for path in paths_in(stored.study)] == [True]
