import pytest

from holdout_core import HoldoutError
from holdout_core.dashboard import editing as settings
from holdout_core.dashboard.roles import with_role
from holdout_core.settings import validated
from holdout_core.study import Study


@pytest.fixture
def study():
    return validated(
        Study,
        {
            "data": {"x": "lon", "y": "lat", "target": "sales", "features": ["area", "staff", "lon", "lat"]},
            "holdout": {"buffers_km": [0, 5], "headline": {"design": "far", "buffer_km": 5}},
            "designs": {"rows": {"kind": "random"}, "far": {"kind": "clusters"}, "wells": {"kind": "groups"}},
        },
    )


@pytest.mark.parametrize("typed", ["0, 2.5, 5", "5 2.5 0", "0;2,5;5", "0km,2.5 km, 5 KM,"])
def test_widths_as_people_type_them(study, typed):
    assert settings.with_widths(study, "far", typed).holdout.buffers_km == (0, 2.5, 5)


@pytest.mark.parametrize("typed", ["-1", "five", "0, 500 m"])
def test_other_words_are_no_widths(study, typed):
    with pytest.raises(HoldoutError, match="buffers_km"):
        settings.with_widths(study, "far", typed)


def test_scattered_sites_take_widths_of_their_own(study):
    study = settings.with_widths(study, "wells", "0, 1")
    assert (study.designs["wells"].buffers_km, study.holdout.buffers_km) == ((0, 1), (0, 5))


def test_the_headline_goes_with_its_width_or_design(study):
    assert settings.with_widths(study, "far", "5, 9").holdout.headline == study.holdout.headline
    assert settings.with_widths(study, "far", "0, 9").holdout.headline is None
    assert settings.with_design(study, "far", None).holdout.headline is None


def test_a_new_target_stops_being_a_feature_and_location_follows_the_coordinates(study):
    assert with_role(study, "target", "staff").data.features == ("area", "lon", "lat")
    assert with_role(study, "x", "east").data.features == ("area", "staff", "east", "lat")


def test_the_three_partitions_use_500_trees_and_no_coordinates(study):
    study = settings.three_partitions(study)
    assert [(design.kind, design.test_share) for design in study.designs.values()] == [
        ("random", 0.2),
        ("groups", 0.2),
        ("clusters", 0.2),
    ]
    assert (study.model.trees, study.data.features) == (500, ("area", "staff"))
