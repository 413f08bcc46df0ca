"""The land, water, borders and towns behind a map, cut and simplified to its view. A local grid has none."""

from dataclasses import dataclass, field

import numpy as np
import shapely

from holdout_core.basics.kept import kept
from holdout_core.sites.ground import lonlat_of
from holdout_core.views import atlas, palette
from holdout_core.views.projection import Projection, View
from holdout_core.views.scene import Fills, Lines

CREDIT = "Map: GSHHG, Natural Earth, GeoNames"
_KM_PER_DEGREE = 111.2
_MERCATOR_MOST_LAT = 85.0
_STEP_PX = 0.9  # how far a simplified line may stray
_MOST_STEPS_ACROSS = 900
_PROVINCES_MOST_KM_PER_PIXEL = 16


@dataclass(frozen=True)
class Basemap:
    fills: list[Fills] = field(default_factory=list)
    lines: list[Lines] = field(default_factory=list)


@kept(16)
def basemap_of(projection: Projection, frame: View, per_pixel: float) -> Basemap:
    """What lies in `frame`, with the detail that shows at `per_pixel` units to a pixel."""
    if projection.ground.is_local:
        return Basemap()
    window = _window(projection, frame)
    if not window.area:
        return Basemap()
    km_per_pixel = per_pixel * projection.km_per_unit(frame)
    step_deg = _STEP_PX * km_per_pixel / _KM_PER_DEGREE
    # A polar window can take in far more than the frame shows.
    step_deg = max(step_deg, window.area**0.5 / _MOST_STEPS_ACROSS)

    def drawn(shape: shapely.Geometry) -> np.ndarray:
        # Parallels curve on a polar map, so long edges are cut up first.
        flat = shapely.transform(shape.segmentize(1), projection.flatten_lonlat)
        flat = shapely.make_valid(flat, method="structure", keep_collapsed=False)
        flat = flat.intersection(shapely.box(*frame.bounds))
        return shapely.simplify(shapely.get_parts(flat), per_pixel / 2)

    def filled(shape: shapely.Geometry, colour: str) -> Fills:
        parts = drawn(shape)
        rings = [shapely.get_rings(part) for part in parts[shapely.area(parts) > 3 * per_pixel**2]]
        return Fills("", colour, [list(map(shapely.get_coordinates, each)) for each in rings])

    def borders(layer: str, colour: str, width_px: float) -> Lines:
        sides = [drawn(side.intersection(window)) for side in atlas.shapes_in(layer, window, step_deg)]
        return Lines(
            "", colour, [shapely.get_coordinates(part) for side in sides for part in side if part.length], width_px
        )

    water = window
    for land in atlas.shapes_in("land", window, step_deg):
        water = water.difference(land)
    lines = [borders("countries", palette.COUNTRY_BORDER, 1)]
    if km_per_pixel < _PROVINCES_MOST_KM_PER_PIXEL:
        lines.insert(0, borders("provinces", palette.PROVINCE_BORDER, 0.8))
    return Basemap([filled(window, palette.LAND), filled(water, palette.WATER)], lines)


def _window(projection: Projection, frame: View) -> shapely.Geometry:
    """Longitudes and latitudes that cover a frame. They run on past 180, so that the date line is no edge."""
    if projection.middle_lon is None:
        return _polar_window(projection, frame)
    corners = projection.lonlat(np.clip(np.reshape(frame.bounds, (2, 2)), -1e5, 1e5))
    # Just short of the back of the world, where east and west are the same place.
    reach = np.array([179.999, _MERCATOR_MOST_LAT])
    middle = np.array([projection.middle_lon, 0])
    return shapely.box(*np.clip(corners, middle - reach, middle + reach).ravel())


def _polar_window(projection: Projection, frame: View) -> shapely.Geometry:
    lon, lat = map(float, lonlat_of(projection.plane.lift(np.zeros(2))))
    # The point opposite the middle is the whole rim of this projection, so its surroundings are left out.
    world = shapely.box(lon - 180, -90, lon + 180, 90)
    for back in (lon - 180, lon + 180):
        world = world.difference(shapely.box(back - 15, -lat - 15, back + 15, -lat + 15))
    world = world.intersection(shapely.box(lon - 180, lat - 165, lon + 180, lat + 165))

    left, bottom, right, top = frame.bounds
    grid = np.meshgrid(np.linspace(left, right, 41), np.linspace(bottom, top, 41))
    assert projection.plane.proj
    lons, lats = projection.plane.proj(*grid, inverse=True)
    if not np.isfinite(lats).any():
        return shapely.Polygon()
    if not np.isfinite(lats).all():
        return world
    margin = max(frame.width, frame.height) / 40 / _KM_PER_DEGREE
    east = (lons - lon + 180) % 360 - 180
    # Round a pole, or across the back of the world, every longitude is in view.
    least, most = (east.min() - margin, east.max() + margin) if np.ptp(east) < 120 else (-180, 180)
    return world.intersection(shapely.box(lon + least, lats.min() - margin, lon + most, lats.max() + margin))
