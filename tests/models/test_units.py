"""A score does not depend on the units of a column."""

import numpy as np
import pytest
import sklearn
from sklearn.linear_model import LinearRegression

from holdout_core.models.rescale import rescaling_for
from tests.builders import evaluated, survey


@pytest.mark.parametrize("column", ["a", "v"])
@pytest.mark.parametrize(("factor", "offset"), [(1e-8, 0), (1e-20, 0), (1e20, 0), (1, 1e9), (1, -1e11)])
def test_units_do_not_change_the_score(column, factor, offset):
    table = survey(100)
    usual = evaluated(table, trees=20).headline["r2"]
    table[column] = table[column] * factor + offset
    assert evaluated(table, trees=20).headline["r2"] == pytest.approx(usual, abs=0.02)


@pytest.mark.parametrize(
    "values",
    [
        10 ** np.linspace(-21, -11, 200),
        10 ** np.linspace(-12, 1, 200),
        np.r_[0, 1.7e9 + np.arange(199)],
        np.array([1e-9, 2e-9]),
    ],
    ids=["permeability", "many magnitudes", "timestamps and a zero", "two values"],
)
def test_a_tree_can_tell_rescaled_values_apart(values):
    assert (np.diff(rescaling_for(values).apply(values).astype(np.float32)) > 1e-7).all()


@pytest.mark.parametrize(("middle", "spread"), [(47.5, 0.1), (6_900_000, 2000), (19_000, 30), (0, 0.01), (5e5, 3e5)])
def test_ordinary_columns_are_left_alone(middle, spread):
    assert rescaling_for(np.random.RandomState(0).normal(middle, spread, 200)) is None


@pytest.mark.parametrize("estimator", [None, LinearRegression()], ids=str)
def test_scikit_learns_output_setting_changes_nothing(estimator):
    table = survey().assign(b=list("xyz") * 20)
    with sklearn.config_context(transform_output="pandas"):
        as_frames = evaluated(table, estimator).headline["rmse"]
    assert as_frames == evaluated(table, estimator).headline["rmse"] < 5
