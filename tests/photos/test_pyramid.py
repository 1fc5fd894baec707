from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import tifffile
from PIL import Image

from promview import files
from promview.photos import pyramid
from promview.photos.decoding import NO_DATA_GREY
from promview.photos.pyramid import Pyramids


@pytest.fixture(params=["photo", "mosaic in strips", "mosaic in tiles"])
def picture(request, tmp_path, scene, monkeypatch):
    pixels = scene(1500, 1100, grain=50)
    if request.param != "photo":
        monkeypatch.setattr(pyramid, "MOSAIC_PIXELS", 1_000_000)
    tile = (256, 256) if "tiles" in request.param else None
    tifffile.imwrite(tmp_path / "a.tif", pixels, tile=tile)
    return tmp_path / "a.tif", Image.fromarray(pixels)


def test_crops_and_tiles_show_the_box_they_claim_on_any_thread(picture, apart):
    path, image = picture
    pyramids = Pyramids()

    def check(level):
        pixels, box = pyramids.tile(path, level, int(level < 2), int(level < 2))
        assert apart(pixels, image_at(box, pixels.shape[1::-1])) < 5 + level
        box, size = (304, 208, 1104, 848), (1000 >> level, 800 >> level)
        assert apart(pyramids.crop(path, box, size), image_at(box, size)) < 5 + level

    def image_at(box, size):
        return np.asarray(image.resize(size, Image.BILINEAR, box))

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(check, [0, 1, 2, 3, 0, 2]))
    assert pyramids.thumbnail(path, 150).shape == (110, 150, 3)


def test_a_crop_over_the_edge_is_padded_not_stretched(picture, apart):
    path, image = picture
    pixels = Pyramids().crop(path, (-20, -30, 80, 70))
    assert (pixels[:30] == NO_DATA_GREY).all() and (pixels[:, :20] == NO_DATA_GREY).all()
    assert apart(pixels[30:, 20:], np.asarray(image)[:70, :80]) < 3
    assert (Pyramids().crop(path, (2000, 0, 2100, 50)) == NO_DATA_GREY).all()


def test_a_changed_photo_is_not_shown_from_the_cache(tmp_path):
    pyramids, path = Pyramids(), tmp_path / "a.png"
    for side, grey in ((40, 20), (50, 200)):
        Image.new("L", (side, side), grey).save(path)
        for _ in range(2):
            assert (pyramids.thumbnail(path, 16) == grey).all()
            assert (pyramids.crop(path, (0, 0, 8, 8)) == grey).all()


def test_memory_and_disk_stay_within_their_caps(tmp_path, scene, monkeypatch):
    monkeypatch.setattr(pyramid, "_FILES_BETWEEN_TRIMS", 1)
    pyramids = Pyramids(memory_bytes=250_000, disk_bytes=40_000)
    for seed in range(8):
        Image.fromarray(scene(seed=seed)).save(tmp_path / f"{seed}.png")
        pyramids.thumbnail(tmp_path / f"{seed}.png")
        pyramids.prepare(tmp_path / f"{seed}.png")
    assert len(pyramids._levels) == 2
    assert 0 < sum(path.stat().st_size for path in files.cache_folder().rglob("*.jpg")) <= 40_000
