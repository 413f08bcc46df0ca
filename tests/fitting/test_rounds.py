from functools import partial

import numpy as np
import pytest

from holdout_core.run import run_plan
from holdout_core.workspace.home import shared_workspace
from tests.builders import ROWS, discs, evaluated, modelled, survey

# Three folds, and no gap steps to add to the count.
random_rows = partial(evaluated, designs=ROWS)
# Five folds of random rows, and five of whole sites.
GAP_FITS = 10


def test_only_new_folds_and_new_trees_are_fitted(grown):
    first = evaluated(trees=25)
    assert len(grown) == 3 + GAP_FITS
    grown.clear()
    assert evaluated(trees=25).scores.equals(first.scores)
    assert len(grown) == 0
    evaluated(trees=25, buffers_km=[0, 25])
    assert len(grown) == 3
    evaluated(trees=26)
    assert len(grown) == 3 + (3 + GAP_FITS)


def test_folds_with_the_same_training_rows_are_fitted_once(grown):
    assert len(evaluated(buffers_km=[0, 0.001]).scored) == 2
    assert len(grown) == 3 + GAP_FITS


@pytest.mark.parametrize(
    "change",
    [
        {"seed": 1},
        {"features": ["b", "a"]},
        {"log_target": True},
        {"regional_average": ["b"]},
        {"neighbour_average": 2},
        {"table": survey().assign(b=1)},
    ],
    ids=lambda change: next(iter(change)),
)
def test_a_changed_model_or_table_is_never_served_from_the_store(change, grown):
    designs = {"d": discs((50, 50, 30))}
    evaluated(designs=designs)
    evaluated(designs=designs, **change)
    assert len(grown) == 2 * (1 + GAP_FITS)


@pytest.mark.parametrize("damage", ["empty", "cut", "flipped", "swapped"])
def test_a_damaged_entry_is_fitted_again(damage, home, grown):
    first = random_rows()
    path, other, _ = sorted(home.glob("fits/*/*.npz"))
    content = path.read_bytes()
    at = content.index(np.load(path)["predicted"].tobytes())
    flipped = content[:at] + bytes([content[at] ^ 1]) + content[at + 1 :]
    path.write_bytes({"empty": b"", "cut": content[:-40], "flipped": flipped, "swapped": other.read_bytes()}[damage])
    assert random_rows().scores.equals(first.scores)
    assert len(grown) == 4


def test_a_cancelled_run_gives_a_preview_and_goes_on_from_it(grown):
    steps = run_plan(modelled(designs=ROWS, trees=30), shared_workspace(), previews=True)
    preview = next(step.result for step in steps if step.result)
    steps.close()
    assert (preview.preview, preview.headline["trees"], len(grown)) == (True, 25, 3)
    assert [attempt.settled for attempt in preview.attempts] == [False]
    result = random_rows(trees=30)
    assert (result.preview, result.headline["trees"], len(grown)) == (False, 30, 6)
    assert [attempt.settled for attempt in result.attempts] == [True]


def test_the_store_drops_the_fits_that_were_used_longest_ago(home, grown, monkeypatch):
    monkeypatch.setattr("holdout_core.fitting.store.MOST_STORED_BYTES", 7 * 16 * 2**10)
    for trees in (3, 4, 3, 5):
        random_rows(trees=trees)
    assert (len(grown), len(list(home.glob("fits/*/*.npz")))) == (9, 6)
    random_rows(trees=3)
    assert len(grown) == 9
