import csv

import numpy as np
import pytest


def test_no_photographer_or_day_is_in_two_parts(shared_data):
    from sources import read_boxes
    from split import parts

    with (shared_data / "meadow" / "credits.csv").open(encoding="utf-8") as file:
        authors = {row["image"]: row["author"] for row in csv.DictReader(file)}
    days = {"clover-sward": len("clover-sward/IMG_20180517"), "ground": len("ground/20170128")}
    drawn, seen = parts(shared_data / "meadow"), {}
    for part in ("train", "calibration", "test"):
        for image in read_boxes(part):
            day = days.get(image.split("/")[0])
            assert seen.setdefault(image[:day] if day else authors[image], part) == part
            assert drawn[image] == part


def test_cut_outs_come_from_training_heads_only():
    from sources import read_boxes

    training = read_boxes("train")
    for image, heads in read_boxes("cut-outs").items():
        assert all(head in training[image] for head in heads)


@pytest.mark.parametrize("seed", range(20))
def test_a_box_follows_its_head_into_a_mosaic(seed):
    import compose
    import cv2
    from sources import Scene

    random = np.random.default_rng(seed)
    pixels = cv2.circle(np.zeros((150, 150, 3), np.uint8), (70, 80), 10, (255, 255, 255), -1)
    photo = Scene(pixels, np.array([[60.0, 70, 81, 91]]), np.array(["daisy"], object))
    scene = Scene(np.zeros((384, 384, 3), np.uint8), np.zeros((0, 4)), np.zeros(0, object))
    compose._place(random, scene, photo, random.uniform(0.5, 2), 30, 10)
    y, x = np.nonzero(scene.pixels[..., 0] > 127)
    assert scene.boxes[0] == pytest.approx([x.min(), y.min(), x.max() + 1, y.max() + 1], abs=2)


def test_every_made_up_form_fills_its_box():
    from cut_outs import MARGIN
    from forms import Florist
    from sources import CLASSES

    random = np.random.default_rng(0)
    head = random.integers(150, 256, (64, 64, 4), np.uint8)
    florist = Florist(random, {name: [head] for name in CLASSES})
    for _ in range(40):
        (sprite,) = florist.species(1)
        y, x = np.nonzero(sprite[..., 3] > 110)
        extent = np.array([np.ptp(y), np.ptp(x)]) + 1
        assert extent * MARGIN == pytest.approx(sprite.shape[:2], abs=6)
