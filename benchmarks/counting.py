"""Counting, from files to regions and descriptions, beside VGG-16's first ten convolutions."""

import functools
import io
import math
import shutil
import time

import cv2
import numpy as np
import torch
from made_surveys import SEAL_TILES
from PIL import Image
from rows import compared
from torch import nn

from promview.models.cards.catalogue import open_counter
from promview.models.cards.scale import Scale, zoomed
from promview.models.counters.counter import Choice
from promview.photos.reading import read_pixels
from promview.practice.drawing.quadrat import draw_quadrat
from promview.survey.counting.jobs import count_survey
from promview.survey.files.opening import create_survey

PHONE, AERIAL = (4032, 3024), (5760, 3840)
VGG_INPUT = (1024, 768)
torch.cpu._is_avx512_bf16_supported = lambda: False  # float32, as on most laptops


@functools.cache
def vgg_seconds():
    layers, ins = [], 3
    for outs in (64, 64, 0, 128, 128, 0, 256, 256, 256, 0, 512, 512, 512):
        if outs:
            layers += [nn.Conv2d(ins, outs, 3, padding=1), nn.ReLU(inplace=True)]
            ins = outs
        else:
            layers.append(nn.MaxPool2d(2))
    network, picture = nn.Sequential(*layers).eval(), torch.rand(1, 3, *VGG_INPUT[::-1])
    times = []
    with torch.inference_mode():
        for _ in range(3):
            start = time.perf_counter()
            network(picture)
            times.append(time.perf_counter() - start)
    return min(times)


def jpeg(pixels):
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "JPEG", quality=92)
    return file.getvalue()


def phone_photo(seed):
    """A drawn quadrat with sensor noise, about 4 MB."""
    pixels = cv2.resize(draw_quadrat(seed, (2016, 1512)).pixels, PHONE)
    noise = np.random.default_rng(seed).integers(0, 14, (*PHONE[::-1], 1), np.uint8)
    return jpeg(cv2.add(pixels, np.repeat(noise, 3, axis=2)))


def colony(tiles, size):
    """Seal tiles edge to edge: far more crowded than any real beach."""
    frames = [read_pixels(path)[70:430, 70:430] for path in sorted(tiles.glob("*.jpg"))]
    across, down = (math.ceil(side / 360) for side in size)
    order = np.random.default_rng(0).integers(len(frames), size=(down, across))
    return np.vstack([np.hstack([frames[i] for i in row]) for row in order])[: size[1], : size[0]]


def seconds_a_photo(model, files, count, folder):
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    for number in range(count):
        # Bytes after a JPEG's end change nothing, but make each file a photo of its own.
        (folder / f"{number}.jpg").write_bytes(files[number % len(files)] + bytes(number))
    choice = Choice(model)
    counter = open_counter(choice)
    counter.density(folder, "0.jpg")
    with create_survey(folder, folder / "survey.promview") as survey:
        start = time.perf_counter()
        count_survey(survey, choice, counter=counter)
        return (time.perf_counter() - start) / count, Scale(**counter.card.scale)


def meadow(scratch):
    ours, _ = seconds_a_photo("meadow", [phone_photo(s) for s in (0, 1)], 24, scratch / "phone")
    return [compared("a 12 MP JPEG with `meadow`, beside VGG", ours, vgg_seconds(), 1 / 12)]


def seals(scratch):
    """Left out where the seal tiles are absent."""
    if not SEAL_TILES.is_dir():
        return []
    ours, scale = seconds_a_photo("seals", [jpeg(colony(SEAL_TILES, AERIAL))], 8, scratch / "air")
    pixels = math.prod(zoomed(AERIAL, scale.zoom_for(AERIAL))) / math.prod(VGG_INPUT)
    work = "a 22 MP photo with `seals`, beside VGG on as many pixels"
    return [compared(work, ours, vgg_seconds() * pixels, 1 / 12)]
