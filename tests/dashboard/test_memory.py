"""A study that is dropped takes its memory with it, at once: these run with the cycle collector off."""

import gc
import weakref

import pytest

from holdout_core import write_results
from holdout_core.dashboard.editing import with_settings
from holdout_core.dashboard.open_studies import OpenStudies
from holdout_core.workspace import studies
from tests.builders import CLUSTERS, ROWS, discs, evaluated, survey

DESIGNS = ROWS | CLUSTERS | {"d": discs((50, 50, 30)), "m": {"kind": "matched", "folds": 3}}


@pytest.fixture(autouse=True)
def no_collector():
    gc.disable()
    yield
    gc.enable()


def test_a_dropped_result_frees_its_table(tmp_path):
    result = evaluated(designs=DESIGNS, buffers_km=None, size_control=True, deployment=survey(9, 1, seed=1))
    write_results(result, tmp_path)
    watched = [weakref.ref(each) for each in (result.plan.sites.table, result.plan.sites, result.plan.deployment)]
    del result
    assert [each() for each in watched] == [None] * 3


def test_a_closed_study_frees_its_table(uploaded):
    cache, stored = OpenStudies(), uploaded()
    stored = studies.lock(stored, cache.open(stored).plan(stored.study))
    cache.job(stored).wait(60)
    assert cache.job(stored).result.verdict
    table = weakref.ref(cache.open(stored).table(stored.study.data))
    cache.close(stored.workspace, stored.id)
    assert table() is None


def test_the_studies_used_longest_ago_are_closed_past_the_limit(uploaded, monkeypatch):
    cache, three = OpenStudies(), [uploaded() for _ in range(3)]
    monkeypatch.setattr("holdout_core.dashboard.open_studies.MOST_BYTES", 2.5 * cache.open(three[0]).bytes)
    tables = [weakref.ref(cache.open(stored).table(stored.study.data)) for stored in three]
    assert [table() is not None for table in tables] == [False, True, True]


def test_new_features_keep_the_folds(uploaded):
    stored = uploaded()
    opened = OpenStudies().open(stored)
    first, second = (opened.plan(with_settings(stored.study, "data", features=[name])) for name in "ab")
    assert first.headline.folds[0] is second.headline.folds[0]
