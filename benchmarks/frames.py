"""How well quadrat frames are found, and how often one is proposed where there is none.

    python benchmarks/frames.py ../shared/data [--fit]

Fitting and measuring share no seed and no photo.

Composed frames lie on real swards and ground, turned, tilted by up to 30°, among tapes and shadows,
and up to about half under leaves. A proposal is right if it overlaps the true inner edge by 95%.
"""

import argparse
import tempfile
import time
import zlib
from collections import Counter, defaultdict
from pathlib import Path

import cv2
import numpy as np
import shapely
from composed_frames import KINDS, compose, ground
from PIL import Image
from scipy.optimize import minimize
from scipy.special import logsumexp

from promview.photos.finding import find_photos
from promview.photos.quadrats.finding import WEIGHTS, find_frame, possible_frames, working_pixels
from promview.photos.reading import read_pixels

SIZES = (1280, 960), (1280, 960), (960, 1280), (1280, 1280), (1280, 853)
RIGHT = 0.95  # the least overlap with the true inner edge
MEASURE_ONLY = "wildflowers", "subjects/cars/score"
FRAMELESS = {
    "swards and ground": ("meadow/clover-sward", "meadow/ground"),
    "flowers": ("wildflowers", "meadow/daisy", "meadow/dandelion"),
    "orchards, animals and trees": (
        *(f"subjects/{name}/score" for name in ("apples", "pears", "cherries", "cows", "trees")),
        "seals/test",
    ),
    "roads, buildings and tanks": (
        *("flight", "thermal/test", "subjects/cars/score", "subjects/aquarium/score"),
    ),
}


def photos(folder, part):
    """Those of one day, as a sward's name gives it, stay in one part."""
    names = [name for name in find_photos(folder) if "quadrat" not in name]
    keys = (name[:12] if name.startswith("IMG_20") else name for name in names)
    halves = (zlib.crc32(key.encode()) // 4 % 2 for key in keys)
    return [folder / n for n, half in zip(names, halves, strict=True) if half == (part == "test")]


def composed(data, part, number):
    """A quarter are cut by the photo's edge."""
    names = "meadow/clover-sward", "meadow/ground", "wildflowers"
    swards, soils, flowers = (photos(data / name, part) for name in names)
    flowers = flowers if part == "test" else photos(data / "meadow" / "daisy", part)
    mixes = (
        [swards],
        [swards] * 4,
        [soils] * 4,
        [swards, soils] * 2,
        [swards, soils, swards, flowers],
    )
    for index in range(number):
        random = np.random.default_rng([part == "test", index])
        pictures = [read_pixels(random.choice(each)) for each in mixes[random.integers(len(mixes))]]
        background = ground(random, pictures, SIZES[random.integers(len(SIZES))])
        kind = list(KINDS)[index % len(KINDS)]
        yield kind, compose(random, background, kind, cut=index % 4 == 3)


def frameless(data, part, most):
    """Up to `most` photos of each folder."""
    groups = defaultdict(list)
    for group, folders in FRAMELESS.items():
        for folder in folders:
            if part == "tune" and folder in MEASURE_ONLY:
                continue
            paths = photos(data / folder, part)
            groups[group] += paths[:: len(paths) // most + 1]
    return groups


def overlap(found, made):
    """Shared over combined area, of the parts on the photo."""
    photo = shapely.box(0, 0, *made.pixels.shape[1::-1])
    first, second = (shapely.Polygon(corners) & photo for corners in (found, made.corners))
    return (first & second).area / (first | second).area


def fitted(pictures):
    """Weights under which each picture's right outline, or else none, is the likeliest choice.

    A picture is its outlines' signs [N, S] and their overlaps [N] with the truth.
    """
    most = max(len(shares) for _, shares in pictures) + 1  # the last stands for no frame
    signs = np.zeros((len(pictures), most, len(WEIGHTS)))
    offered, right = np.full((2, len(pictures), most), -99.0)
    for row, (own, shares) in enumerate(pictures):
        count, is_found = len(shares), (shares > RIGHT).any()
        signs[row, :count], offered[row, :count], offered[row, -1] = own, 0, 0
        right[row, :count] = np.where(shares > (RIGHT if is_found else 0.9), 0, -99)
        right[row, -1] = -99 * is_found

    def surprise(weights):
        every, wanted = (logsumexp(signs @ weights + each, axis=1) for each in (offered, right))
        return (every - wanted).sum() + 0.05 * weights[1:] @ weights[1:]

    return minimize(surprise, np.zeros(len(WEIGHTS))).x


def possibilities(pixels, made=None):
    found = possible_frames(pixels)
    scale = made.pixels.shape[1] / pixels.shape[1] if made else 0
    shares = [overlap(corners * scale, made) if made else 0 for _, corners, _ in found]
    return np.array([each[0] for each in found], float).reshape(-1, len(WEIGHTS)), np.array(shares)


def saved(made, path):
    Image.fromarray(made.pixels).save(path, quality=90)
    return path


def fit(data, number, scratch):
    framed = (made for _, made in composed(data, "tune", number))
    pictures = [possibilities(working_pixels(saved(made, scratch)), made) for made in framed]
    for paths in frameless(data, "tune", 25).values():
        pictures += [possibilities(working_pixels(path)) for path in paths]
    print(tuple(fitted(pictures).round(1).tolist()))


def measure(data, number, scratch):
    rows, errors, seconds, flags = defaultdict(Counter), [], 0, Counter()
    for kind, made in composed(data, "test", number):
        saved(made, scratch)
        start = time.process_time()
        found = find_frame(scratch)
        seconds += time.process_time() - start
        result = "right" if found and overlap(found.corners, made) > RIGHT else "off"
        result = result if found else "none"
        leaves = "over a third under leaves" if made.hidden > 1 / 3 else "less under leaves"
        cut = "cut by the edge" if made.is_cut else "whole"
        for name in (kind, "all", leaves, cut, *["with strings"] * made.has_strings):
            rows[name][result] += 1
        if found:
            flags[cut, "flagged" if not found.is_whole else "not flagged"] += 1
        if result == "right" and not made.is_cut:
            side = np.linalg.norm(made.corners - np.roll(made.corners, 1, axis=0), axis=1).mean()
            apart = np.linalg.norm(made.corners[:, None] - found.corners, axis=2).min(axis=1)
            errors.append(apart.max() / side)
    print("| frames | photos | right | off | no proposal |\n" + "| --- " * 5 + "|")
    for name, row in sorted(rows.items()):
        shares = (f"{row[each] / row.total():.0%}" for each in ("right", "off", "none"))
        print("|", " | ".join([name, str(row.total()), *shares]), "|")
    print(f"worst corner of the right ones, over the side: median {np.median(errors):.2%}")
    print(dict(flags), f"{seconds / number:.2f} CPU s a photo", flush=True)
    for group, paths in frameless(data, "test", 15).items():
        false = [path.name for path in paths if find_frame(path)]
        print(f"{group}: proposals in {len(false)} of {len(paths)}", *false, flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--fit", action="store_true", help="print the finder's weights")
    options = parser.parse_args()
    cv2.setNumThreads(1)
    with tempfile.TemporaryDirectory() as folder:
        work, number = (fit, 300) if options.fit else (measure, 120)
        work(options.data, number, Path(folder, "composed.jpg"))


if __name__ == "__main__":
    main()
