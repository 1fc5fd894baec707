"""YOLO labels: a text file for each photo, and a list of class names nearby."""

from collections.abc import Sequence
from pathlib import Path

import yaml

from promview.documents import MEGABYTE, read_text
from promview.errors import PromviewError
from promview.exchange.labels.marks import LabelFile, Marks, Space, number, reading_as

_LISTS = ("classes.txt", "*.names", "*.yaml", "*.yml")
LARGEST_YOLO = 20 * MEGABYTE


def read_yolo_labels(paths: Sequence[Path]) -> list[LabelFile]:
    lists = {folder: _class_list(folder) for folder in {path.parent for path in paths}}
    return [_read(path, *lists[path.parent]) for path in paths]


def _read(path: Path, classes: dict[int, str], keypoints: bool) -> LabelFile:
    marks = Marks((path.stem,), Space.FRACTION)
    for line, text in enumerate(read_text(path, LARGEST_YOLO).splitlines(), 1):
        with reading_as("YOLO", path, f"on line {line}, "):
            values = [number(word) for word in text.partition("#")[0].split()]
            if not values:
                continue
            if len(values) < 5:
                raise ValueError("there are fewer than five numbers")
            if values[0] not in classes:
                raise ValueError(f"class {values[0]:g} is not in the list of class names")
            name = classes[int(values[0])]
            if len(values) <= 6 or keypoints:  # a sixth number is a detector's score
                marks.add(name, *values[1:5])
            else:
                marks.add_outline(name, values[1::2], values[2::2])
            if max(marks.shapes[-1][:2]) > 1.5:
                raise ValueError("positions must be shares of the photo’s size, from 0 to 1")
    return LabelFile(path, "YOLO", [marks], lists_empty_photos=False)


def _class_list(folder: Path) -> tuple[dict[int, str], bool]:
    """Class names by number, and whether keypoints follow each box."""
    # The list may be two folders up, as in labels/train/photo.txt.
    for place in (folder, *folder.absolute().parents[:2]):
        for path in (path for pattern in _LISTS for path in sorted(place.glob(pattern))):
            text = read_text(path, MEGABYTE)
            if path.suffix in (".txt", ".names"):
                return dict(enumerate(map(str.strip, text.strip().splitlines()))), False
            with reading_as("YOLO class list", path):
                try:
                    # This loader builds only text, lists and tables: "no" stays a class's name.
                    content = yaml.load(text, yaml.BaseLoader)
                except yaml.YAMLError as error:
                    raise ValueError("it is not valid YAML") from error
                if isinstance(content, dict) and "names" in content:
                    names = content["names"]
                    pairs = enumerate(names) if isinstance(names, list) else names.items()
                    return {int(key): name.strip() for key, name in pairs}, "kpt_shape" in content
    raise PromviewError(
        f"The YOLO labels in {folder.name} have no class names. "
        "Put a classes.txt beside them, with one name a line."
    )
