"""Petals' colours, and turning real flowers into other kinds by changing theirs."""

import cv2
import numpy as np
from chance import pick
from numpy.random import Generator
from sources import IGNORE, OTHER, Scene

YELLOWS = [(245, 205, 15), (250, 225, 30), (240, 185, 10), (235, 225, 90)]
WHITES = [(242, 242, 236), (236, 238, 246), (238, 234, 205), (240, 226, 230)]
BRIGHTS = [
    *[(228, 135, 190), (235, 165, 205), (205, 70, 160), (185, 80, 140), (150, 45, 110)],  # pink
    *[(150, 80, 195), (110, 55, 165), (180, 150, 225), (165, 115, 190)],  # purple
    *[(100, 110, 220), (55, 65, 190), (145, 175, 240)],  # blue
    *[(215, 35, 35), (240, 90, 25), (125, 20, 45)],  # red
]


def petal_colour(random: Generator, white: float = 0.3, yellow: float = 0.25) -> np.ndarray:
    """White and yellow are the most common, as they are the hardest to tell from known kinds."""
    kind = random.random()
    if kind < white:
        return random.normal(pick(random, WHITES), 3).clip(0, 255)
    colours = YELLOWS if kind < white + yellow else BRIGHTS
    return random.normal(pick(random, colours), 9).clip(0, 255)


def _petals(pixels: np.ndarray, name: str) -> np.ndarray:
    """How much of each pixel is petal, judged by the colour of that class."""
    red, green, blue = pixels.astype(np.float32).transpose(2, 0, 1)
    if name == "yellow composite":
        warm = ((red / (green + 1) - 0.88) * 8).clip(0, 1)
        return warm * ((red - blue - 25) / 40).clip(0, 1)
    if name == OTHER:
        return ((np.maximum(red, blue) / (green + 1) - 0.97) * 8).clip(0, 1)
    return ((blue / (green + 1) - 0.5) * 4).clip(0, 1) * (blue / 90).clip(0, 1)


def dye(pixels: np.ndarray, name: str, colour: np.ndarray, where: np.ndarray) -> np.ndarray:
    """The pixels with their petals in `colour`, keeping their light and shade."""
    share = _petals(pixels, name) * where
    light = 0.6 * pixels.max(axis=2) + 0.4 * pixels[..., 1]
    light = light / (np.average(light, weights=share + 1e-6) * 1.1 + 1)
    # Shade deepens a petal's colour, and sun bleaches it.
    depth = (1.9 - light).clip(0.6, 1.6)[..., None]
    dyed = (colour / colour.max()) ** depth * colour.max() * light[..., None]
    return (pixels + (dyed - pixels) * share[..., None]).clip(0, 255).astype(np.uint8)


def dyed_head(random: Generator, sprite: np.ndarray, name: str) -> np.ndarray:
    """A cut-out in a colour that no known kind has."""
    white, yellow = {OTHER: (0.35, 0.35), "white clover": (0, 0.5)}.get(name, (0, 0))
    colour = petal_colour(random, white, yellow)
    return np.dstack([dye(sprite[..., :3], name, colour, sprite[..., 3] / 255), sprite[..., 3]])


def _within(photo: Scene, name: str) -> np.ndarray:
    within = np.zeros(photo.pixels.shape[:2], np.float32)
    for box in photo.boxes[(photo.names == name) | (photo.names == IGNORE)]:
        cv2.ellipse(within, ((box[:2] + box[2:]) / 2, (box[2:] - box[:2]) * 1.2, 0), 1, -1)
    return cv2.blur(within, (3, 3))


def dyed_photo(random: Generator, photo: Scene, pale: float = 0) -> Scene:
    """The photo with its commonest kind of head dyed, which makes that an other flower.

    `pale` is the chance of white, and of yellow. Any composite in those would be a known kind.
    """
    name = max(set(photo.names) - {IGNORE}, key=lambda n: ((photo.names == n).sum(), n))
    colour = petal_colour(random, pale, pale)
    pixels = dye(photo.pixels, name, colour, _within(photo, name))
    return Scene(pixels, photo.boxes, np.where(photo.names == name, OTHER, photo.names))


def gilded(random: Generator, photo: Scene) -> Scene:
    """The photo with its daisies' rays turned yellow, which makes them yellow composites."""
    red, green = photo.pixels[..., 0].astype(np.float32), photo.pixels[..., 1].astype(np.float32)
    share = np.maximum(_petals(photo.pixels, "daisy"), red > green + 10) * _within(photo, "daisy")
    gold = np.maximum(red, green)[..., None] * (1, random.uniform(0.76, 0.92), 0.06)
    pixels = photo.pixels + (gold - photo.pixels) * share[..., None]
    names = np.where(photo.names == "daisy", "yellow composite", photo.names)
    return Scene(pixels.astype(np.uint8), photo.boxes, names)


def strays_ignored(photo: Scene) -> Scene:
    """The photo with its unlabelled spots of petal colour ignored, as they may be other flowers."""
    hue, saturation, value = cv2.split(cv2.cvtColor(photo.pixels, cv2.COLOR_RGB2HSV))
    yellow = (hue > 19) & (hue < 31) & (saturation > 170) & (value > 190)
    purple = ((hue > 115) | (hue < 4)) & (saturation > 70) & (value > 130)
    spots = (yellow | purple).astype(np.uint8)
    for left, top, right, bottom in photo.boxes.clip(0).astype(int):
        spots[top:bottom, left:right] = 0
    found = cv2.connectedComponentsWithStats(spots)[2][1:]
    found = found[(found[:, 4] > 20) & (found[:, 2] * found[:, 3] < spots.size / 30)]
    boxes = np.hstack([found[:, :2] - 2, found[:, :2] + found[:, 2:4] + 2])
    names = np.append(photo.names, [IGNORE] * len(boxes))
    return Scene(photo.pixels, np.vstack([photo.boxes, boxes]), names)
