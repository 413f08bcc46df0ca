import copy
import random
import warnings
from datetime import date

import pytest
import tomli_w

from holdout_core import HoldoutError
from holdout_core.checks import plan_findings
from holdout_core.run import check_runnable, plan_study
from holdout_core.study import parse_study, read_study, study_toml
from holdout_core.workspace.home import shared_workspace
from tests.builders import GRID, MODEL, discs, saved_study, survey

DATA = '[data]\nx = "x"\ny = "y"\n'
DESIGNS = [
    {"kind": "random", "test_share": 0.3, "repeats": 2},
    {"kind": "groups", "column": "part", "folds": 2, "buffers_km": [1]},
    {"kind": "clusters", "folds": 2, "space": "features", "test_share": 0.5},
    discs((50, 50, 30)),
    {"kind": "discs", "count": 2, "radius_km": 9},
    {"kind": "polygons", "regions": [{"name": "A", "points": [[0, 0], [90, 0], [0, 90]]}]},
    {"kind": "polygons", "regions": [{"wkt": "POLYGON ((0 0, 90 0, 0 90, 0 0))"}]},
    {"kind": "blocks", "size_km": 30, "folds": 2, "shape": "hexagon"},
    {"kind": "leave_one_out", "count": 3, "match": True},
    {"kind": "matched", "folds": 2, "max_share": 0.9},
    {"kind": "given", "column": "part"},
]
DEPLOYMENTS = [{"distance_km": 9}, {"path": "sites.csv"}, {"area": [[0, 0], [9, 0], [0, 9]]}, {"among_sites": True}]
ODD = [
    *(0, 1, 2, -1, 0.5, 1e-300, 39_999, 1e12, 2**62, float("nan"), float("inf"), True, date(1, 1, 1), date(9999, 1, 1)),
    *("", " ", "\0", "long" * 99, ".", "x", "id", "day", "blank", "m", "EPSG:4326", "elbow", "classification"),
    *([], [[]], ["blank"], ["day"], ["id"], ["y"], [1, "a"], {}, {"a": 1}, "POLYGON ((0 0, 1 nan, 0 1, 0 0))"),
]


def study_with(design, deployment):
    return {
        "format": 1,
        "data": {"path": "sites.csv", **GRID, **MODEL, "time": "day", "depth": "b", "breakdown": ["part"]}
        | {"task": "regression", "catchment_km": 1, "read": {"encoding": "utf-8", "header_line": 1}},
        "deployment": deployment,
        "holdout": {"buffers_km": [0, 5], "test_from": date(2024, 1, 1), "seed": 1},
        "model": {"trees": 3, "log_target": True, "regional_average": ["part"]},
        "designs": {"d": design},
    }


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (DATA + 'tagret = "v"', 'Did you mean "target"'),
        (DATA + "[holdot]", 'Did you mean "holdout"'),
        (DATA + '[data.read]\nshet = "a"', 'Did you mean "sheet"'),
        (DATA + '[designs.d]\nkind = "disks"', 'Did you mean "discs"'),
        (DATA + "[designs.d]\nfolds = 3", "designs.d has no kind"),
        (DATA + '[designs.d]\nkind = "random"\nfolds = 1', "designs.d.folds is 1"),
        (DATA + '[designs.d]\nkind = "random"\nfolds = 3\ntest_share = 0.2', "cannot go together"),
        (DATA + '[designs.d]\nkind = "discs"\ncount = 3', "radius_km"),
        (DATA + '[designs.d]\nkind = "discs"\nregions = [{x = 1, y = 1}]', r"\(item 1\).radius_km is missing"),
        (DATA + "[holdout]\nbuffers_km = 5", "list in"),
        (DATA + "[holdout]\nseed = " + "9" * 5000, "not valid TOML"),
        ("format = 2\n" + DATA, "has format 2"),
        ("[data]\nx = “x”", "straight quotes"),
        ("", "data is missing"),
    ],
    ids=range(14),
)
def test_an_error_names_the_key_and_the_remedy(text, said):
    with pytest.raises(HoldoutError, match=said):
        parse_study(text.encode())


@pytest.mark.parametrize("design", DESIGNS, ids=lambda design: design["kind"])
def test_a_written_study_reads_back_the_same(design):
    study = parse_study(tomli_w.dumps(study_with(design, DEPLOYMENTS[2])).encode())
    assert parse_study(study_toml(study).encode("utf-8-sig")).model_dump() == study.model_dump()


def slots(value):
    for key in list(value) if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from slots(value[key])


def mangled(chance):
    study = copy.deepcopy(study_with(chance.choice(DESIGNS), chance.choice(DEPLOYMENTS)))
    for holder, key in chance.sample(list(slots(study)), chance.randint(1, 2)):
        holder[key] = copy.deepcopy(chance.choice(ODD))
        if isinstance(holder, dict) and chance.random() < 0.3:
            del holder[key]
    content = bytearray(tomli_w.dumps(study).encode())
    if chance.random() < 0.2:
        content[chance.randrange(len(content))] = chance.randrange(256)
    return content


def test_a_mangled_study_gives_a_plan_or_the_products_own_error(tmp_path):
    table = survey(12).assign(day=["2023-01-01", "2024-01-01"] * 12, part=list("ppqq") * 6, blank="")
    path, outcomes = saved_study(tmp_path, table), []
    for seed in range(600):
        path.write_bytes(mangled(random.Random(seed)))
        try:
            with warnings.catch_warnings(action="error", category=RuntimeWarning):
                plan = plan_study(read_study(path), shared_workspace())
                plan_findings(plan)
                check_runnable(plan)
            outcomes.append("plan")
        except HoldoutError:
            outcomes.append("refusal")
    assert min(outcomes.count("plan"), outcomes.count("refusal")) > 30
