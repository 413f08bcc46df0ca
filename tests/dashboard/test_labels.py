import ast
from pathlib import Path

import pytest

import holdout_core
from holdout_core import HoldoutError
from holdout_core.dashboard.labels import _PHRASES, LABELS, in_page_words
from holdout_core.designs.discs import Discs
from holdout_core.settings import validated
from holdout_core.settings.read_options import ReadOptions


def test_each_phrase_that_is_reworded_is_still_in_a_message():
    files = [path for path in Path(holdout_core.__file__).parent.rglob("*.py") if path.name != "labels.py"]
    nodes = (node for path in files for node in ast.walk(ast.parse(path.read_text("utf-8"))))
    texts = "\n".join(node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str))
    from_pydantic = "a valid number, unable to parse string as a number"
    assert [phrase for phrase in _PHRASES if phrase not in texts] == [from_pydantic]


def test_each_reading_option_has_a_label():
    assert set(ReadOptions.model_fields) <= set(LABELS)


def test_a_key_inside_a_list_is_named_by_its_label_and_entry():
    with pytest.raises(HoldoutError) as refused:
        validated(Discs, {"regions": [{"x": 0, "y": 0, "radius_km": 1}, {"x": 0, "y": 0, "radius_km": -1}]})
    assert in_page_words(str(refused.value)).startswith('Entry 2 of "Radius (km)" is -1.')
