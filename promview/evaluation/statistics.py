"""Figures with bootstrap intervals. Whole photos are resampled, as their errors come together."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from promview.arrays import Bools, Floats, Ints
from promview.confidence.scoring import ratio
from promview.confidence.truth import Scored

_RESAMPLES = 1000


def bootstrap(statistic: Callable[[Ints], float | None], photos: int) -> list[float] | None:
    """The 95% interval on a statistic of how often each photo is drawn."""
    random = np.random.default_rng(0)
    draws = (
        np.bincount(random.integers(photos, size=photos), minlength=photos)
        for _ in range(_RESAMPLES)
    )
    if photos < 2:
        return None
    values = [value for value in map(statistic, draws) if value is not None]
    if not values:
        return None
    return [float(end) for end in np.quantile(values, [0.025, 0.975])]


def filtering_change(photos: Sequence[Scored]) -> dict[str, Any]:
    """The paper's experiment: by what share filtering changes the MAE. Below zero is better."""
    raw = np.array([np.abs(photo.raw - photo.truth.counts).mean() for photo in photos])
    kept = np.array([np.abs(photo.filtered - photo.truth.counts).mean() for photo in photos])
    return {
        "change": ratio((kept - raw).sum(), raw.sum()),
        "change_95": bootstrap(lambda drawn: ratio(drawn @ (kept - raw), drawn @ raw), len(photos)),
    }


def auroc(score: Floats, positive: Bools, photo: Ints) -> dict[str, Any] | None:
    """The chance that a positive outscores a negative, a tie counting half."""
    if positive.all() or not positive.any():
        return None
    level = np.unique(score, return_inverse=True)[1]

    def area(drawn: Ints) -> float | None:
        weight = drawn[photo]
        yes, no = np.bincount(level, weight * positive), np.bincount(level, weight * ~positive)
        return ratio(float(yes @ (np.cumsum(no) - no / 2)), yes.sum() * no.sum())

    photos = int(photo.max()) + 1
    return {"auroc": area(np.ones(photos, int)), "auroc_95": bootstrap(area, photos)}
