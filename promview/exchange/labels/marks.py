"""What a label file says, before its photos are found and its coordinates are made upright."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path
from typing import Any

from promview.documents import folded, one_line
from promview.errors import PromviewError

IGNORE = "ignore"  # the class of a box around an unclear area


class Space(Enum):
    UPRIGHT = auto()
    STORED = auto()  # pixels as the file holds them, before EXIF rotation
    FRACTION = auto()  # shares of the upright width and height


@dataclass
class Marks:
    """One photo's labels."""

    # How the file names the photo, best first. A name may lack its folder or its suffix.
    names: tuple[str, ...]
    space: Space = Space.UPRIGHT
    stated_size: tuple[float, float] | None = None  # the picture that the labeller saw
    classes: list[str] = field(default_factory=list)
    shapes: list[tuple[float, float, float, float]] = field(default_factory=list)  # x, y, w, h

    def add(self, name: Any, x: Any, y: Any, width: float = 0.0, height: float = 0.0) -> None:
        """Add an object by its centre. One without extent is a point."""
        if not isinstance(name, str | int) or not one_line(str(name)):
            raise ValueError("an object has no class")
        self.classes.append(str(name))
        extent = (width, height) if width > 0 and height > 0 else (math.nan, math.nan)
        self.shapes.append((number(x), number(y), *extent))

    def add_outline(self, name: Any, xs: Sequence[Any], ys: Sequence[Any]) -> None:
        """Add an object by the box around some corners."""
        across, down = [number(x) for x in xs], [number(y) for y in ys]
        if not across or len(across) != len(down):
            raise ValueError("an object has no position")
        left, top, right, bottom = min(across), min(down), max(across), max(down)
        self.add(name, (left + right) / 2, (top + bottom) / 2, right - left, bottom - top)


@dataclass
class LabelFile:
    path: Path
    format: str
    photos: list[Marks]
    classes: list[str] = field(default_factory=list)  # declared, whether used or not
    colours: dict[str, str] = field(default_factory=dict)  # class to "#rrggbb"
    lists_empty_photos: bool = True  # if not, a photo that goes unnamed has no objects
    unchecked: int = 0  # dots that promview exported as a model's own


def class_key(name: str) -> str:
    """What two spellings of one class have in common."""
    return folded(one_line(name)).rstrip(".")


def number(value: Any) -> float:
    try:
        result = float(value)
    except (TypeError, ValueError, OverflowError):
        result = math.nan
    if isinstance(value, bool) or not math.isfinite(result):
        shown = f"“{str(value)[:40]}”" if isinstance(value, str | float) else "a value"
        raise ValueError(f"{shown} stands where a number belongs")
    return result


def stated_size(width: Any, height: Any) -> tuple[float, float] | None:
    """Some tools leave the size out, or write 0."""
    size = number(width or 0), number(height or 0)
    return size if min(size) > 0 else None


@contextmanager
def reading_as(kind: str, path: Path, place: str = "") -> Iterator[None]:
    """Turn any departure from a format's structure into a message that names the file."""
    start = f"{path.name} is not a valid {kind} file: {place}"
    try:
        yield
    except KeyError as error:
        raise PromviewError(f"{start}“{str(error.args[0])[:40]}” is missing.") from error
    except ValueError as error:
        raise PromviewError(f"{start}{error}.") from error
    except (TypeError, AttributeError, IndexError, RecursionError) as error:
        raise PromviewError(f"{start}its parts are not arranged as expected.") from error
