import os

import pytest

from holdout_core import HoldoutError
from holdout_core.basics.files import staged, write_whole
from tests.builders import contents


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    write_whole(tmp_path / "a", b"old")
    with pytest.raises(HoldoutError, match='write "a": Disk full'), staged(tmp_path / "a") as scratch:
        scratch.write_bytes(b"ne")
        raise OSError(28, "Disk full")
    assert contents(tmp_path) == {"a": b"old"}


def test_only_old_leftovers_are_cleared(tmp_path):
    file, folder, fresh, other = (tmp_path / f".partial-{end}" for end in ("a" * 16, "b" * 16, "c" * 16, "notes"))
    folder.mkdir()
    for path in (file, folder / "inner", fresh, other):
        path.touch()
    for path in (file, folder, other):
        os.utime(path, (0, 0))
    write_whole(tmp_path / "a", b"")
    assert set(tmp_path.iterdir()) == {tmp_path / "a", fresh, other}
