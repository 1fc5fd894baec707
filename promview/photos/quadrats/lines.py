"""The long straight edges in a picture, and where along each there is an edge to be seen."""

from dataclasses import dataclass

import cv2
import numpy as np

from promview.arrays import Bools, Floats

_MOST = 44  # lines
_PEAKS = 260  # of the votes, that are looked at
_TURNS = 720  # directions voted for, all the way round
_SLACK = np.radians(9)  # between a pixel's edge and a line that it votes for
_LEAST_VOTES = 0.036  # over half the picture's diagonal
_FAINT = (2.0, 0.8, 0.8)  # gradients of L, a and b that are noise
_RUN = 13  # pixels along which an edge must keep its direction
_STRAIGHT = 0.8  # the share of the gradient that then lies across the line


@dataclass(frozen=True, eq=False)
class Lines:
    """Line i holds the points `foot[i] + t * along[i]`. The picture's four borders come last."""

    foot: Floats  # [N, 2] its point nearest the picture's middle
    along: Floats  # [N, 2]
    shows: Bools  # [N, T] whether it is on the picture, with t = 0 in the middle
    edge: Bools  # [N, T] whether an edge runs along it there

    @property
    def is_border(self) -> Bools:
        return np.arange(len(self.foot)) >= len(self.foot) - 4


def find_lines(lab: Floats) -> Lines:
    size = np.array(lab.shape[1::-1])
    smooth = cv2.GaussianBlur(lab, (0, 0), 0.8)
    slopes: list[Floats] = [
        np.asarray(cv2.Scharr(smooth, -1, *way, scale=1 / 32), np.float32)
        for way in ((1, 0), (0, 1))
    ]
    normals, offsets = _voted(*slopes)
    normals = np.vstack([normals, [(1, 0), (1, 0), (0, 1), (0, 1)]])
    offsets = np.append(offsets, np.outer(size, (-0.5, 0.5)))
    foot, along = size / 2 + normals * offsets[:, None], normals[:, ::-1] * (-1, 1)

    reach = int(np.hypot(*size) / 2)
    points = foot[:, None] + along[:, None] * np.arange(-reach, reach + 1)[:, None]
    shows = ((points >= 1) & (points <= size - 1)).all(axis=2)
    edge = np.zeros_like(shows)
    for shift in (-1.4, -0.7, 0, 0.7, 1.4):  # no frame or lens is quite straight
        dx, dy = (sample(each, points + shift * normals[:, None]) for each in slopes)
        across = dx * normals[:, :1, None] + dy * normals[:, 1:, None]
        kept = np.linalg.norm(cv2.blur(across, (_RUN, 1)), axis=2)
        whole = cv2.blur(np.sqrt((dx**2 + dy**2).sum(axis=2)), (_RUN, 1))
        edge |= kept > _STRAIGHT * whole + 0.5
    return Lines(foot, along, shows, edge & shows)


def sample(picture: Floats, points: Floats) -> Floats:
    """The picture at points [A, B, 2]."""
    at = (points - 0.5).astype(np.float32)
    return np.asarray(
        cv2.remap(picture, at[..., 0], at[..., 1], cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
    )


def _voted(dx: Floats, dy: Floats) -> tuple[Floats, Floats]:
    """Normals [N, 2] and distances [N] from the middle, by a Hough transform of each channel.

    A pixel votes only for lines of its own direction and sign. Grass then has little to say.
    """
    height, width = dx.shape[:2]
    reach = int(np.hypot(width, height) / 2) + 2
    turns = np.arange(_TURNS) * 2 * np.pi / _TURNS - np.pi
    normals = np.column_stack([np.cos(turns), np.sin(turns)]).astype(np.float32)
    channels, peaks = [], []
    for channel, faint in enumerate(_FAINT):
        own = dx[..., channel], dy[..., channel]
        x16, y16 = ((each * 16).astype(np.int16) for each in own)
        row, column = np.nonzero(cv2.Canny(x16, y16, 16 * faint, 16 * faint, L2gradient=True))
        angle = np.arctan2(own[1][row, column], own[0][row, column])
        angle = np.concatenate([angle - 2 * np.pi, angle, angle + 2 * np.pi])
        order = np.flatnonzero(np.abs(angle) < np.pi + 2 * _SLACK)
        order = order[angle[order].argsort()]
        row, column = row[order % max(len(row), 1)], column[order % max(len(row), 1)]
        xy = np.column_stack([column + (1 - width) / 2, row + (1 - height) / 2]).astype(np.float32)
        spans = np.searchsorted(angle[order], turns[:, None] + (-_SLACK, _SLACK))
        votes = np.array(
            [
                np.bincount((xy[a:b] @ normal + reach + 0.5).astype(int), minlength=2 * reach)
                for normal, (a, b) in zip(normals, spans, strict=True)
            ],
            np.float32,
        )
        votes = np.asarray(cv2.filter2D(votes, -1, np.array([[0.7, 1, 0.7]])))
        votes -= cv2.blur(votes, (41, 9))
        best = (votes == cv2.dilate(votes, np.ones((5, 5)))) & (votes > _LEAST_VOTES * reach)
        peaks += [(votes[t, d], channel, t, d - reach) for t, d in np.argwhere(best)]
        channels.append((xy, spans, row, column))

    claimed = np.zeros((height, width), bool)
    found: list[tuple[float, ...]] = []
    for _, channel, turn, offset in sorted(peaks, reverse=True)[:_PEAKS]:
        xy, spans, row, column = channels[channel]
        near = np.arange(*spans[turn])
        near = near[np.abs(xy[near] @ normals[turn] - offset) < 2]
        if len(near) < 2 or claimed[row[near], column[near]].mean() > 0.4:  # a stronger, askew
            continue
        for step in (-1, 0, 1):
            x, y = (np.array([column[near], row[near]]).T + step * normals[turn]).round().T
            claimed[y.astype(int).clip(0, height - 1), x.astype(int).clip(0, width - 1)] = True
        run_x, run_y, x, y = cv2.fitLine(xy[near], cv2.DIST_HUBER, 0, 0.01, 0.001).ravel()
        found.append((-run_y, run_x, y * run_x - x * run_y))
        if len(found) == _MOST:
            break
    lines = np.array(found, float).reshape(-1, 3)
    return lines[:, :2], lines[:, 2]
