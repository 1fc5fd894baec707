import numpy as np
import pytest

from promview.geometry import Area
from promview.photos.georeference import read_georeference
from promview.photos.reading import read_info

MODEL, RASTER, GEOGRAPHIC, PROJECTED, PROJECTION, METHOD, UNITS = (
    1024, 1025, 2048, 3072, 3074, 3075, 3076,
)  # fmt: skip
OWN = {MODEL: 1, GEOGRAPHIC: 4326, PROJECTED: 32767, UNITS: 9001}
UTM_33N = [
    {MODEL: 1, PROJECTED: 32633},
    OWN | {PROJECTION: 16033},
    OWN | {PROJECTION: 32767, METHOD: 1, 3080: 15.0, 3081: 0.0, 3082: 500000.0, 3092: 0.9996},
]


@pytest.mark.parametrize("keys", UTM_33N)
def test_utm_however_it_is_spelt(tmp_path, geotiff, keys):
    # On a zone's own meridian, 45° north is 0.9996 of the meridian arc of 4,984,944.378 m.
    path = geotiff(tmp_path / "a.tif", (500_000 - 25, 4_982_950.400 + 20), 0.5, keys)
    info, place = read_info(path), read_georeference(path)
    assert (info.latitude, info.longitude) == pytest.approx((45, 15), abs=2e-7)
    points = np.array([[3.0, 70.0], [90.0, 1.0]])
    assert place.pixels(place.lon_lat(points)) == pytest.approx(points, abs=1e-4)
    assert place.square_metres(Area.rectangle(0, 0, 100, 80)) == pytest.approx(2000 / 0.9996**2)


@pytest.mark.parametrize(("raster", "corner"), [(1, [10, 50]), (2, [9.9995, 50.0005])])
def test_degrees_with_the_tie_at_a_pixels_corner_or_middle(tmp_path, geotiff, raster, corner):
    keys = {MODEL: 2, RASTER: raster, GEOGRAPHIC: 4326}
    place = read_georeference(geotiff(tmp_path / "a.tif", (10, 50), 0.001, keys))
    assert place.lon_lat(np.zeros((1, 2)))[0] == pytest.approx(corner, abs=1e-9)


def test_web_mercator_areas_are_on_the_ground(tmp_path, geotiff):
    path = geotiff(tmp_path / "a.tif", (0, 8_399_738), 1.0, {MODEL: 1, PROJECTED: 3857})  # 60° N
    area = read_georeference(path).square_metres(Area.rectangle(0, 0, 100, 80))
    assert area == pytest.approx(8000 / 4, rel=0.01)


@pytest.mark.parametrize("keys", [{MODEL: 1}, OWN | {METHOD: 99}, {MODEL: 1, PROJECTED: 1}])
def test_an_unknown_system_gives_no_position_rather_than_a_wrong_one(tmp_path, geotiff, keys):
    assert read_info(geotiff(tmp_path / "a.tif", (10, 50), 1.0, keys)).latitude is None


def test_real_geotiffs(shared_data):
    bahamas = read_info(shared_data / "camera-files/rgb1.tif")
    assert (bahamas.latitude, bahamas.longitude) == pytest.approx((25.0, -78.35), abs=0.05)
    mesa = read_info(shared_data / "camera-files/RGBA.uint16.tif")
    assert (mesa.latitude, mesa.longitude) == pytest.approx((36.82, -108.38), abs=0.01)
