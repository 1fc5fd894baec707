"""Fitting a card's `calibration` to labelled photos that the counter was not trained on.

Every choice starts at its default and moves only as far as the photos give reason to, so a
handful of photos changes little and promises nothing.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

import numpy as np
from scipy.optimize import minimize

from promview.arrays import Floats, Ints
from promview.confidence import queue
from promview.confidence.density import Density
from promview.confidence.intervals import rules_across_scenes
from promview.confidence.regions import estimate_object_size, propose
from promview.confidence.truth import Labels, Scored, Truth
from promview.confidence.tuning import Tuning
from promview.geometry import Area

# The other values tried for each choice, one choice after another.
_TRIALS: dict[str, tuple[Any, ...]] = {
    "pooling": (0.7, 1.0),
    "dots_from": ("filtered",),
    "threshold": (0.3, 0.4, 0.6, 0.7),
    "blur": (0.03, 0.16),
}
_FEWEST_BOXES = 3  # to take a class's size from
_TRUST_IN_USUAL_WEIGHTS = 3.0  # in errors seen


def calibrate(
    examples: Sequence[tuple[Density, Labels]],
    classes: Sequence[str],
    frame: Area | None = None,
    scenes: Sequence[str] = (),
) -> dict[str, Any]:
    """The calibration, as plain JSON.

    `scenes` names each photo's scene, and is needed for intervals. Leave it out where the counter
    trained on the same places, or the photos are not like those that it will meet.
    """
    if not examples:
        return {}
    densities = [density for density, _ in examples]
    truths = [Truth(labels, classes, frame) for _, labels in examples]
    tuning = Tuning(class_sizes=_class_sizes(densities, truths, len(classes)))
    photos = [
        Scored.of(density, truth, propose(density, asdict(tuning)))
        for density, truth in zip(densities, truths, strict=True)
    ]

    def under(trial: Tuning) -> list[Scored]:
        return [
            replace(photo, proposal=propose(density, asdict(trial)))
            for density, photo in zip(densities, photos, strict=True)
        ]

    for name, values in _TRIALS.items():
        before, best = _faults(photos), 0.0
        for value in values:
            trial = replace(tuning, **{name: value})
            tried = under(trial)
            gain = before - _faults(tried)
            # A gain within one standard error is as likely to be luck.
            if (sure_gain := gain.sum() - np.sqrt((gain**2).sum())) > best:
                best, tuning, photos = sure_gain, trial, tried

    tuning = replace(tuning, queue_weights=_queue_weights(photos))
    calibration = {**asdict(tuning), "photos": len(photos)}
    return calibration | (interval_rules(photos, classes, scenes) if scenes else {})


def interval_rules(
    photos: Sequence[Scored], classes: Sequence[str], scenes: Sequence[str]
) -> dict[str, Any]:
    """The part of a calibration that gives photo intervals. Empty where no class has any."""
    checks = defaultdict(list)
    for scene, photo in zip(scenes, photos, strict=True):
        checks[scene].append(photo.checks())
    rules = rules_across_scenes([list(zip(*own, strict=True)) for own in checks.values()])
    fitted = {name: asdict(rule) for name, rule in zip(classes, rules, strict=True) if rule}
    return {"intervals": fitted, "scenes": len(checks)} if fitted else {}


def _faults(photos: Sequence[Scored]) -> Ints:
    """[photos] Count errors plus dot errors: a count that is right by luck is half right."""
    return np.array(
        [np.abs(p.counts - p.truth.counts).sum() + len(p.errors.region) for p in photos]
    )


def _class_sizes(
    densities: Sequence[Density], truths: Sequence[Truth], classes: int
) -> list[float]:
    widths = np.concatenate(
        [
            np.sqrt(truth.sizes.prod(axis=1)) / (d.object_size or estimate_object_size(d))
            for d, truth in zip(densities, truths, strict=True)
        ]
    )
    kind = np.concatenate([truth.kind for truth in truths])
    boxed = [widths[(kind == c) & (widths > 0)] for c in range(classes)]
    return [round(float(np.median(own)), 2) if len(own) >= _FEWEST_BOXES else 1.0 for own in boxed]


def _queue_weights(photos: Sequence[Scored]) -> dict[str, float]:
    """Poisson regression of each region's count errors on its signs, drawn to the usual weights."""
    signs, errors = [], []
    for photo in photos:
        proposal = photo.proposal
        held = np.add(*photo.errors_of_sight.by_region(len(proposal.peak)))
        dots = np.zeros(proposal.mass.shape, int)
        np.add.at(dots, (proposal.dot_region, proposal.dot_class), 1)
        signs.append(queue.error_signs(proposal.mass, dots, proposal.rival)[photo.regions])
        errors.append(held[photo.regions])
    x, y = np.concatenate(signs), np.concatenate(errors)
    usual = np.array(list(queue.USUAL_WEIGHTS.values()))

    def misfit(log_change: Floats) -> float:
        expected = x @ (usual * np.exp(log_change)) + 0.005
        prior = _TRUST_IN_USUAL_WEIGHTS * (np.exp(log_change) - log_change).sum()
        return float((expected - y * np.log(expected)).sum() + prior)

    weights = usual * np.exp(minimize(misfit, np.zeros(len(usual)), method="L-BFGS-B").x)
    return dict(zip(queue.SIGNS, weights.round(3).tolist(), strict=True))
