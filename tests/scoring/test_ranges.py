import numpy as np
import pytest

from benchmarks.truth.coverage import SKEWS, covered
from holdout_core.scoring.ranges import error_range, gap_range

LOSS = np.array([1.0, 3.0, 2.0, 6.0, 1.0, 5.0])
UNIT = np.array([7, 7, 2, 2, 40, 40])
EVEN = np.ones(6)


def test_a_range_surrounds_the_weighted_mean_and_stays_above_zero():
    weight = np.array([1, 1, 1, 1, 2, 2])
    low, high = error_range(LOSS, weight, UNIT)
    assert 0 < low < 3 < high


def test_two_units_give_no_range_however_many_rows_they_have():
    assert np.isnan(error_range(np.arange(1000.0), np.ones(1000), np.arange(1000) % 2)).all()


def test_copies_of_rows_are_no_new_evidence():
    copied = error_range(np.tile(LOSS, 50), np.tile(EVEN, 50), np.tile(UNIT, 50))
    assert copied == pytest.approx(error_range(LOSS, EVEN, UNIT))


def test_a_gap_that_is_the_same_in_every_unit_is_certain():
    assert gap_range(2 * LOSS, LOSS, EVEN, UNIT) == pytest.approx((2, 2))


def test_swapping_the_designs_inverts_the_gap():
    low, high = gap_range(LOSS, LOSS[::-1] + 1, EVEN, UNIT)
    assert gap_range(LOSS[::-1] + 1, LOSS, EVEN, UNIT) == pytest.approx((1 / high, 1 / low))


def test_one_large_loss_stretches_the_upper_end():
    loss = np.r_[np.ones(19), 21]
    low, high = error_range(loss, np.ones(20), np.arange(20))
    assert high / 2 > 2 / low


@pytest.mark.parametrize("loss", [np.zeros(6), np.array([4.0, 0, 0, 0, 0, 0])])
def test_no_range_when_one_unit_or_none_has_any_loss(loss):
    assert np.isnan(error_range(loss, EVEN, UNIT)).all()


@pytest.mark.parametrize(("units", "rows"), [(3, 60), (5, 60), (100, 3)])
def test_ranges_hold_about_nine_times_in_ten_with_unequal_units(units, rows):
    assert covered(units, rows, SKEWS["unequal"], draws=1000, seed=0) == pytest.approx((0.9, 0.9), abs=0.05)
