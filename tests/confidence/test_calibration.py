import json

import pytest

from promview.confidence.calibration import calibrate
from promview.confidence.scoring import accuracy
from promview.confidence.tuning import Tuning


def test_intervals_cover_photos_that_calibration_never_saw(field_season):
    scenes = [str(photo // 6) for photo in range(80)]
    calibration = json.loads(json.dumps(calibrate(field_season(80, seed=1), "ab", scenes=scenes)))
    result = accuracy(field_season(300, seed=2), "ab", calibration)
    assert result["interval_coverage"] >= 0.94
    assert result["intervals"]["crowded"]["coverage"] >= 0.93
    assert result["interval_width"] < 2
    reviewed = result["intervals_after_queue"]["all"]
    assert reviewed["coverage"] >= 0.94
    assert reviewed["width"] < result["interval_width"]
    assert result["errors_found_at_20pct"] > 0.85


def test_a_timid_counter_gets_a_lower_threshold(field_season):
    calibration = calibrate(field_season(10, seed=3, gain=0.45), "ab")
    assert calibration["threshold"] < 0.45


@pytest.mark.parametrize("photos", [0, 1, 4])
def test_a_few_photos_keep_the_defaults_and_promise_no_interval(field_season, photos):
    calibration = calibrate(field_season(photos, seed=4), "ab")
    tuning = Tuning.of(calibration)
    assert (tuning.dots_from, tuning.threshold) == ("raw", 0.5)
    assert accuracy(field_season(3, seed=5), "ab", calibration)["interval_coverage"] is None


@pytest.mark.parametrize("scenes", [[], ["north", "south"] * 10])
def test_photos_of_a_few_scenes_give_no_intervals(field_season, scenes):
    assert "intervals" not in calibrate(field_season(20, seed=6), "ab", scenes=scenes)


def test_class_sizes_come_from_boxes_and_not_from_points(blobs, labelled):
    density = blobs([], object_size=20)
    boxes, points = labelled([(9, 9, "a")] * 3, 50.0), labelled([(9, 9, "b")] * 3, float("nan"))
    assert calibrate([(density, boxes), (density, points)], "ab")["class_sizes"] == [2.5, 1.0]
