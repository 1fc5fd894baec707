"""What passes between a survey and its learner. The window imports this, but not the learner."""

from dataclasses import dataclass
from pathlib import Path

from promview.arrays import Floats
from promview.survey.learning.answers import Reviewed


@dataclass(frozen=True)
class Bundle:
    """All that is stored of one photo, but for its density."""

    photo: str
    path: Path | None  # None where the file is not the one that was counted
    size: tuple[int, int]
    proposal: bytes
    descriptions: bytes | None
    reviewed: Reviewed


@dataclass(frozen=True, eq=False)
class Undescribed:
    """In reply: these places must be described first."""

    xy: Floats
