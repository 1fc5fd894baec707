"""The source photos with their model-labelled heads."""

import csv
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

LABELS = Path(__file__).parent / "model-labelled"
KNOWN = ("daisy", "yellow composite", "seed clock", "white clover")
OTHER = "other flower"
CLASSES = (*KNOWN, OTHER)
IGNORE = "ignore"  # an area of heads too blurred or tangled to dot


@dataclass(eq=False)
class Scene:
    pixels: np.ndarray  # [rows, columns, 3] RGB bytes
    boxes: np.ndarray  # [N, 4] left, top, right, bottom
    names: np.ndarray  # [N] a class, or IGNORE

    @property
    def sizes(self) -> np.ndarray:
        """Each box's typical width."""
        return np.sqrt(np.prod(self.boxes[:, 2:] - self.boxes[:, :2], axis=1))


def read_boxes(name: str) -> dict[str, list[tuple[str, list[int]]]]:
    """A label file's (class, box) pairs by photo. A row without a class is a flowerless photo."""
    found: dict[str, list[tuple[str, list[int]]]] = {}
    with (LABELS / f"{name}.csv").open(encoding="utf-8", newline="") as file:
        for image, class_name, *box in list(csv.reader(file))[1:]:
            heads = found.setdefault(image, [])
            if class_name:
                heads.append((class_name, [int(edge) for edge in box]))
    return found


def read_scenes(source: Path, part: str) -> dict[str, Scene]:
    return {
        image: Scene(
            cv2.cvtColor(cv2.imread(str(source / image)), cv2.COLOR_BGR2RGB),
            np.array([box for _, box in heads], float).reshape(-1, 4),
            np.array([name for name, _ in heads], object),
        )
        for image, heads in read_boxes(part).items()
    }
