"""Most cases set each row's error by hand, so that the right answer is plain."""

from dataclasses import astuple

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression

from benchmarks.truth import tables
from benchmarks.truth.__main__ import simulated_lines
from holdout_core.designs.clusters import Clusters
from holdout_core.designs.discs import Disc, Discs
from holdout_core.designs.groups import Groups
from holdout_core.designs.random import Random
from holdout_core.fitting.fitter import Fitter
from holdout_core.fitting.predictions import Predictions
from holdout_core.models.forest import Forest
from holdout_core.models.own import OwnModel
from holdout_core.models.problem import make_problem
from holdout_core.predicting import expected
from holdout_core.reading import table_from_frame
from holdout_core.settings import Data, DeploymentSettings, Holdout
from holdout_core.sites.checked import check_sites
from holdout_core.sites.deployment import at_planned_sites, place_deployment
from holdout_core.sites.features import features_of
from holdout_core.study import Study
from holdout_core.study.plan import make_plan

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

# Sites a kilometre apart, 20 by 20.
X, Y = np.mgrid[:20, :20].reshape(2, -1).astype(float)
SIZE = np.random.RandomState(0).uniform(0, 3, 400)
GRID = pd.DataFrame({"x": X, "y": Y, "size": SIZE, "value": SIZE + np.sin(X / 2), "large": SIZE > 1.5})
ROWS, SITES, CLUSTERS = Random(folds=10), Groups(folds=10), Clusters(folds=10)
# Ten folds train on nine tenths of the rows, for which the RMSE is taken down by 1%.
TEN_FOLDS = 0.9**0.1


def sites_of(target="value", crs="km", frame=GRID):
    return check_sites(table_from_frame(frame), Data(x="x", y="y", crs=crs, target=target, features=("size",)))


def planned(sites, **columns):
    return at_planned_sites(table_from_frame(pd.DataFrame(columns)), sites)


def splits_of(sites, *designs, widths_km=(0,)):
    named = {str(number): design for number, design in enumerate(designs)}
    study = Study(data=sites.data, designs=named, holdout=Holdout(buffers_km=widths_km))
    return make_plan(study, sites, None).splits


def missing_by(sites, design, miss):
    """A design's predictions, wrong by a set amount at each row."""
    (split,) = splits_of(sites, design)
    rows = np.concatenate([fold.test for fold in split.feasible])
    predicted = (sites.target + miss)[rows, None]
    return Predictions(split, predicted, 1, np.ones(1))


def expected_error(headline, every, deployment):
    return expected.expected_error(headline, every, deployment, features_of(headline.split.sites, ["size"]))


def fitted(sites, model, *designs):
    with Fitter() as fitter:
        return list(fitter.cross_validate(make_problem(sites, model, 0), splits_of(sites, *designs)).values())


def alone(tested, deployment):
    return expected_error(tested, [tested], deployment)


def discs_at(*centres):
    return Discs(regions=tuple(Disc(x=x, y=y, radius_km=2) for x, y in centres))


@pytest.fixture(scope="module")
def sites():
    return sites_of()


@pytest.mark.parametrize("stated", [DeploymentSettings(among_sites=True), DeploymentSettings(distance_km=3)])
def test_the_same_miss_everywhere_is_expected_less_a_little_for_training_on_all_rows(sites, stated):
    found = alone(missing_by(sites, SITES, 2), place_deployment(stated, sites))
    assert found.error == pytest.approx(2 * TEN_FOLDS)
    assert found.low < found.error < found.high


def test_errors_count_for_more_near_deployment(sites):
    tested = missing_by(sites, SITES, np.where(X < 10, 1, 3))
    west, east = (alone(tested, planned(sites, x=x, y=np.arange(19) + 0.5)).error for x in (3.5, 15.5))
    assert west < 2 < np.sqrt((1 + 9) / 2) < east


def test_the_nearest_sites_have_no_special_say_about_a_far_deployment(sites):
    tested = missing_by(sites, SITES, np.where(X < 10, 1, 3))
    assert alone(tested, planned(sites, x=[40], y=[10])).error == pytest.approx(np.sqrt(5) * TEN_FOLDS)


def test_the_estimate_moves_from_near_tests_to_far_ones_with_deployment_and_no_further(sites):
    every = [missing_by(sites, ROWS, 1), missing_by(sites, CLUSTERS, 3)]
    uses = [place_deployment(DeploymentSettings(distance_km=km), sites) for km in (0.5, 1.3, 5, 50)]
    close, between, far, beyond = (expected_error(every[1], every, deployment).error for deployment in uses)
    assert close == pytest.approx(TEN_FOLDS)
    assert close < between < far
    assert far == pytest.approx(beyond) == pytest.approx(3 * TEN_FOLDS, rel=0.01)


def test_deployment_at_the_sites_themselves_takes_the_nearest_tests(sites):
    every = [missing_by(sites, ROWS, 1), missing_by(sites, CLUSTERS, 3)]
    assert expected_error(every[1], every, planned(sites, x=X, y=Y)).error == pytest.approx(1, abs=0.05)


def test_discs_that_fell_on_easy_rows_are_scaled_up(sites):
    miss = np.where(X < 10, 1, 2)
    discs, rows = missing_by(sites, discs_at((3, 3), (3, 10), (3, 16)), miss), missing_by(sites, ROWS, miss)
    deployment = place_deployment(DeploymentSettings(distance_km=3), sites)
    assert alone(discs, deployment).error < 1
    assert 1.3 < expected_error(discs, [rows, discs], deployment).error < np.sqrt((1 + 4) / 2)


def test_planned_rows_whose_features_are_hard_raise_the_estimate(sites):
    tested = missing_by(sites, SITES, np.exp(SIZE))
    small, unknown, large, absurd = (
        alone(tested, planned(sites, x=[30], y=[10], **size)).error
        for size in ({"size": [0.5]}, {}, {"size": [2.8]}, {"size": [1e9]})
    )
    assert 2 * small < unknown < large < absurd < np.exp(3)


def test_a_planned_feature_that_is_blank_or_not_a_number_does_no_harm(sites):
    tested = missing_by(sites, SITES, np.exp(SIZE))
    unknown = alone(tested, planned(sites, x=[30], y=[10])).error
    for size in (np.nan, "large"):
        assert alone(tested, planned(sites, x=[30], y=[10], size=[size])).error == pytest.approx(unknown)


def test_a_new_district_is_less_certain_than_filling_in(sites):
    tested = missing_by(sites, SITES, np.random.RandomState(0).normal(size=400))
    among = alone(tested, planned(sites, x=X + 0.5, y=Y + 0.5))
    apart = alone(tested, planned(sites, x=25 + X / 4, y=Y / 4))
    assert apart.high / apart.low > 1.3 * among.high / among.low


def test_two_regions_give_a_figure_and_no_range(sites):
    discs, rows = missing_by(sites, discs_at((3, 3), (15, 15)), 2), missing_by(sites, ROWS, 1)
    found = expected_error(discs, [rows, discs], place_deployment(DeploymentSettings(distance_km=3), sites))
    assert found.error == pytest.approx(2, abs=0.05)
    assert np.isnan([found.low, found.high]).all()


def test_a_perfect_model_is_expected_to_stay_so(sites):
    assert alone(missing_by(sites, SITES, 0), planned(sites, x=[30], y=[10], size=[1])).error == 0


def test_degrees_give_what_kilometres_give():
    def estimate(crs, scale):
        sites = sites_of(crs=crs, frame=GRID.assign(x=X * scale, y=Y * scale))
        deployment = planned(sites, x=15.3 * scale, y=(np.arange(19) + 0.4) * scale)
        return astuple(alone(missing_by(sites, SITES, np.where(X < 10, 1, 3)), deployment))

    assert estimate("EPSG:4326", 1 / 111) == pytest.approx(estimate("km", 1), rel=0.02)


def test_classes_give_a_brier_score():
    sites = sites_of("large", frame=GRID.assign(large=np.where(GRID["value"] > 1.5, "yes", "no")))
    (tested,) = fitted(sites, Forest(features=["size"], trees=10), SITES)
    found = alone(tested, place_deployment(DeploymentSettings(among_sites=True), sites))
    assert found.error == pytest.approx(tested.loss.mean() * TEN_FOLDS**2)
    assert 0 < found.low < found.error < found.high < 1


def test_a_users_own_estimator(sites):
    every = fitted(sites, OwnModel(features=["size"], given=LinearRegression()), ROWS, CLUSTERS)
    found = expected_error(every[1], every, planned(sites, x=X + 22, y=Y, size=SIZE))
    # A line through size leaves the sine.
    assert found.low < np.sqrt(1 / 2) < found.high


def test_the_benchmark_runs_and_beats_random_rows(monkeypatch):
    monkeypatch.setattr("benchmarks.truth.trial.TREES", 5)
    monkeypatch.setattr("benchmarks.truth.__main__._REDRAWS", 1)
    monkeypatch.setattr("benchmarks.truth.__main__.SCENARIOS", [("repeated wells", "whole area")])
    lines = tables.scored(pd.DataFrame(simulated_lines(range(3), disc_counts=(3,))))
    misses = lines.groupby("name")["miss"]
    # Random rows share wells with training, so they miss in every world. Over the whole area, luck plays little part.
    assert misses.max()["expected error"] < misses.min()["random rows"] / 2
    for view in (tables.by_estimate, tables.by_scenario, tables.by_study):
        assert "%" in tables.markdown(view(lines))
