import pytest

from holdout_core.reading import read_table
from holdout_core.settings.read_options import ReadOptions


@pytest.fixture
def saved(tmp_path):
    """Text or bytes -> a file."""

    def save(content, name="sites.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def read(saved):
    """Text or bytes, and options -> a table."""
    return lambda content, name="sites.csv", **options: read_table(saved(content, name), ReadOptions(**options))


@pytest.fixture
def column(read):
    """Cells -> a table in which they are the column v, from line 2 on."""

    def build(*cells, **options):
        rows = [f"{row}\t{row}\t{cell}\n" for row, cell in enumerate(cells)]
        return read("x\ty\tv\n" + "".join(rows), **options)

    return build
