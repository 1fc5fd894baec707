"""Cut heads out of the photos. `python cut_outs.py SOURCE OUT` draws them on contact sheets."""

import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cv2
import numpy as np
from sources import Scene, read_boxes, read_scenes

LARGEST = 144  # pixels; a cut-out is seldom pasted larger
MARGIN = 1.16  # a cut-out's width over its head's


def cut_out(pixels: np.ndarray, box: list[int], name: str) -> np.ndarray:
    """One head as RGBA bytes, with its box in the middle."""
    left, top, right, bottom = box
    extent = round((right - left) * MARGIN), round((bottom - top) * MARGIN)
    crop = cv2.getRectSubPix(pixels, extent, ((left + right - 1) / 2, (top + bottom - 1) / 2))
    zoom = min(1.0, LARGEST / max(extent))
    crop = cv2.resize(crop, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
    y, x = (np.linspace(-MARGIN, MARGIN, side) for side in crop.shape[:2])
    radius = np.hypot(x[None], y[:, None])
    alpha = _pale(crop, radius) if name in ("seed clock", "white clover") else _grab(crop, radius)
    return np.dstack([crop, (alpha * 255).astype(np.uint8)])


def _grab(crop: np.ndarray, radius: np.ndarray) -> np.ndarray:
    """Solid petals: GrabCut, started from the box's ellipse."""
    guesses = np.array([cv2.GC_FGD, cv2.GC_PR_FGD, cv2.GC_PR_BGD, cv2.GC_BGD], np.uint8)
    mask = guesses[np.digitize(radius, [0.35, 0.85, 1.14])]
    cv2.setRNGSeed(0)
    cv2.grabCut(crop, mask, None, None, None, 2, cv2.GC_INIT_WITH_MASK)
    alpha = cv2.GaussianBlur((mask % 2).astype(np.float32), (0, 0), 0.7)
    return (alpha * 1.4 - 0.4).clip(0, 1)


def _pale(crop: np.ndarray, radius: np.ndarray) -> np.ndarray:
    """Down and florets: solid in the middle, and towards the rim only where paler than ground."""
    pale = crop.min(axis=2).astype(np.float32)
    ground, head = np.median(pale[radius > 1.1]), np.percentile(pale[radius < 0.85], 70)
    alpha = ((pale - ground) / max(head - ground, 20) * 1.3 - 0.15).clip(0, 1)
    return np.maximum(alpha, ((0.8 - radius) * 4).clip(0, 1)) * ((1.12 - radius) * 6).clip(0, 1)


def read_cut_outs(scenes: dict[str, Scene]) -> list[tuple[str, np.ndarray]]:
    """The heads that passed a look at the contact sheets, each with its class."""
    heads = [
        (scenes[image].pixels, box, name)
        for image, boxes in read_boxes("cut-outs").items()
        for name, box in boxes
    ]
    with ThreadPoolExecutor() as pool:
        return list(pool.map(lambda head: (head[2], cut_out(*head)), heads))


def draw_sheets(cut_outs: list[tuple[str, np.ndarray]], out: Path) -> None:
    cell, columns, rows = 72, 20, 11
    for first in range(0, len(cut_outs), columns * rows):
        sheet = np.full((rows * cell, columns * cell, 3), (50, 90, 40), np.uint8)
        for place, (_, head) in enumerate(cut_outs[first : first + columns * rows]):
            small = cv2.resize(head, (cell, cell), interpolation=cv2.INTER_AREA)
            y, x = (cell * step for step in divmod(place, columns))
            under, alpha = sheet[y : y + cell, x : x + cell], small[..., 3:] / 255
            under[:] = under * (1 - alpha) + small[..., 2::-1] * alpha
            cv2.putText(sheet, str(first + place), (x, y + 10), 0, 0.38, (255, 255, 0))
        cv2.imwrite(str(out / f"cut-outs-{first}.jpg"), sheet)


if __name__ == "__main__":
    draw_sheets(read_cut_outs(read_scenes(Path(sys.argv[1]), "train")), Path(sys.argv[2]))
