"""Counting, from photo files to stored regions, beside the first ten convolutions of VGG-16.

python benchmarks/counting.py [--seals ../shared/data/seals/test] [--gigapixel]
"""

import argparse
import io
import math
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np
import psutil
import torch
from PIL import Image
from rows import compared
from torch import nn

from promview.models.catalogue import open_counter
from promview.models.counter import Choice
from promview.models.scale import Scale, zoomed
from promview.photos.reading import read_pixels
from promview.practice.drawing.quadrat import draw_quadrat
from promview.survey.counting import count_survey
from promview.survey.opening import create_survey

PHONE, AERIAL = (4032, 3024), (5760, 3840)
VGG_INPUT = (1024, 768)
SEAL_TILES = Path(__file__).resolve().parents[2] / "shared" / "data" / "seals" / "test"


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


def rows(scratch, tiles=SEAL_TILES):
    """The row for `seals` needs the seal tiles, and is left out without them."""
    vgg = vgg_seconds()
    ours, _ = seconds_a_photo("meadow", [phone_photo(s) for s in (0, 1)], 24, scratch / "phone")
    found = [compared("A 12 MP JPEG with meadow, file to stored regions", ours, vgg, 1 / 10)]
    if tiles.is_dir():
        ours, scale = seconds_a_photo("seals", [jpeg(colony(tiles, AERIAL))], 8, scratch / "air")
        pixels = math.prod(zoomed(AERIAL, scale.zoom_for(AERIAL))) / math.prod(VGG_INPUT)
        found.append(compared("A 22 MP aerial photo with seals", ours, vgg * pixels, 1 / 20))
    return found


def gigapixel(scratch, tiles=SEAL_TILES):
    """Seconds and peak megabytes of `promview count` on a mosaic of 32,000 × 32,000 pixels."""
    import pyvips

    folder = scratch / "mosaic"
    folder.mkdir()
    mosaic = pyvips.Image.new_from_array(colony(tiles, (3200, 3200))).replicate(10, 10)
    mosaic.tiffsave(os.fspath(folder / "mosaic.tif"), compression="jpeg", tile=True, bigtiff=True)
    script = "import sys; from promview.cli import main; sys.exit(main())"
    options = ["count", folder, "--model", "seals", "--out", scratch / "counts.csv"]
    start, peak = time.perf_counter(), 0
    with psutil.Popen([sys.executable, "-c", script, *options]) as child:
        while child.poll() is None:
            peak = max(peak, child.memory_info().rss)
            time.sleep(0.02)
    if child.returncode:
        raise subprocess.CalledProcessError(child.returncode, "promview count")
    return time.perf_counter() - start, peak / 1e6


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seals", type=Path, default=SEAL_TILES)
    parser.add_argument("--gigapixel", action="store_true")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["PROMVIEW_HOME"] = scratch
        if args.gigapixel:
            print("{:.0f} s, {:.0f} MB at most".format(*gigapixel(Path(scratch), args.seals)))
            return
        for row in rows(Path(scratch), args.seals):
            print(
                f"{row.work}: {row.ours:.0f} ms, VGG {row.baseline:.0f} ms, "
                f"{1 / row.ratio:.1f} times faster (target {1 / row.target:.0f})"
            )


if __name__ == "__main__":
    main()
