import shutil

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from promview import files
from promview.geometry import Area
from promview.photos.finding import find_photos
from promview.photos.overlaps import Candidate, find_overlaps, project, shared_area
from promview.photos.reading import read_info


def overlaps_in(folder):
    names = find_photos(folder)
    photos = [Candidate(p, files.checksum(p), read_info(p)) for p in (folder / n for n in names)]
    return {(names[o.first], names[o.second]): o for o in find_overlaps(photos)}


def test_frames_of_one_flight_are_laid_on_each_other(tmp_path, scene):
    ground = scene(1600, 900)
    shots = {
        "a.jpg": np.eye(3),
        "m.jpg": np.array([[0.98, 0.17, -420], [-0.17, 0.98, 60], [1e-5, 2e-5, 1]]),  # banking
        "z.jpg": np.array([[-1.0, 0, 640], [0, -1, 780], [0, 0, 1]]),  # the next line, flown back
    }
    for exposure, (name, view) in zip((1, 0.7, 0.9), shots.items(), strict=True):
        shot = cv2.warpPerspective(ground, view, (640, 480)) * exposure
        Image.fromarray(shot.astype(np.uint8)).save(tmp_path / name)
    for seed, name in enumerate("bcno", 1):
        Image.fromarray(scene(640, 480, seed)).save(tmp_path / f"{name}.jpg")

    found = overlaps_in(tmp_path)
    assert set(found) == {("a.jpg", "m.jpg"), ("a.jpg", "z.jpg"), ("m.jpg", "z.jpg")}
    spot = np.array([[520.0, 400.0]])
    for (first, second), overlap in found.items():
        moved = project(overlap.matrix, project(shots[first], spot))
        assert moved == pytest.approx(project(shots[second], spot), abs=2)


def test_copies_are_found_even_when_saved_again_smaller(tmp_path, scene):
    image = Image.fromarray(scene(900, 600))
    image.save(tmp_path / "a.jpg")
    shutil.copy(tmp_path / "a.jpg", tmp_path / "b.jpg")
    image.resize((600, 400)).save(tmp_path / "c.webp")
    found = overlaps_in(tmp_path)
    assert {pair: o.identical for pair, o in found.items()} == {
        ("a.jpg", "b.jpg"): True,
        ("a.jpg", "c.webp"): False,
    }
    corner = project(found["a.jpg", "c.webp"].matrix, np.array([[900.0, 600.0]]))
    assert corner[0] == pytest.approx([600, 400], abs=2)


def test_the_same_quadrat_frame_on_other_ground_is_no_overlap(tmp_path, scene):
    for seed in range(3):
        photo = scene(640, 480, seed=99, grain=6).copy()
        photo[60:-60, 60:-60] = scene(520, 360, seed)
        Image.fromarray(photo).save(tmp_path / f"{seed}.jpg")
    Image.new("RGB", (640, 480), "white").save(tmp_path / "snow.png")
    Image.new("RGB", (3, 2)).save(tmp_path / "speck.png")
    assert overlaps_in(tmp_path) == {}


def test_maps_overlap_by_their_coordinates(tmp_path, geotiff):
    for name, east in (("a", 0), ("b", 60), ("c", 160)):
        geotiff(tmp_path / f"{name}.tif", (500_000 + east, 5e6), 1.0, {1024: 1, 3072: 32633})
    found, whole = overlaps_in(tmp_path), Area.rectangle(0, 0, 100, 80)
    assert list(found) == [("a.tif", "b.tif")]
    assert shared_area(found["a.tif", "b.tif"].matrix, whole, whole).box == (0, 0, 40, 80)


@given(st.floats(0, 6.3), st.integers(-150, 150), st.integers(-150, 150))
def test_the_shared_area_holds_just_the_points_that_are_in_both(turn, x, y):
    c, s = np.cos(turn), np.sin(turn)
    matrix = np.array([[c, -s, x], [s, c, y], [0, 0, 1]])
    first, second = Area.rectangle(0, 0, 120, 80), Area.rectangle(10, 5, 90, 100)
    points = np.random.default_rng(0).uniform(0, 110, (1000, 2))
    both = second.contains(points) & first.contains(project(np.linalg.inv(matrix), points))
    shared = shared_area(matrix, first, second)
    assert (both != (shared.contains(points) if shared else False)).sum() <= 1
