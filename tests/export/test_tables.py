import csv
import re

import pandas as pd
import pytest

from holdout_core import write_results
from holdout_core.export.tables import as_text
from tests.builders import ROWS, evaluated, survey


@pytest.mark.parametrize("dtype", ["str", "category", object])
def test_formulas_are_guarded_and_numbers_are_not(dtype):
    cells = pd.Series(["=1+1", " @a", "-a", "+a", "\tb", "-1.5", "+2e3", "a=b"], dtype=dtype)
    assert list(as_text(cells)) == ["'=1+1", "' @a", "'-a", "'+a", "'\tb", "-1.5", "+2e3", "a=b"]


@pytest.mark.parametrize("target", ["v", "=kind"])
def test_no_cell_of_any_file_runs_in_a_spreadsheet(target, tmp_path, no_report):
    table = survey().assign(id=lambda t: "=" + t.id, **{"=kind": ["=a", "@b"] * 30, "@lab": ["+p"] * 30 + ["-q"] * 30})
    regions = [{"name": name, "x": x, "y": 50, "radius_km": 25} for name, x in (("=west", 25), ("=nowhere", 900))]
    designs = ROWS | {
        "=d": {"kind": "discs", "regions": regions},
        "=g": {"kind": "groups", "column": "@lab", "folds": 2},
    }
    write_results(evaluated(table, target=target, designs=designs, buffers_km=[0, 200]), tmp_path)
    files = list(tmp_path.glob("*.csv"))
    assert len(files) == (9 if target == "v" else 11)
    for path in files:
        cells = [cell for line in csv.reader(path.read_text().splitlines()) for cell in line]
        assert {"table.csv": "'=kind", "gap_steps.csv": "regions"}.get(path.name, "'=d") in cells
        assert [cell for cell in cells if re.match(r"[=@+]|-\D", cell)] == []
