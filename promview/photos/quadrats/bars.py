"""The bar along each side of an outline: a strip that does not look like the ground within it."""

from dataclasses import dataclass

import cv2
import numpy as np

from promview.arrays import Bools, Floats, Ints
from promview.photos.quadrats.lines import sample
from promview.photos.quadrats.outlines import Outline

_LEVELS = (  # of L, a and b, between which colours count as the same
    (12, 24, 36, 48, 60, 72, 84),
    (-24, -15, -8, -3, 3, 9, 22),
    (-14, -4, 4, 11, 19, 29, 44),
)
_LOOKS = 2 * 8**3  # each colour, smooth or rough
_ALONG = 150  # places on a side
_OUTWARD, _INWARD = 0.15, 0.2  # how far from a side to look, over the outline's width
_WIDEST = 0.125  # bar, likewise
_SHADES = (0.65, 0.4)  # of the ground in a frame's shadow


@dataclass(frozen=True, eq=False)
class Bar:
    inner: Floats  # [2, 2] two points on its inner edge
    width: float  # pixels
    is_whole: bool  # whether its outer edge is on the picture
    looks: Floats  # the share of each
    ends: float  # how plain it is at the fainter of its ends, up to 1
    edge: float  # how much more of its inner edge is sharp and straight than by chance


class Surface:
    """A picture, with each pixel's look: its colour, and whether it is smooth or rough."""

    def __init__(self, lab: Floats) -> None:
        self.lab = lab
        # Grain and edges run one way, so only what varies both ways is rough.
        rough = cv2.cornerMinEigenVal(np.log(lab[..., 0] + 12), 5)
        self._is_smooth = rough < 0.15 * np.median(rough)
        self.looks = self.shaded(1)
        self._shadows = [self.shaded(shade) for shade in _SHADES]

    def shaded(self, light: float) -> Ints:
        look = self._is_smooth.astype(np.int16)
        for plane, edges in zip(cv2.split(self.lab * light), _LEVELS, strict=True):
            look = 8 * look + sum((plane > edge).view(np.int8) for edge in edges)
        return np.asarray(look)

    def usual(self, row: Ints, column: Ints) -> Floats:
        """The share of each look that ground like this may have, in sun or shade."""
        shadows = (0.6 * _shares(each[row, column]) for each in self._shadows)
        return np.asarray(np.max([_shares(self.looks[row, column]), *shadows], axis=0))

    def bars(self, outline: Outline) -> list[Bar]:
        """Of the sides that are seen."""
        corners = outline.corners
        width = float(np.sqrt(cv2.contourArea(corners.astype(np.float32))))
        ends = np.stack([corners, np.roll(corners, -1, axis=0)], axis=1)[outline.seen]
        bars = [self._bar(side, width, _WIDEST * width) for side in ends]
        # One far wider than the others has run on into a stone, a tape or a shadow.
        widest = 1.6 * float(np.median([bar.width for bar in bars])) + 3
        return [
            self._bar(side, width, widest) if bar.width > widest else bar
            for side, bar in zip(ends, bars, strict=True)
        ]

    def _bar(self, side: Floats, width: float, widest: float) -> Bar:
        start, end = side
        size = np.array(self.lab.shape[1::-1])
        inward = (end - start)[::-1] * (-1, 1) / np.linalg.norm(end - start)
        line = start + np.linspace(0.04, 0.96, 400)[:, None] * (end - start)
        line = line[((line > -2) & (line < size + 2)).all(axis=1)]
        line = np.linspace(line[0], line[-1], _ALONG)
        depth = np.arange(-round(_OUTWARD * width), round(_INWARD * width))
        points = line + depth[:, None, None] * inward
        x, y = points[..., 0], points[..., 1]
        shows = (x > 0) & (y > 0) & (x < size[0]) & (y < size[1])
        row, column = y.astype(int).clip(0, size[1] - 1), x.astype(int).clip(0, size[0] - 1)
        look = self.looks[row, column]
        change, sharp = _edges(sample(self.lab, points))
        sharp &= shows

        # Where leaves hide the line, they say nothing of the bar.
        bare = shows & sharp[np.abs(depth) <= 2].any(axis=0)
        bare = bare if bare.any() else shows
        deep = bare & (depth > _WIDEST * width)[:, None]
        usual = self.usual(row[deep], column[deep])
        rows = np.arange(len(depth))[:, None] * _LOOKS + look
        counts = np.bincount(rows[bare], minlength=len(depth) * _LOOKS).reshape(len(depth), -1)
        enough = bare.sum(axis=1) > 0.25 * bare.sum(axis=1).max()
        shares = counts / counts.sum(axis=1, keepdims=True).clip(1)
        unusual = (shares - 2 * usual).clip(0).sum(axis=1) * enough
        floor = np.quantile(unusual[depth > 0], 0.3)
        peak = int((unusual - np.abs(depth) / (0.06 * width)).argmax())
        for level in np.linspace((unusual[peak] + floor) / 2, unusual[peak], 8)[:-1]:
            first, last = _run(unusual > level, peak)
            if last - first <= widest:
                break
        own = (shares[first:last].mean(axis=0) - usual).clip(0)
        frame = (own / (own + usual + 1e-3))[look].astype(np.float32)
        on = frame[first:last].mean(axis=0) - frame[min(last + 2, len(depth) - 8) :][:8].mean(0)

        # The inner edge need not run quite as the outer one does.
        step = np.zeros_like(frame)
        step[2:-1] = (frame[:-3] + 2 * frame[1:-2] - 2 * frame[2:-1] - frame[3:]) / 3
        step = (step + 0.5 * np.tanh(change / 12) + 0.3 * sharp) * shows
        slack = np.linspace(-1, 1, 11) * (2 + 0.008 * width + 0.08 * (last - first))
        tries = last + np.stack(np.meshgrid(slack, slack), axis=-1).reshape(-1, 2)
        paths = np.linspace(tries[:, 0], tries[:, 1], _ALONG, axis=1)
        places = np.stack(np.broadcast_arrays(np.arange(_ALONG), paths), axis=2) + 0.5
        best = sample(step.astype(np.float32), places).mean(axis=1).argmax()
        near = np.asarray(cv2.dilate(sharp.astype(np.float32), np.ones((3, 1))), np.float32)
        chance = np.median(near[depth > 0].mean(axis=1))
        return Bar(
            line[[0, -1]] + (tries[best, :, None] + depth[0] - 0.5) * inward,
            float(last - first),
            bool(enough[max(first - 2, 0)]),
            own / max(own.sum(), 1e-6),
            float(min(on[: _ALONG // 5].mean(), on[-_ALONG // 5 :].mean())),
            float(sample(near, places[best, None]).mean() - chance),
        )


def _edges(strip: Floats) -> tuple[Floats, Bools]:
    """The change of colour from the row before, and whether it is an edge that runs along rows."""
    down, along = (np.diff(strip, axis=a, prepend=strip.take([0], a)) for a in (0, 1))
    change = np.sqrt(np.square(cv2.blur(down, (7, 1))) @ np.ones(3, np.float32))
    whole = cv2.blur(np.sqrt((down**2 + along**2 / 2) @ np.ones(3, np.float32)), (7, 1))
    return change, change > 0.75 * whole + 1


def _run(flags: Bools, at: int) -> tuple[int, int]:
    """The start and end of the true ones round `at`."""
    off = np.flatnonzero(~np.pad(flags, 1)) - 1
    return int(off[off < at].max()) + 1, int(off[off > at].min())


def _shares(looks: Ints) -> Floats:
    return np.bincount(looks, minlength=_LOOKS) / max(len(looks), 1)
