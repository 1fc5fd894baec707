"""Errors found against dots reviewed: the queue, beside other orders of the same regions."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from promview.arrays import Floats
from promview.confidence.scoring import Review, ratio
from promview.confidence.truth import Scored

ORDERS = {
    "queue": "promview’s queue",
    "rival_mass": "Rival mass alone",
    "random": "Random order",
    "best": "Best possible order",
}
_EFFORT = np.arange(51) / 50  # cost, as a share of all dots


def findings(photos: Sequence[Scored]) -> dict[str, Any]:
    review = Review.of(photos, [photo.errors for photo in photos])
    of_sight = Review.of(photos, [photo.errors_of_sight for photo in photos])
    return {
        "queued_regions": int(review.queued.sum()),
        "queue_cost": float(review.cost[review.queued].sum()),
        "errors_in_queue": ratio(review.errors[review.queued].sum(), review.all_errors),
        "errors_outside_regions": review.all_errors - int(review.errors.sum()),
        "matched_across_the_frame": {
            "errors": of_sight.all_errors,
            "errors_found_at_20pct": of_sight.found_in_head(of_sight.errors, of_sight.all_errors),
        },
        "effort": _EFFORT.tolist(),
        "errors_found": _curves(review, review.errors, review.all_errors),
        "class_errors_found": _curves(review, review.wrong, review.all_wrong),
    }


def _curves(review: Review, errors: Floats, among: int) -> dict[str, list[float]] | None:
    if not among:
        return None

    def found(worth: Floats) -> Floats:
        order = np.argsort(-worth, kind="stable")
        done = np.searchsorted(np.cumsum(review.cost[order]), _EFFORT + 1e-9)
        return np.asarray(np.cumsum(np.append(0, errors[order]))[done])

    # Regions without rival mass tie, and must not keep the order that the queue gave them.
    shuffled = np.random.default_rng(0).random(len(errors)) * 1e-12
    curves = {
        "queue": found(np.zeros(len(errors))),
        "rival_mass": found(review.rival / review.cost + shuffled),
        "random": errors.sum() * (_EFFORT / max(review.cost.sum(), 1e-9)).clip(max=1),
        "best": found(errors / review.cost),
    }
    return {name: (curve / among).round(4).tolist() for name, curve in curves.items()}
