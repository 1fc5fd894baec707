"""A photo to be placed, and what its time, position and tags say of it and its neighbours."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path

import numpy as np

from promview.arrays import Bools, Floats
from promview.errors import PromviewError
from promview.geometry import Point
from promview.photos.placing.poses import to_metres
from promview.photos.placing.tags import Tags, read_tags

Pair = tuple[int, int]  # places in a list of shots, the lower first
_FLYING = 2.5, 40.0  # metres a second: faster than a walk
_IN_ONE_LINE = 20  # seconds between two photos


@dataclass(frozen=True)
class Shot:
    path: Path
    size: tuple[int, int]
    captured_at: str | None = None
    position: Point | None = None  # longitude and latitude
    tags: Tags = field(default_factory=Tags)

    @property
    def seconds(self) -> float:
        """By the camera's own clock. NaN where it gives no time."""
        if not self.captured_at:
            return np.nan
        return datetime.fromisoformat(self.captured_at).replace(tzinfo=UTC).timestamp()


def with_tags(shot: Shot) -> Shot:
    """A camera that gave no position gives no height either, so its file is spared."""
    with suppress(PromviewError, OSError):
        return replace(shot, tags=read_tags(shot.path)) if shot.position else shot
    return shot


def is_flown(shots: Sequence[Shot]) -> bool:
    """Whether some are a drone's, by their pace or by the tags of a few."""
    some = shots[len(shots) // 2 % (step := len(shots) // 30 + 20) :: step]
    return any(shot.position for shot in shots) and (
        bool(airborne(shots).any()) or any(with_tags(shot).tags.height for shot in some)
    )


def metres(shots: Sequence[Shot], origin: Point | None = None) -> Floats:
    """[N, 2] from the origin, or from the first with a position. NaN for those without."""
    origin = origin or next((shot.position for shot in shots if shot.position), (0, 0))
    return to_metres(np.array([shot.position or (np.nan, np.nan) for shot in shots]), origin)


def airborne(shots: Sequence[Shot]) -> Bools:
    """Those with a height, and those in a line of photos that was taken at a drone's pace.

    The shots are in order of time.
    """
    apart = np.linalg.norm(np.diff(metres(shots), axis=0), axis=1)
    waited = np.diff([shot.seconds for shot in shots]).clip(1)
    flying = (
        (waited <= _IN_ONE_LINE) & (_FLYING[0] * waited < apart) & (apart < _FLYING[1] * waited)
    )
    # One such step may be a phone's position jumping.
    steady = np.convolve(np.pad(flying, 3), np.ones(6), "valid") >= 3
    return np.asarray(steady | [shot.tags.height is not None for shot in shots])
