"""Surveys of flowers that no model has a name for, cut from real photos and laid on real swards."""

import csv
from pathlib import Path

import cv2
import numpy as np
from composed_frames import ground
from frames import photos
from PIL import Image

from promview.models.counters.counter import Choice
from promview.photos.reading import read_pixels

LABELS = Path(__file__).parents[1] / "recipes" / "meadow" / "model-labelled"
CLASS = "other flower"
SHARES = np.array([28, 20, 15, 12, 9, 7, 5, 4]) / 100  # of the eight kinds
PHOTOS, FLOWERS, FALSE_DOTS = 20, 50, 2  # the last two in each photo
SIZE, WIDTH = (800, 600), 40  # pixels of a photo, and of a usual flower
_CUT = 96


def recoloured(random, data, part):
    """Four forms in two colours each. Every head is another plant's, by many photographers."""
    heads = {}
    with (LABELS / ("test.csv" if part == "test" else "calibration.csv")).open() as file:
        for row in csv.DictReader(file):
            box = [float(row[key] or 0) for key in ("x1", "y1", "x2", "y2")]
            if row["class"] not in ("", "ignore") and min(box) >= 0 and box[2] - box[0] >= 28:
                heads.setdefault(row["class"], []).append((row["image"], box))
    hues = random.permutation([-1.9, -1.2, -0.6, 0.1, 0.7, 1.5])  # blue to yellow, in Lab
    kinds = []
    for index, own in enumerate([*heads.values()] * 2):
        hue, chroma, cuts = hues[index % len(hues)], random.uniform(25, 55), []
        for name, box in own[:40]:
            cut = read_pixels(data / "meadow" / name, (_CUT, _CUT), tuple(box))
            lab = cv2.cvtColor(cut.astype(np.float32) / 255, cv2.COLOR_RGB2Lab)
            petal = ((lab[..., 0] - np.quantile(lab[..., 0], 0.15)) / 25).clip(0, 1)[..., None]
            turned = hue + random.normal(0, 0.1)
            tint = chroma * random.uniform(0.75, 1.2) * np.array([np.cos(turned), np.sin(turned)])
            lab[..., 1:] += (tint - np.median(lab[24:72, 24:72, 1:], axis=(0, 1))) * petal
            lab[..., 0] *= 0.8
            cuts.append((cv2.cvtColor(lab, cv2.COLOR_Lab2RGB) * 255, petal[..., 0] ** 0.5))
        kinds.append(cuts)
    return kinds


def wild(random, data, part):
    """Eight species, each cut again and again from the flowers in its one photo."""
    kinds = []
    for path in random.permutation(photos(data / "wildflowers", part)):
        picture = read_pixels(path)
        light, green, yellow = cv2.split(
            cv2.cvtColor(picture.astype(np.float32) / 255, cv2.COLOR_RGB2Lab)
        )
        petal = (green > 14) | (yellow > 55) & (green > -12) | (light > 80) & (green > -6)
        petal = cv2.morphologyEx(np.uint8(petal), cv2.MORPH_CLOSE, np.ones((5, 5)))
        depth = cv2.distanceTransform(np.pad(petal, 1), cv2.DIST_L2, 3)[1:-1, 1:-1]
        if not 0.06 < petal.mean() < 0.5 or depth.max() < 10:
            continue
        places, cuts = np.argwhere(depth > 0.45 * depth.max()), []
        for y, x in random.choice(places, 40):
            side = int(depth.max() * random.uniform(2.4, 3.4))
            parts = (
                cv2.resize(cv2.getRectSubPix(each, (side, side), (int(x), int(y))), (_CUT, _CUT))
                for each in (picture, cv2.dilate(petal * 255, np.ones((5, 5))))
            )
            cut, mask = map(np.float32, parts)
            cuts.append((cut, mask / 255))
        kinds.append(cuts)
        if len(kinds) == len(SHARES):
            return kinds
    raise ValueError("too few photos of flowers")


def write_survey(random, data, part, kinds, root):
    """Photos, and a stand-in counter's maps. Returns its Choice, and each photo's (x, y, kind).

    The counter finds every flower, and puts a few dots on bare sward, whose kind is -1.
    """
    (root / "photos").mkdir(parents=True)
    (root / "maps").mkdir()
    (root / "maps" / "classes.txt").write_text(CLASS)
    swards, truth = photos(data / "meadow" / "clover-sward", part), {}
    widths = WIDTH * random.uniform(0.8, 1.25, len(kinds))
    shares = random.permutation(SHARES)
    y, x = (np.mgrid[: SIZE[1] // 4, : SIZE[0] // 4] + 0.5) * 4
    for number in range(PHOTOS):
        sward = ground(random, [read_pixels(random.choice(swards))], SIZE)
        picture, density, own = sward.astype(np.float32), np.zeros(x.shape), []
        for index, slot in enumerate(random.permutation(12 * 9)[: FLOWERS + FALSE_DOTS]):
            at = np.array([slot % 12, slot // 12]) * 62 + 54 + random.uniform(-9, 9, 2)
            kind = random.choice(len(kinds), p=shares) if index < FLOWERS else -1
            if kind >= 0:
                cut = kinds[kind][random.integers(len(kinds[kind]))]
                _plant(random, picture, *cut, at, widths[kind] * random.uniform(0.8, 1.2))
            blob = np.exp(-((x - at[0]) ** 2 + (y - at[1]) ** 2) / (2 * (WIDTH / 9) ** 2))
            density += blob / blob.sum() * (1 if kind >= 0 else 0.75)
            own.append((*at, kind))
        picture *= random.uniform(0.8, 1.1) * random.normal(1, 0.03, 3)  # the day's light
        name = f"{number:02}.jpg"
        Image.fromarray(picture.clip(0, 255).astype(np.uint8)).save(root / "photos" / name)
        np.save(root / "maps" / f"{number:02}.npy", density[None].astype(np.float32))
        truth[name] = np.array(own)
    return Choice(densities=str(root / "maps"), object_size=WIDTH), truth


def _plant(random, picture, cut, mask, at, width):
    """Turned, tilted, lit at random, and now and then under a blade of grass."""
    rim = np.hypot(*(np.mgrid[:_CUT, :_CUT] / _CUT * 2 - 1))
    mask = np.float32(mask * ((1 - rim) * 8).clip(0, 1))
    if random.random() < 0.3:
        cv2.line(mask, (0, random.integers(_CUT)), (_CUT, random.integers(_CUT)), 0, 9)
    turn = cv2.getRotationMatrix2D((0, 0), random.uniform(0, 360), width / _CUT)
    turn[:, :2] = turn[:, :2] @ np.diag([random.choice([-1, 1]), random.uniform(0.7, 1)])
    left, top = at.astype(int) - 36
    turn[:, 2] = at - (left, top) - turn[:, :2] @ (_CUT / 2, _CUT / 2)
    layers = cv2.GaussianBlur(np.dstack([cut, mask]), (0, 0), random.uniform(0.8, 1.8))
    laid, under = cv2.warpAffine(layers, turn, (72, 72)), picture[top : top + 72, left : left + 72]
    under += (laid[..., :3] * random.uniform(0.75, 1.1) - under) * laid[..., 3:]
