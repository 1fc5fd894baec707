import cv2
import numpy as np
import pytest
from drawn_frames import CORNERS, SQUARE, framed
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from promview.geometry import Area
from promview.photos.quadrats import perspective
from promview.photos.quadrats.finding import find_frame


@pytest.fixture
def find(tmp_path):
    def found_in(picture, **options):
        picture.save(tmp_path / "photo.jpg", quality=95, **options)
        return find_frame(tmp_path / "photo.jpg")

    return found_in


def error(corners, truth):
    return np.linalg.norm(np.array(corners) - truth[:, None], axis=2).min(axis=1).max()


@pytest.mark.parametrize(
    "look",
    [
        {},
        {"width": 0.035, "colour": (240, 240, 235), "cells": 5},
        {"width": 0.008, "colour": (210, 60, 50)},
    ],
)
def test_the_inner_edge_is_found(find, look):
    found = find(framed(**look))
    assert found.is_whole and error(found.corners, CORNERS) < 3


def test_corners_are_those_of_the_upright_photo(find):
    exif = Image.Exif()
    exif[0x0112] = 6
    assert error(find(framed().rotate(90, expand=True), exif=exif).corners, CORNERS) < 2.5


def test_a_corner_beyond_the_photo_is_found_and_flagged(find):
    turned = np.array([(190, -25), (350, 130), (195, 290), (35, 135)], float)
    found = find(framed(turned))
    assert not found.is_whole and found.seen.all() and error(found.corners, turned) < 4


def test_a_side_beyond_the_photo_is_put_where_the_shape_would_have_it(find):
    square = np.array([(210, 40), (450, 40), (450, 280), (210, 280)], float)
    found = find(framed(square))
    assert not found.is_whole and found.seen.sum() == 3
    assert error(found.area().corners, square) < 8
    assert found.area(2).size == pytest.approx(2 * 240**2, rel=0.05)


@pytest.mark.parametrize("size", [(400, 320), (3, 2), (1, 1), (2000, 4)])
def test_a_photo_without_a_frame_gets_none(find, size):
    assert find(framed(None).resize(size)) is None
    assert find(Image.new("RGB", size, "grey")) is None


def test_the_real_frame_is_told_from_the_tapes_inside_it(shared_data):
    found = find_frame(shared_data / "wildflowers" / "quadrat" / "quadrat.jpg")
    by_eye = np.array([(72, 22), (1840, 143), (1870, 1908), (162, 1792)])
    assert found.is_whole and error(found.corners, by_eye) < 40


@given(st.lists(st.floats(-40, 40), min_size=8, max_size=8))
def test_pixels_add_up_to_the_frames_area_in_any_perspective(shifts):
    corners = SQUARE * 200 + 50 + np.reshape(shifts, (4, 2))
    frame, pixels = Area.of(corners), np.mgrid[:300, :300].reshape(2, -1).T + 0.5
    widths = perspective.pixel_widths(frame, 0.25, pixels[frame.contains(pixels)])
    assert np.square(widths).sum() == pytest.approx(250_000, rel=0.02)

    laying = cv2.getPerspectiveTransform(SQUARE, np.float32(corners))
    half = Area.of(cv2.perspectiveTransform(SQUARE[None] * np.float32([1, 0.5]), laying)[0])
    assert half.contains(perspective.even_points(frame)).mean() == pytest.approx(0.5, abs=0.01)
