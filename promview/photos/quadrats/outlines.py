"""The sets of four lines that might be a frame. A border stands in for a side beyond it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from promview.arrays import Bools, Floats, Ints
from promview.photos.quadrats.lines import Lines

_OPPOSITE, _CORNER = np.radians(28), np.radians(32)  # the most from parallel, and from square
_SHORTEST = 0.25  # side, over the picture's shorter one
_LEAST_EDGE = 0.2  # of a side
_COST = 0.25  # of each pixel of a side, where a pixel with an edge gains 1
_SAME = 6  # pixels between the corners of two outlines
_TRIED = {4: 5, 3: 4, 2: 1}  # outlines, by how many of their sides are seen


@dataclass(frozen=True, eq=False)
class Outline:
    corners: Floats  # [4, 2] clockwise on the screen. Side i runs from corner i to the next
    seen: Bools  # [4] False for a border
    edge: Floats  # [4] the share of each side along which an edge runs
    score: float  # pixels of edge, less their costs
    past: float  # the most that a side runs on beyond its corners, over its length

    def scaled(self, by: float) -> "Outline":
        return replace(self, corners=self.corners * by, score=self.score * by)

    def is_like(self, other: "Outline") -> bool:
        apart = np.linalg.norm(self.corners[:, None] - other.corners, axis=2)
        return bool(apart.min(axis=1).max() < _SAME)


def outlines(lines: Lines, size: tuple[int, int]) -> Iterator[Outline]:
    """A few that differ, the likeliest first."""
    foot, along = lines.foot, lines.along
    sine = _cross(along[:, None], along[None])
    # Where on line i it is crossed by line j.
    meets = _cross(foot[None] - foot[:, None], along[None]) / np.where(np.abs(sine) < 1e-6, 1, sine)
    sides = _fours(lines, sine, _SHORTEST * min(size))
    start, end = (meets[sides, np.roll(sides, way, axis=1)] for way in (1, -1))
    corners = foot[sides] + along[sides] * start[..., None]
    length, seen = np.abs(end - start), ~lines.is_border[sides]
    low, high = np.minimum(start, end), np.maximum(start, end)

    def within(flags: Bools, first: Floats, last: Floats) -> Floats:
        sums = np.pad(flags.cumsum(axis=1), ((0, 0), (1, 0)))
        a, b = (
            (t + flags.shape[1] // 2).clip(0, flags.shape[1]).astype(int) for t in (first, last)
        )
        return np.asarray(sums[sides, b] - sums[sides, a], float)

    edge, shown = within(lines.edge, low, high), within(lines.shows, low, high)
    # A frame's sides end at its corners, where those of a cell between its strings go on.
    past = within(lines.edge, low - 0.3 * length, low - 0.03 * length)
    past += within(lines.edge, high + 0.03 * length, high + 0.3 * length)
    score = ((edge - _COST * shown - 0.5 * past) * seen).sum(axis=1)
    share = edge / shown.clip(1)

    runs = np.roll(corners, -1, axis=1) - corners
    bends = _cross(runs, np.roll(runs, -1, axis=1))
    fits = (bends > 0).all(axis=1) | (bends < 0).all(axis=1)
    fits &= (length.min(axis=1) > _SHORTEST * min(size)) & (seen.sum(axis=1) >= 2)
    fits &= length.max(axis=1) < 2.6 * length.min(axis=1)
    fits &= (~seen | ((share > _LEAST_EDGE) & (shown > 0.25 * length))).all(axis=1)

    least = max(0.2 * min(size), 0.55 * score[fits].max(initial=0))
    ranked = np.flatnonzero(fits & (score > least))
    ranked = ranked[np.argsort(-score[ranked])]
    for count, tries in _TRIED.items():
        left = ranked[seen[ranked].sum(axis=1) == count]
        for _ in range(tries):
            if not len(left):
                break
            best = left[0]
            turn = ([0, 1, 2, 3],) * 2 if bends[best, 0] > 0 else ([0, 3, 2, 1], [3, 2, 1, 0])
            own = corners[best, turn[0]], seen[best, turn[1]], share[best, turn[1]]
            yield Outline(*own, score[best], (past[best] / length[best] * seen[best]).max())
            apart = np.linalg.norm(corners[left, :, None] - corners[best], axis=3).min(axis=2)
            left = left[apart.max(axis=1) > 0.04 * length[best].mean()]


def _fours(lines: Lines, sine: Floats, shortest: float) -> Ints:
    """[Q, 4] lines in order round each outline."""
    apart = np.linalg.norm(lines.foot[:, None] - lines.foot[None], axis=2)
    pairs = np.argwhere(np.triu((np.abs(sine) < np.sin(_OPPOSITE)) & (apart > shortest)))
    square = np.abs(sine) > np.cos(_CORNER)
    crosses = square[pairs[:, 0]] & square[pairs[:, 1]]
    first, second = np.nonzero(np.triu(crosses[:, pairs[:, 0]] & crosses[:, pairs[:, 1]]))
    return np.stack([pairs[first], pairs[second]], axis=2).reshape(-1, 4)


def _cross(first: Floats, second: Floats) -> Floats:
    return np.asarray(first[..., 0] * second[..., 1] - first[..., 1] * second[..., 0])
