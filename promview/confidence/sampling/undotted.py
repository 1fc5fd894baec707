"""Where the backbone sees what the survey's dots look like, and there is no dot.

Ridge regression from tokens to dots asks nothing of the model but its dots elsewhere, so it sees
objects of which the model left no trace. It is too rough to count with, and only steers the draw.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from promview.arrays import Floats

FEWEST_DOTS = 20  # to learn a look from
_RIDGE = 0.1  # of the tokens' mean variance
_ON, _CLEAR = 0.45, 1.2  # in objects' widths: how far a dot spreads, and where it has no part
_TELLING = 1.5  # dots must score this many times what all ground does, or it has no eye for them
_BARE_WEIGHT = 0.1  # of a window without dots, which may be just where the model is blind


class Window(NamedTuple):
    tokens: Floats  # [n, D] one for each object's width
    apart: Floats  # [n] from each to the nearest dot, in objects' widths


def undotted(windows: Sequence[Window]) -> list[Floats] | None:
    """For each window, about how many objects without a dot [n] lie at each token.

    None where the backbone cannot tell the dots from the ground.
    """
    dots = [np.exp(-0.5 * (window.apart / _ON) ** 2) for window in windows]
    if (total := sum(each.sum() for each in dots)) < FEWEST_DOTS:
        return None
    terms = windows[0].tokens.shape[1] + 1
    gram, pull = np.zeros((terms, terms)), np.zeros(terms)
    for window, wanted in zip(windows, dots, strict=True):
        rows, weight = _rows(window), 1.0 if window.apart.min() < 1 else _BARE_WEIGHT
        gram += weight * (rows.T @ rows)
        pull += weight * wanted @ rows
    spread = np.diag(gram) - gram[-1] ** 2 / gram[-1, -1]
    slopes = np.linalg.solve(gram + _RIDGE * spread.mean() * np.eye(len(gram)), pull)
    scores = [_rows(window) @ slopes.astype(np.float32) for window in windows]
    usual = sum(score @ wanted for score, wanted in zip(scores, dots, strict=True)) / total
    if usual < _TELLING * total / sum(map(len, dots)):
        return None
    clear = [score * (score > usual / 2) for score in scores]
    # Scaled so that, about the dots, it adds up to as many as there are.
    near = sum(c[w.apart <= _CLEAR].sum() for c, w in zip(clear, windows, strict=True))
    objects = total / (2 * np.pi * _ON**2)
    return [
        score * (window.apart > _CLEAR) * objects / max(near, objects / 2)
        for score, window in zip(clear, windows, strict=True)
    ]


def _rows(window: Window) -> Floats:
    return np.pad(window.tokens.astype(np.float32), ((0, 0), (0, 1)), constant_values=1)
