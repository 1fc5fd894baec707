import numpy as np
import pytest

from promview.practice.drawing.quadrat import CLASSES, draw_quadrat


def test_a_seed_always_draws_the_same_quadrat():
    first, again, other = (draw_quadrat(seed, (400, 300)) for seed in (1, 1, 2))
    assert np.array_equal(first.pixels, again.pixels)
    assert first.heads == again.heads != other.heads


@pytest.mark.parametrize("size", [(97, 64), (301, 533), (512, 512)])
def test_every_head_lies_within_a_picture_of_any_size(size):
    quadrat = draw_quadrat(3, size)
    assert quadrat.pixels.shape == (size[1], size[0], 3)
    assert quadrat.pixels.dtype == np.uint8
    assert quadrat.heads
    for head in quadrat.heads:
        assert head.size / 2 < head.x < size[0] - head.size / 2
        assert head.size / 2 < head.y < size[1] - head.size / 2


def test_the_truth_says_where_the_flowers_are():
    seen = set()
    for seed in range(4):
        quadrat = draw_quadrat(seed, (800, 600))
        red = quadrat.pixels[..., 0]
        for head in quadrat.heads:
            x, y, reach = round(head.x), round(head.y), round(head.size / 3)
            patch = red[y - reach : y + reach, x - reach : x + reach]
            assert (patch > 170).mean() > 0.08, head  # grass is far less red than any petal
            seen.add(head.class_name)
        assert any(head.wear > 0.5 for head in quadrat.heads)
    assert seen == set(CLASSES)


def test_unknown_species_are_drawn_on_request_under_their_own_names():
    quadrat = draw_quadrat(1, (800, 600), unknown=True)
    others = [head for head in quadrat.heads if head.class_name not in CLASSES]
    assert {head.class_name for head in others} == {"knapweed", "cranesbill"}
    for head in others:
        x, y, reach = round(head.x), round(head.y), round(head.size / 3)
        patch = quadrat.pixels[y - reach : y + reach, x - reach : x + reach].astype(int)
        assert (patch[..., 2] > patch[..., 1] + 30).mean() > 0.08, head  # nothing else is so blue
