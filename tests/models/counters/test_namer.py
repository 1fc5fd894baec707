from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from promview.confidence.regions import propose
from promview.errors import PromviewError
from promview.geometry import match
from promview.models.cards import model_file
from promview.models.cards.catalogue import model_path, open_counter
from promview.models.counters.counter import Choice
from promview.models.counters.namer import Namer
from promview.models.counters.votes import Pooled
from promview.practice.drawing.quadrat import draw_quadrat

OTHER = "other flower"


@pytest.fixture(scope="module")
def meadow():
    return open_counter(Choice("meadow"))


@pytest.fixture(scope="module")
def quadrat():
    return draw_quadrat(5, (1000, 750), unknown=True)


def dots(counter, path):
    proposal = propose(counter.density(path.parent, path.name), counter.card.calibration)
    return proposal.dot_xy, np.array(counter.card.classes)[proposal.dot_class]


def named(counter, path, quadrat, zoom=1.0):
    """How often each true kind got each name."""
    xy, names = dots(counter, path)
    heads = np.array([(head.x, head.y, head.size) for head in quadrat.heads]) * zoom
    true, found = match(heads[:, :2], xy, heads[:, 2] / 2)
    return Counter(zip([quadrat.heads[i].class_name for i in true], names[found], strict=True))


def test_unknown_species_are_found_and_given_no_name(meadow, quadrat, tmp_path):
    Image.fromarray(quadrat.pixels).save(tmp_path / "photo.png")
    pairs = named(meadow, tmp_path / "photo.png", quadrat)
    for kind, total in Counter(head.class_name for head in quadrat.heads).items():
        if kind not in meadow.card.classes:
            assert pairs[kind, OTHER] >= 0.8 * total
            assert {name for true, name in pairs if true == kind} == {OTHER}
    assert pairs["daisy", "daisy"] >= 0.8 * sum(h.class_name == "daisy" for h in quadrat.heads)


def test_flowers_of_under_a_hundredth_of_the_width_need_no_setting(meadow, quadrat, tmp_path):
    zoom = 0.007 * 3600 / np.median([head.size for head in quadrat.heads])
    photo = Image.new("RGB", (3600, 2700), (50, 75, 35))
    photo.paste(Image.fromarray(quadrat.pixels).resize((round(1000 * zoom), round(750 * zoom))))
    photo.save(tmp_path / "photo.jpg", quality=92)
    assert named(meadow, tmp_path / "photo.jpg", quadrat, zoom).total() > 0.75 * len(quadrat.heads)


def test_stones_lichen_and_a_tape_get_no_known_name(meadow, shared_data):
    _, names = dots(meadow, shared_data / "wildflowers" / "quadrat" / "quadrat.jpg")
    assert set(names) == {OTHER}


@pytest.mark.parametrize("seed", range(5))
def test_naming_moves_mass_between_classes_and_keeps_it(seed, quadrat, tmp_path):
    Image.fromarray(quadrat.pixels).save(tmp_path / "photo.png", compress_level=0)
    random, namer = (
        np.random.default_rng(seed),
        Namer.of(model_file.read(model_path("meadow"))[1], 5),
    )
    count = 1 + 15 * seed
    parts = random.dirichlet([0.2] * 5, count) * random.uniform(0.1, 1, (count, 1))
    xy, sizes = random.uniform(-5, 760, (count, 2)), random.uniform(5, 200, count)
    after = namer.named(tmp_path / "photo.png", Pooled(xy, sizes, random.random(count), parts))
    assert after.parts.min() >= 0
    np.testing.assert_allclose(after.parts.sum(axis=1), parts.sum(axis=1))


def test_the_backbone_overrules_a_network_that_is_sure_of_grass(quadrat, tmp_path):
    Image.fromarray(quadrat.pixels).save(tmp_path / "photo.png", compress_level=0)
    namer = Namer.of(model_file.read(model_path("meadow"))[1], 5)
    heads = np.array([(head.x, head.y) for head in quadrat.heads])
    places = np.random.default_rng(0).uniform(100, 650, (200, 2))
    bare = max(places, key=lambda place: np.hypot(*(heads - place).T).min())
    sure = Pooled(bare[None], np.array([40.0]), np.array([0.7]), np.eye(5)[:1])
    trusting = replace(namer, rule=replace(namer.rule, likeness=0))
    assert trusting.named(tmp_path / "photo.png", sure).parts[0, 0] > 0.9
    assert namer.named(tmp_path / "photo.png", sure).parts[0, -1] > 0.9


@pytest.mark.parametrize("lost", ["namer.rule", "namer.usual", "namer.kinds"])
def test_a_namer_that_does_not_fit_is_refused(lost, tmp_path):
    card, weights = model_file.read(model_path("meadow"))
    model_file.write(tmp_path / "cut.safetensors", card, weights | {lost: weights[lost][:1]})
    with pytest.raises(PromviewError, match="damaged"):
        open_counter(Choice(str(tmp_path / "cut.safetensors")))
