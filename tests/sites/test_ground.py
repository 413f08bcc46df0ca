import numpy as np
import pytest
from pyproj import Transformer

from holdout_core import HoldoutError
from holdout_core.sites.ground import Ground, lonlat_of
from tests.builders import GEOD, all_distances_km, in_degrees

DEGREES = Ground("EPSG:4326")
PLACES = [(10, 45), (180, 0), (-179.9, -60), (0, 90), (30, -89.9)]


@pytest.mark.parametrize("km", [0.001, 1, 100, 3000, 3999, 4100, 10_000, 19_900])
def test_distances_match_the_geodesic(km):
    random = np.random.RandomState(0)
    lon = np.r_[random.uniform(-180, 180, 300), 180, -180, 0, 0, 0]
    lat = np.r_[random.uniform(-90, 90, 300), 0, 70, 90, -90, 0]
    to = GEOD.fwd(lon, lat, random.uniform(0, 360, 305), np.full(305, km * 1000))[:2]
    assert DEGREES.distance_km(DEGREES.points(lon, lat), DEGREES.points(*to)) == pytest.approx(km, rel=1e-3)


@pytest.mark.parametrize(
    ("crs", "lon", "lat"),
    [("EPSG:3857", 20, 70), ("EPSG:2263", -74, 40.7), ("EPSG:27700", -2, 53), ("EPSG:3031", 0, -90)],
)
def test_projected_coordinates_give_ground_distances(crs, lon, lat):
    pair = in_degrees([50, 56], [50, 58], lon, lat)
    ground = Ground(crs)
    x, y = Transformer.from_crs("EPSG:4326", crs, always_xy=True).transform(*pair)
    assert ground.distance_km(*ground.points(x, y)) == pytest.approx(10, rel=1e-3)
    assert np.array(ground.coordinates(ground.points(x, y))) == pytest.approx(np.array([x, y]), abs=0.1)


@pytest.mark.parametrize(("unit", "km"), [("km", 5), ("m", 0.005), ("ft", 0.001524)])
def test_a_local_grid_is_planar(unit, km):
    assert Ground(unit).distance_km(*Ground(unit).points([0, 3], [0, 4])) == pytest.approx(km)


def test_longitudes_may_run_to_360():
    assert DEGREES.points(350, 10) == pytest.approx(DEGREES.points(-10, 10))


def test_a_point_off_the_globe_is_nan():
    assert np.isnan(DEGREES.points([0, np.nan, np.inf], [91, 0, 0])).any(axis=1).all()


@pytest.mark.parametrize("place", PLACES)
def test_nearest_matches_brute_force(place):
    some, others = (in_degrees(*xy, *place) for xy in np.random.RandomState(1).uniform(0, 100, (2, 2, 40)))
    true_km = all_distances_km(*some, *others, degrees=True)
    km, which = DEGREES.nearest(DEGREES.points(*some), DEGREES.points(*others))
    assert km == pytest.approx(true_km.min(axis=1), rel=1e-3)
    assert (which == true_km.argmin(axis=1)).all()


@pytest.mark.parametrize("place", PLACES)
def test_a_ring_keeps_its_radius_and_a_plane_lifts_back(place):
    ring = DEGREES.ring(DEGREES.points(*place), 30)
    assert all_distances_km(*lonlat_of(ring), *place, degrees=True) == pytest.approx(30, rel=1e-3)
    plane = DEGREES.plane(ring)
    assert plane.lift(plane.flatten(ring)) == pytest.approx(ring, abs=1e-3)


@pytest.mark.parametrize("crs", ["miles", "EPSG:999999", "EPSG:4978"])
def test_a_crs_that_is_no_map_is_refused(crs):
    with pytest.raises(HoldoutError, match="not a known map CRS"):
        Ground(crs)
