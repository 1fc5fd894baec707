"""Drawing petals and leaves, and putting them together in depth. Layers are RGBA floats."""

import cv2
import numpy as np
from chance import mottle, pick
from cut_outs import MARGIN
from numpy.random import Generator

_SIDE = 48
_ALONG, _ACROSS = np.meshgrid(
    np.linspace(0, 1, _SIDE, dtype=np.float32), np.linspace(-1, 1, _SIDE, dtype=np.float32)
)


def blade(
    random: Generator, colour: np.ndarray, base: np.ndarray, grains: list[np.ndarray]
) -> np.ndarray:
    """A petal or leaf that points right. `grains` are the light and shade of real ones."""
    widest, blunt = random.uniform(0.4, 0.8), random.uniform(0.3, 1)
    rise = (_ALONG / widest).clip(0, 1) ** random.uniform(0.4, 1.1)
    fall = (1 - ((_ALONG - widest) / (0.97 - widest)).clip(0, 1) ** 2) ** blunt
    edge = rise * fall * (0.88 + 0.12 * mottle(random, _SIDE, 7)) - np.abs(_ACROSS)
    if random.random() < 0.25:  # a notch in the tip
        edge = np.minimum(edge, np.abs(_ACROSS) * 1.5 + random.uniform(0.65, 0.92) - _ALONG)
    fan = _ACROSS / (rise + 0.1)
    veins = np.cos(fan * random.uniform(8, 25)) * random.uniform(0, 0.07)
    fold = np.tanh(_ACROSS * 5) * random.normal(0, 0.05) - _ACROSS**2 * random.uniform(0, 0.2)
    shade = (0.92 + veins + fold + (_ALONG - 0.7) * random.uniform(0, 0.3)) * pick(random, grains)
    near = ((random.uniform(0.15, 0.6) - _ALONG) * 5 + veins * 3).clip(0, 1)[..., None]
    tint = colour + (base - colour) * near
    tint = tint * (tint / (tint.max() + 1)) ** (1 - shade[..., None]).clip(0, 0.6)
    alpha = (edge * 14).clip(0, 1)[..., None]
    return np.dstack([tint * shade[..., None] * alpha, alpha]).astype(np.float32)


def grains_of(random: Generator, heads: list[np.ndarray], count: int = 150) -> list[np.ndarray]:
    """Patches from inside large cut-outs, as factors near 1."""
    grains = []
    for _ in range(count):
        head = pick(random, heads)
        side = max(6, int(min(head.shape[:2]) * random.uniform(0.12, 0.3)))
        top, left = (np.array(head.shape[:2]) * random.uniform(0.2, 0.55, 2)).astype(int)
        patch = head[top : top + side, left : left + side, :3].mean(axis=2, dtype=np.float32)
        patch = cv2.resize(patch, (_SIDE, _SIDE), interpolation=cv2.INTER_CUBIC)
        grains.append(((patch + 20) / (patch.mean() + 20)).clip(0.5, 1.3) ** 0.6)
    return grains


def lay(
    canvas: np.ndarray, layer: np.ndarray, linear: np.ndarray, centre: np.ndarray, light: float
) -> None:
    """Put a layer over the canvas, with a soft shadow. `linear` maps its unit square."""
    reach = np.abs(linear).sum(axis=1) / 2 + 3
    low = np.maximum(centre - reach, 0).astype(int)
    high = np.minimum(centre + reach, canvas.shape[1::-1]).astype(int)
    if (high - low).min() < 2:
        return
    side = int(np.linalg.norm(linear, axis=0).max() * 1.3) + 2
    if side < len(layer):
        layer = cv2.resize(layer, (side, side), interpolation=cv2.INTER_AREA)
    scaled = linear / layer.shape[1::-1]
    shift = centre - low - scaled @ (np.array(layer.shape[1::-1]) - 1) / 2
    over = cv2.warpAffine(layer, np.column_stack([scaled, shift]), high - low)
    under = canvas[low[1] : high[1], low[0] : high[0]]
    under[..., :3] *= 1 - 0.3 * cv2.blur(over[..., 3], (5, 5))[..., None]
    under *= 1 - over[..., 3:]
    over[..., :3] *= light
    under += over


def turn(angle: float) -> np.ndarray:
    return np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])


def whorl(
    random: Generator,
    canvas: np.ndarray,
    petal: np.ndarray,
    angles: np.ndarray,
    lengths: np.ndarray,
    width: float,
    rises: np.ndarray,
    tilt: float,
    eye: np.ndarray | None = None,
) -> None:
    """Petals round the canvas's middle, each raised by `rises`, and all seen at `tilt` radians."""
    view = np.eye(3)
    view[1:, 1:] = turn(tilt)
    sun = random.normal((0, 0, 1.2), 0.6)
    sun /= np.linalg.norm(sun)
    flat, middle = np.cos(rises), np.array(canvas.shape[1::-1]) / 2
    along = np.column_stack([np.cos(angles) * flat, np.sin(angles) * flat, np.sin(rises)]) @ view.T
    twists = random.normal(0, 0.25, len(angles))
    across = np.column_stack([-np.sin(angles), np.cos(angles), twists]) @ view.T
    lights = 0.72 + 0.36 * np.abs(np.cross(along, across) @ sun)
    order = np.argsort(along[:, 2] + random.normal(0, 0.1, len(angles)))
    hiding = along[order, 2] > 0.75 if tilt > 0.8 else np.zeros(len(order), bool)
    for some in (order[~hiding], order[hiding]):
        for i in some:
            linear = np.column_stack([along[i, :2], across[i, :2] * width]) * lengths[i]
            lay(canvas, petal, linear, middle + linear[:, 0] / 2, lights[i])
        if eye is not None:
            lay(canvas, eye, np.diag([1, 0.3 + 0.7 * np.cos(tilt)]) * len(eye), middle, 1)
            eye = None


def sprite_of(canvas: np.ndarray) -> np.ndarray:
    """RGBA bytes, cut as a real head is: its box in the middle, with the margin round it."""
    left, top, width, height = cv2.boundingRect((canvas[..., 3] > 0.3).astype(np.uint8))
    size = max(4, round(width * MARGIN)), max(4, round(height * MARGIN))
    shift = [[1, 0, (size[0] - width) // 2 - left], [0, 1, (size[1] - height) // 2 - top]]
    cut = cv2.warpAffine(canvas, np.array(shift, float), size)
    # Colour runs on beyond the edge, or reducing the sprite would give it a dark rim.
    soft = cut + 0.02 * cv2.blur(cut, (9, 9))
    colour = soft[..., :3] / (soft[..., 3:] + 1e-5)
    return np.dstack([colour, cut[..., 3] * 255]).clip(0, 255).astype(np.uint8)


def layer_of(sprite: np.ndarray) -> np.ndarray:
    alpha = sprite[..., 3:].astype(np.float32) / 255
    return np.dstack([sprite[..., :3] * alpha, alpha])
