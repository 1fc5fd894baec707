from dataclasses import replace

import cv2
import numpy as np
import pytest
from drawn_flight import METRES, SIZE, Flight, ground
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageOps

from promview.photos.finding import find_photos
from promview.photos.georeference import read_georeference
from promview.photos.placing import features, flights, maps
from promview.photos.placing.poses import Pose, Surface, project, to_lon_lat, to_metres
from promview.photos.placing.shots import Shot
from promview.photos.placing.tags import Tags, read_tags
from promview.photos.reading import read_info


def shots_in(folder):
    paths = [folder / name for name in find_photos(folder)]
    return [
        Shot(path, (i.width, i.height), i.captured_at, i.latitude and (i.longitude, i.latitude))
        for path, i in zip(paths, map(read_info, paths), strict=True)
    ]


def save(pixels, path):
    Image.fromarray(pixels.clip(0, 255).astype(np.uint8)).save(path)


@pytest.mark.parametrize("tags", ["none", "gps", "all"])
def test_every_photo_puts_a_point_in_the_same_place(tmp_path, tags):
    flight, point = Flight(tmp_path, tags), np.array([[350.0, 390]])
    placed = flights.place(shots_in(tmp_path))
    (poses,) = placed.flights
    views = list(flight.views.values())
    found = np.concatenate([pose.to_ground(project(views[i], point)) for i, pose in poses.items()])
    assert len(poses) == 6 and not placed.unplaced and np.ptp(found, axis=0).max() < poses[0].pixel
    if tags == "none":
        assert poses[0].origin is None
    else:
        assert poses[0].pixel == pytest.approx(METRES, rel=0.03)
        assert found[0] == pytest.approx(
            to_metres(flight.lon_lat(point), poses[0].origin)[0], abs=0.5
        )


@pytest.mark.parametrize(("tags", "blank"), [("gps", [1]), ("all", [1, 2]), ("all", range(6))])
def test_water_is_bridged_by_tags(tmp_path, tags, blank):
    flight, point = Flight(tmp_path, tags, blank=blank), np.array([[300.0, 350]])
    (poses,) = flights.place(shots_in(tmp_path)).flights
    assert [i for i in range(6) if poses[i].placed_by == "tags"] == list(blank)
    found = poses[1].to_ground(project(flight.views["1.jpg"], point))
    assert found == pytest.approx(to_metres(flight.lon_lat(point), poses[1].origin), abs=1.5)


@pytest.mark.parametrize(("tags", "blank"), [("gps", range(6)), ("none", [4])])
def test_what_should_overlap_and_cannot_be_placed_is_named(tmp_path, tags, blank):
    Flight(tmp_path, tags, blank=blank)
    assert flights.place(shots_in(tmp_path)).unplaced == list(blank)


def test_places_that_look_alike_stay_apart_by_their_gps(tmp_path):
    Flight(tmp_path, "gps", lines=1)
    here = shots_in(tmp_path)
    there = [
        replace(s, position=(s.position[0] + 0.004, s.position[1]), captured_at=None) for s in here
    ]
    (poses,) = flights.place(here + there).flights
    assert poses[3].camera[0] - poses[0].camera[0] == pytest.approx(253, abs=2)


def test_one_frame_laid_on_many_quadrats_joins_none(tmp_path):
    for seed in range(6):
        photo, inside = ground(99, 500), ground(seed, 500)
        photo[110:-110, 110:-110] = inside[110:-110, 110:-110]
        photo[:60], photo[-60:] = inside[:60], inside[-60:]
        save(photo[seed * 13 :, (5 - seed) * 15 :][:420, :420], tmp_path / f"{seed}.jpg")
    Image.new("RGB", (640, 480), "white").save(tmp_path / "snow.png")
    Image.new("RGB", (3, 2)).save(tmp_path / "speck.png")
    assert flights.place(shots_in(tmp_path)) == flights.Placed()


@pytest.mark.parametrize("lefts", [[0, 2, 1], [0, 1, 70, 71, 70]])
def test_a_fixed_camera_is_no_flight_even_if_knocked(tmp_path, lefts):
    for number, left in enumerate(lefts):
        save(
            ground(0, 500)[:320, left : left + 400] * (1 - number / 10), tmp_path / f"{number}.jpg"
        )
    assert flights.place(shots_in(tmp_path)) == flights.Placed(repeated=list(range(len(lefts))))


def test_a_spot_that_is_photographed_again_from_closer_is_named_and_not_merged(tmp_path):
    save(ground(0, 500), tmp_path / "a.jpg")
    save(cv2.resize(ground(0, 500)[20:350, 150:480], (500, 500)), tmp_path / "b.jpg")
    assert flights.place(shots_in(tmp_path)) == flights.Placed(repeated=[0, 1])


def test_a_flight_among_many_quadrats_is_found_from_a_sample(tmp_path, monkeypatch):
    Flight(tmp_path, lines=2, along=5, prefix="30 ")
    for number in range(90):
        save(ground(number + 1, 100), tmp_path / f"{number}.png")
    read, signature = [], features.signature
    monkeypatch.setattr(features, "signature", lambda *at: read.append(at) or signature(*at))
    assert [len(flight) for flight in flights.place(shots_in(tmp_path)).flights] == [10]
    assert len(read) < 50


def test_maps_lie_by_their_coordinates_and_a_second_visit_stays_apart(tmp_path, geotiff):
    for name, east in (("a", 0), ("b", 60), ("c", 300), ("d", 305)):
        geotiff(tmp_path / f"{name}.tif", (500_000 + east, 5e6), 1.0, {1024: 1, 3072: 32633})
    shots = shots_in(tmp_path)
    placed = maps.place(shots, [read_georeference(shot.path) for shot in shots])
    ((first, second),) = (flight.values() for flight in placed.flights)
    assert second.to_pixels(first.to_ground(np.array([[70.0, 5]])))[0] == pytest.approx(
        [10, 5], abs=0.01
    )
    assert placed.repeated == [2, 3]


@pytest.mark.parametrize(
    ("xmp", "tags"),
    [
        (
            'a:RelativeAltitude="+40.1" a:GimbalYawDegree="-132" a:GimbalPitchDegree="-80"',
            Tags(None, 40.1, -132, 10),
        ),
        ("><a:RelativeAltitude>12</a:RelativeAltitude", Tags(height=12)),
        ('a:RelativeAltitude="nan" a:GimbalPitchDegree="+0.00"', Tags()),
    ],
)
def test_tags_are_read_as_drones_write_them(tmp_path, xmp, tags):
    Image.new("RGB", SIZE).save(tmp_path / "a.jpg", xmp=f"<x:xmpmeta {xmp}>".encode())
    assert read_tags(tmp_path / "a.jpg") == tags


@given(st.floats(-0.1, 0.1), st.floats(-0.2, 0.2), st.floats(-5, 5))
def test_pixels_go_to_the_ground_and_back(bend, tilt, rise):
    slope = Surface((-50, -50), 100, [[[0, rise], [0, rise]]] * 3)
    pose = Pose(SIZE, [[40, 3, 0], [3, -40, 0], [tilt, 0, 1]], (1, 2, 30), bend, surface=slope)
    xy = np.random.default_rng(0).uniform(0, SIZE, (50, 2))
    assert pose.to_pixels(pose.to_ground(xy)) == pytest.approx(xy, abs=0.1)


@given(st.floats(-180, 180), st.floats(-80, 80))
def test_metres_agree_with_the_ellipsoid(longitude, latitude):
    from pyproj import Geod

    ((east, north),) = to_lon_lat(np.array([[300.0, 400]]), (longitude, latitude))
    assert Geod(ellps="WGS84").inv(longitude, latitude, east, north)[2] == pytest.approx(
        500, rel=1e-3
    )
    assert to_metres(np.array([[east, north]]), (longitude, latitude))[0] == pytest.approx(
        [300, 400]
    )


def test_a_photo_that_is_merely_named_between_two_pairs_is_no_gap(tmp_path):
    for seed, names in enumerate([("1", "5"), ("3", "7")]):
        Flight(tmp_path, lines=1, along=2, seed=seed, prefix="x")
        for number, name in enumerate(names):
            with Image.open(taken := tmp_path / f"x{number}.jpg") as photo:
                (ImageOps.mirror(photo) if seed else photo).save(tmp_path / f"{name}.jpg")
            taken.unlink()
    for name in "0246":
        Image.new("RGB", (400, 320), (90, int(name), 40)).save(tmp_path / f"{name}.jpg")
    placed = flights.place(shots_in(tmp_path))
    assert sorted(map(sorted, placed.flights)) == [[1, 5], [3, 7]] and not placed.unplaced
