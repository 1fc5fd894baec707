"""Labels in JSON: DotDotGoose, COCO and labelme."""

import math
from pathlib import Path
from typing import Any

from promview.documents import read_json
from promview.exchange.labels.marks import (
    IGNORE,
    LabelFile,
    Marks,
    Space,
    number,
    reading_as,
    stated_size,
)


def read_json_labels(path: Path) -> LabelFile | None:
    """None for JSON that is in none of the formats."""
    content = read_json(path)
    keys = set(content) if isinstance(content, dict) else set()
    if path.suffix.lower() == ".pnt" or {"points", "classes"} <= keys:
        kind, read = "DotDotGoose", _dotdotgoose
    elif {"images", "annotations"} <= keys:
        kind, read = "COCO", _coco
    elif "shapes" in keys:
        kind, read = "labelme", _labelme
    else:
        return None
    labels = LabelFile(path, kind, [])
    with reading_as(kind, path):
        read(content, labels)
    return labels


def _dotdotgoose(content: Any, labels: LabelFile) -> None:
    labels.classes = [_text(name) for name in content.get("classes") or []]
    for name, colour in (content.get("colors") or {}).items():
        red, green, blue = (min(max(int(number(part)), 0), 255) for part in colour[:3])
        labels.colours[name] = f"#{red:02x}{green:02x}{blue:02x}"
    for photo, by_class in content["points"].items():
        marks = Marks((photo,), Space.STORED)
        for name, points in by_class.items():
            for point in points:
                marks.add(name, point["x"], point["y"])
        labels.photos.append(marks)


def _coco(content: Any, labels: LabelFile) -> None:
    classes = {_text(entry["id"]): _text(entry["name"]) for entry in content["categories"]}
    photos = {
        _text(entry["id"]): Marks(
            (_text(entry["file_name"]),),
            stated_size=stated_size(entry.get("width"), entry.get("height")),
        )
        for entry in content["images"]
    }
    if len(photos) < len(content["images"]) or len(classes) < len(content["categories"]):
        raise ValueError("two images or two categories share an id")
    for entry in content["annotations"]:
        photo, category = _text(entry["image_id"]), _text(entry["category_id"])
        if photo not in photos or category not in classes:
            raise ValueError(f"image {photo[:40]} or category {category[:40]} is not listed")
        name = IGNORE if number(entry.get("iscrowd") or 0) else classes[category]
        labels.unchecked += entry.get("attributes") == {"origin": "model", "checked": False}
        box, keypoints = entry.get("bbox"), entry.get("keypoints") or []
        if box and len(box) != 4:
            raise ValueError("a bbox does not have four numbers")
        left, top, width, height = (number(value) for value in box or (0, 0, 0, 0))
        if len(keypoints) == 3 and keypoints[2]:
            photos[photo].add(name, keypoints[0], keypoints[1], width, height)
        elif box:
            photos[photo].add(name, left + width / 2, top + height / 2, width, height)
        else:
            corners = [value for part in entry["segmentation"] for value in part]
            photos[photo].add_outline(name, corners[::2], corners[1::2])
    labels.photos, labels.classes = list(photos.values()), list(classes.values())


def _labelme(content: Any, labels: LabelFile) -> None:
    marks = Marks(
        # The file's own name comes first: it follows a photo that was renamed with it.
        (labels.path.stem, _text(content.get("imagePath") or labels.path.stem)),
        stated_size=stated_size(content.get("imageWidth"), content.get("imageHeight")),
    )
    # Parts of one half-hidden object share a label and a group.
    objects: dict[tuple[str, object], list[Any]] = {}
    for index, shape in enumerate(content["shapes"]):
        points = [(number(point[0]), number(point[1])) for point in shape["points"]]
        if shape.get("shape_type") == "circle":
            (x, y), radius = points[0], math.dist(points[0], points[1])
            points = [(x - radius, y - radius), (x + radius, y + radius)]
        grouped = shape.get("group_id") is not None and shape.get("shape_type") != "point"
        group = _text(shape["group_id"]) if grouped else index
        objects.setdefault((_text(shape["label"]), group), []).extend(points)
    for (name, _), points in objects.items():
        marks.add_outline(name, [x for x, _ in points], [y for _, y in points])
    labels.photos = [marks]


def _text(value: Any) -> str:
    if not isinstance(value, str | int | float):
        raise ValueError("a name or an id is missing")
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    return str(value).encode(errors="replace").decode()  # JSON can spell half a character
