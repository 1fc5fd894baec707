from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
from PIL import Image

from promview.confidence.regions import propose
from promview.errors import PromviewError
from promview.geometry import match
from promview.models.cards import model_file
from promview.models.cards.catalogue import model_path, open_counter
from promview.models.counters import tiling
from promview.models.counters.counter import Choice
from promview.models.counters.network import Network
from promview.practice.drawing.quadrat import draw_quadrat


@pytest.fixture(scope="module")
def quadrat():
    return draw_quadrat(3, (1000, 750))


@pytest.fixture(scope="module")
def meadow():
    return open_counter(Choice("meadow"))


@pytest.fixture
def count(tmp_path):
    def density(counter, picture, **options):
        picture = picture if isinstance(picture, Image.Image) else Image.fromarray(picture)
        picture.save(tmp_path / "photo.tif", **options)
        return counter.density(tmp_path, "photo.tif")

    return density


def share_found(density, card, quadrat, enlarged=1):
    dots = propose(density, card.calibration).dot_xy / enlarged
    heads = np.array([(head.x, head.y, head.size) for head in quadrat.heads])
    return len(match(heads[:, :2], dots, heads[:, 2] / 4)[0]) / max(len(heads), len(dots))


@pytest.mark.parametrize("enlarged", [0.5, 1, 3.3])
def test_dots_land_on_the_heads_at_any_resolution(meadow, quadrat, count, enlarged):
    size = round(1000 * enlarged), round(750 * enlarged)
    density = count(meadow, Image.fromarray(quadrat.pixels).resize(size))
    assert density.size == size
    assert share_found(density, meadow.card, quadrat, enlarged) > 0.85
    typical = np.median([head.size for head in quadrat.heads]) * enlarged
    assert density.object_size == pytest.approx(typical, rel=0.3)


def test_a_head_that_fills_a_third_of_the_photo_counts_once(meadow, quadrat, count):
    heads = [head for head in quadrat.heads if head.wear < 0.3 and 150 < head.y < 600]
    head = max((head for head in heads if 150 < head.x < 850), key=lambda head: head.size)
    box = np.array([head.x, head.y] * 2) + np.array([-1, -1, 1, 1]) * head.size * 1.5
    density = count(meadow, Image.fromarray(quadrat.pixels).resize((900, 900), box=tuple(box)))
    dots = propose(density, meadow.card.calibration).dot_xy
    assert (np.linalg.norm(dots - 450, axis=1) < 120).sum() == 1


def test_small_tiles_leave_no_seam(meadow, quadrat, count, monkeypatch):
    whole = count(meadow, quadrat.pixels).values
    monkeypatch.setattr(tiling, "TILE", 480)
    tiled = count(meadow, quadrat.pixels).values
    assert tiled.sum() == pytest.approx(whole.sum(), rel=0.005)
    assert 0 < np.abs(tiled - whole).sum() < 0.03 * whole.sum()


def test_a_stitched_photo_and_a_shifted_copy_agree_within_one_percent(shared_data, count):
    paths = sorted((shared_data / "seals" / "test").glob("*.jpg"))[:80]
    tiles = [np.asarray(Image.open(path))[70:430, 70:430] for path in paths]
    mosaic = np.vstack([np.hstack(tiles[row : row + 10]) for row in range(0, 80, 10)])
    seals = open_counter(Choice("seals"))
    first, second = (
        count(seals, np.pad(mosaic, ((y, 200 - y), (x, 200 - x), (0, 0)), constant_values=115))
        for x, y in ((64, 64), (101, 147))
    )
    assert first.values.sum() > 200
    assert second.values.sum() == pytest.approx(first.values.sum(), rel=0.01)


def test_no_mass_lies_where_a_photo_has_no_data(meadow, quadrat, count):
    alpha = np.full((750, 1000), 255, np.uint8)
    alpha[:, 500:] = 0
    masked = count(meadow, np.dstack([quadrat.pixels, alpha])).values
    whole = count(meadow, quadrat.pixels).values
    half = masked.shape[2] // 2
    assert whole[..., half + 1 :].sum() > 5
    assert not masked[..., half + 1 :].any()
    assert masked.sum() == pytest.approx(whole[..., :half].sum(), abs=2)


def test_the_object_size_sets_the_scale(quadrat, count):
    """Heads of half a percent of the width are lost without it."""
    wide = np.pad(quadrat.pixels[::2, ::2], ((0, 2625), (0, 5500), (0, 0)), constant_values=115)
    counter = open_counter(Choice("meadow", object_size=25))
    assert share_found(count(counter, wide), counter.card, quadrat, 0.5) > 0.8


@pytest.mark.parametrize("size", [(1, 1), (3, 700), (33, 31)])
def test_a_tiny_photo_has_a_density(meadow, count, size):
    density = count(meadow, Image.new("RGB", size, "darkgreen"))
    assert density.size == size
    assert density.values.sum() < 0.5


def test_two_threads_count_as_one_does(meadow, quadrat, count, tmp_path):
    alone = count(meadow, quadrat.pixels).values
    with ThreadPoolExecutor(2) as pool:
        for density in pool.map(meadow.density, [tmp_path] * 2, ["photo.tif"] * 2):
            np.testing.assert_allclose(density.values, alone, atol=1e-3)


def test_every_processor_counts_alike(meadow, quadrat, count, monkeypatch):
    usual = count(meadow, quadrat.pixels).values.sum()
    monkeypatch.setattr(tiling, "best_device", lambda: torch.device("cpu"))
    monkeypatch.setattr(tiling, "has_fast_bfloat16", lambda device: False)
    exact = count(open_counter(Choice("meadow")), quadrat.pixels).values.sum()
    assert usual == pytest.approx(exact, rel=0.01)


def test_folding_batch_norm_changes_nothing(quadrat):
    network = Network.of(model_file.read(model_path("meadow"))[1], 5).eval()
    pixels = torch.tensor(quadrat.pixels[:128, :128]).permute(2, 0, 1)[None].float()
    torch.testing.assert_close(network.folded()(pixels), network(pixels), atol=1e-3, rtol=1e-3)


@pytest.mark.parametrize("size", [0, -3, float("nan"), float("inf")])
def test_an_impossible_object_size_is_refused(size):
    with pytest.raises(PromviewError, match="object size"):
        open_counter(Choice("seals", object_size=size))
