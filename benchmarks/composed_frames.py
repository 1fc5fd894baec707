"""Quadrat frames laid over real swards and ground, so that their inner corners are known."""

from typing import NamedTuple

import cv2
import numpy as np

from promview.practice.drawing import brush

# The width of a frame's bar, over its inner side, and the colours that it comes in.
KINDS = {
    "wood": ((0.035, 0.1), [(214, 180, 140), (190, 165, 150), (150, 110, 70), (150, 145, 135)]),
    "white pipe": ((0.025, 0.06), [(240, 240, 235), (205, 205, 200)]),
    "coloured pipe": ((0.025, 0.06), [(235, 110, 30), (40, 90, 200), (200, 40, 40), (45, 45, 48)]),
    "wire": ((0.006, 0.012), [(200, 203, 208), (240, 240, 240), (210, 50, 40), (150, 155, 160)]),
    "folding ruler": ((0.028, 0.036), [(240, 205, 50), (238, 236, 225)]),
}
_PLAN, _MARGIN = 900, 200  # pixels along the frame's inner side, and round it, before it is laid


class Composed(NamedTuple):
    pixels: np.ndarray
    corners: np.ndarray  # [4, 2] of the inner edge
    is_cut: bool
    hidden: float  # the share of the frame that lies under leaves
    has_strings: bool


def ground(random, pictures, size):
    """Patches of these pictures that meet along ragged seams, or one of them enlarged."""
    width, height = size
    if len(pictures) == 1:
        return cv2.resize(pictures[0], size, interpolation=cv2.INTER_CUBIC)
    layers, claims = [], []
    for picture in pictures:
        zoom = random.uniform(0.55, 0.9) * width / picture.shape[1]
        turn = cv2.getRotationMatrix2D((0, 0), random.uniform(0, 360), zoom)
        middle = random.uniform(0, 1, 2) * size
        turn[:, 2] = middle - turn[:, :2] @ np.array(picture.shape[1::-1]) / 2
        layers.append(cv2.warpAffine(picture, turn, size, borderMode=cv2.BORDER_REFLECT))
        y, x = np.ogrid[:height, :width]
        ragged = 0.2 * brush.mottle(random, size, 8) + 0.08 * brush.mottle(random, size, 60)
        claims.append(ragged - np.hypot(x - middle[0], y - middle[1]) / width)
    return np.take_along_axis(np.array(layers), np.argmax(claims, 0)[None, ..., None], 0)[0]


def compose(random, background, kind, cut=False):
    size = background.shape[1::-1]
    corners = _corners(random, size, cut)
    has_strings = kind != "folding ruler" and random.random() < (0.6 if kind == "wire" else 0.3)
    plan = _plan(random, kind, has_strings)
    square = np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * _PLAN + _MARGIN
    laying = cv2.getPerspectiveTransform(np.float32(square - 0.5), np.float32(corners - 0.5))
    laid = cv2.warpPerspective(cv2.blur(plan, (2, 2)), laying, size).astype(np.float32)
    opacity = laid[..., 3:] / 255

    picture = background.astype(np.float32)
    for _ in range(random.choice(3, p=[0.55, 0.3, 0.15])):
        _tape(random, picture, corners)
    y, x = np.mgrid[: size[1], : size[0]].astype(np.float32)
    fall = random.normal(0, 0.008 * size[0], 2).astype(np.float32)
    lie = 0.5 + brush.mottle(random, size, 30)  # the ground is not flat
    shadow = cv2.remap(opacity, x - fall[0] * lie, y - fall[1] * lie, cv2.INTER_LINEAR)
    shadow = cv2.GaussianBlur(shadow, (0, 0), random.uniform(1, 6))
    picture *= 1 - random.uniform(0.1, 0.6) * shadow[..., None]
    dapple = 1.05 - random.uniform(0.1, 0.45) * brush.mottle(random, size, 5)[..., None]
    picture = picture * (1 - opacity) + laid[..., :3] * dapple

    leaves = _leaves(random, background, random.uniform(0, 0.5))
    picture += (background - picture) * leaves[..., None]
    picture = cv2.GaussianBlur(picture, (0, 0), random.uniform(0.4, 1.1))
    picture += 3 * random.standard_normal(picture.shape, np.float32)

    # A lens bends straight lines a little.
    bend, middle = random.uniform(-0.012, 0.012), np.array(size) / 2
    spread = 1 + bend * ((x - middle[0]) ** 2 + (y - middle[1]) ** 2) / (middle @ middle)
    maps = (np.float32(m + (at - m) * spread) for at, m in zip((x, y), middle, strict=True))
    picture = cv2.remap(picture, *maps, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)
    out = corners - middle
    corners = middle + out / (1 + bend * (out**2).sum(axis=1, keepdims=True) / (middle @ middle))
    hidden = float((leaves * opacity[..., 0]).sum() / opacity.sum())
    return Composed(picture.clip(0, 255).astype(np.uint8), corners, cut, hidden, has_strings)


def _corners(random, size, cut):
    """A square, seen by a camera that is turned and up to 30 degrees from straight down."""
    while True:
        turn = random.uniform(0, 7) if random.random() < 0.3 else random.normal(0, 0.07)
        axis = np.append(brush.heading(np.asarray(random.uniform(0, 7))), 0)
        tilt = cv2.Rodrigues(axis * np.radians(random.uniform(0, 30)))[0]
        flat = brush.heading(turn + np.pi / 4 + np.arange(4) * np.pi / 2) / np.sqrt(2)
        seen = np.column_stack([flat, np.zeros(4)]) @ tilt.T
        corners = seen[:, :2] / (1 + seen[:, 2:] / random.uniform(1.3, 2.4))
        corners *= min(size) * random.uniform(*((0.75, 1.1) if cut else (0.5, 0.95)))
        corners += np.array(size) * random.normal(0.5, 0.12 if cut else 0.05, 2)
        beyond = np.maximum(-corners, corners - size).max() / min(size)
        if 0.03 < beyond < 0.25 if cut else beyond < -0.008:
            return corners


def _plan(random, kind, has_strings):
    """The frame from straight above, with its colours multiplied by its opacity."""
    (least, most), colours = KINDS[kind]
    width = round(random.uniform(least, most) * _PLAN)
    colour = np.array(colours[random.integers(len(colours))]) * random.uniform(0.88, 1.03)
    plan = np.zeros((_PLAN + 2 * _MARGIN,) * 2 + (4,), np.uint8)
    if has_strings:
        cells = random.choice([2, 4, 5, 10])
        paint = (*colour, 255) if kind == "wire" else (235, 232, 215, 255)
        for at in _MARGIN + np.arange(1, cells) * _PLAN // cells:
            thick = max(2, width * 2 // 3) if kind == "wire" else 3
            plan[at : at + thick, _MARGIN:-_MARGIN] = plan[_MARGIN:-_MARGIN, at : at + thick] = (
                paint
            )
    overhang = random.integers(0, 90) if kind == "wood" and random.random() < 0.3 else 0
    banded = "pipe" in kind and random.random() < 0.3
    for _ in range(4):
        length = _PLAN + 2 * width + overhang
        bar = np.ones((width, length, 3)) * colour
        if kind == "wood":
            grain = cv2.resize(random.normal(1, 0.07, (width // 2, 7)), (length, width))
            bar *= grain[..., None] * random.normal(1, 0.06) * random.normal(1, 0.025, 3)
            bar[-random.integers(1, 9) :] *= random.uniform(0.55, 1)  # its inner face
        elif kind == "folding ruler":
            bar = bar.clip(0, 255).astype(np.uint8)
            for step, reach in ((4, 6), (18, 3)):
                bar[: width // reach, ::step] = bar[-width // reach :, ::step] = 40
            for number, at in enumerate(range(0, length, 18)):
                ink = (200, 30, 30) if number % 10 == 0 else (30, 30, 30)
                cv2.putText(bar, str(number), (at, width * 2 // 3), 0, 0.33, ink)
        else:
            if banded:
                bar[:, np.arange(length) // 90 % 2 == 0] = (200, 45, 40)
            round_ = np.cos(np.linspace(-1.3, 1.3, width) + random.uniform(-0.4, 0.4)).clip(0)
            bar = bar * (0.5 + 0.5 * round_[:, None, None]) + 30 * round_[:, None, None] ** 20
        start = _MARGIN - width
        plan[start:_MARGIN, start : start + length] = np.dstack(
            [bar.clip(0, 255), np.full(bar.shape[:2], 255)]
        )
        plan = np.ascontiguousarray(np.rot90(plan))
    return plan


def _tape(random, picture, corners):
    """A measuring tape or a cane, along one side of the frame, within it or beyond."""
    side = random.integers(4)
    first, second = corners[side], corners[(side + 1) % 4]
    inward = corners.mean(axis=0) - (first + second) / 2
    away = random.choice([random.uniform(0.08, 0.3), -random.uniform(0.3, 0.5)])
    ends = np.array([first, second]) + inward * (away + random.normal(0, 0.03, (2, 1)))
    ends += np.outer([-1, 1], second - first) * random.uniform(-0.05, 0.5, (2, 1))
    colour = [(235, 235, 240), (235, 200, 40), (170, 140, 90)][random.integers(3)]
    thick = max(2, round(np.linalg.norm(inward) * random.uniform(0.02, 0.06)))
    cv2.line(picture, *ends.round().astype(int).tolist(), colour, thick)


def _leaves(random, background, share):
    """[H, W] where the ground's own plants stand over the frame: in clumps, the lit parts first."""
    size = background.shape[1::-1]
    lit = cv2.GaussianBlur(background[..., 1].astype(np.float32), (0, 0), 2)
    lit -= cv2.blur(lit, (41, 41))
    height = lit / (lit.std() + 1e-6) * 0.2 + brush.mottle(random, size, 14)
    height += 0.4 * brush.mottle(random, size, 50)
    mask = (height > np.quantile(height[::4, ::4], 1 - share)).astype(np.float32)
    return cv2.GaussianBlur(mask, (0, 0), 0.8)
