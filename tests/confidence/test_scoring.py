import json

import pytest

from promview.confidence.scoring import accuracy, share_interval
from promview.geometry import Area

CLEAR = [(20 + 36 * column, y, [1, 0]) for column in range(7) for y in (20, 56)][:13]


def test_each_kind_of_error_is_counted_and_found_only_in_the_head_of_the_queue(blobs, labelled):
    doubtful = [(30, 120, [0.55, 0.45]), (90, 120, [0.6, 0]), (150, 120, [0, 0.3])]
    density = blobs(CLEAR + doubtful, sigma=4, object_size=24)
    labels = [(x, y, "a") for x, y, _ in CLEAR[1:]]
    labels += [(20, 20, "B"), (30, 120, "b"), (150, 120, "b"), (220, 170, "a"), (9, 170, "other")]
    result = accuracy([(density, labelled(labels))], "ab", {})
    assert result["errors"] == {"missed": 2, "false": 1, "wrong_class": 2}
    # A fifth of 15 dots buys the three doubtful regions. The confident mistake and the object
    # that left no trace are not among them.
    assert result["errors_found_at_20pct"] == pytest.approx(3 / 5)
    assert result["class_errors_found_at_20pct"] == pytest.approx(1 / 2)
    assert result["mae_count"] == pytest.approx((2 + 3) / 2)
    assert result["mae_raw"] == pytest.approx((1.15 + 2.25) / 2, abs=1e-3)
    assert result["classes"]["a"]["bias"] == pytest.approx(2 / 13)
    assert result["relative_error"] == pytest.approx(5 / 16)


def test_a_region_that_would_overspend_the_head_is_not_in_it(blobs, labelled):
    density = blobs([*CLEAR[:3], (30, 120, [0.55, 0.45])], sigma=4, object_size=24)
    labels = [(x, y, "a") for x, y, _ in CLEAR[:3]] + [(30, 120, "b")]
    assert accuracy([(density, labelled(labels))], "ab", {})["errors_found_at_20pct"] == 0


@pytest.mark.parametrize(("apart", "errors"), [(16, 0), (18, 2)])
def test_a_dot_matches_within_half_the_diagonal_of_the_box(blobs, labelled, apart, errors):
    example = blobs([(100, 100, [1, 0])]), labelled([(100 + apart, 100, "a")])
    assert sum(accuracy([example], "ab", {})["errors"].values()) == errors


@pytest.mark.parametrize("how", ["frame", "complete", "ignored"])
def test_only_the_scored_part_of_a_photo_counts(blobs, labelled, how):
    left, right = Area.rectangle(0, 0, 128, 192), Area.rectangle(128, 0, 128, 192)
    areas = {"complete": {"complete": (left, left)}, "ignored": {"ignored": (right,)}}.get(how, {})
    density = blobs([(60, 60, [1, 0]), (200, 60, [1, 0])])
    labels = labelled([(60, 60, "a"), (200, 150, "b")], **areas)
    result = accuracy([(density, labels)], "ab", {}, left if how == "frame" else None)
    assert (result["objects"], result["dots"], result["mae_count"]) == (1, 1, 0)
    assert result["mae_raw"] == pytest.approx(0, abs=1e-4)


def test_empty_photos_give_false_dots_and_no_made_up_shares(blobs, labelled):
    examples = [(blobs(seen), labelled([])) for seen in ([], [(50, 50, [1, 0])])]
    result = accuracy(examples, "ab", {})
    json.dumps(result, allow_nan=False)
    assert result["false_dots_per_empty_photo"] == 0.5
    assert result["class_errors_found_at_20pct"] is result["classes"]["a"]["bias"] is None


def test_wilsons_interval():
    assert share_interval(81, 263) == pytest.approx([0.2553, 0.3662], abs=1e-4)
