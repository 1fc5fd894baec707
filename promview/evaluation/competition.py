"""The paper's open questions: does ρ locate wrong classes, and what is contested mass made of?

An object is taken to fill the ellipse inside its box.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import entr

from promview.arrays import Bools, Floats, Ints
from promview.confidence.density import Density
from promview.confidence.prominence import filtered, rival
from promview.confidence.scoring import ratio
from promview.confidence.truth import Scored
from promview.evaluation.statistics import auroc

# What might give a wrong class away. Each is higher where a dot is more doubtful.
SIGNS = {
    "prominence": "Prominence",
    "rival_share": "Rival share",
    "entropy": "Entropy",
    "density": "Density alone",
}
# What the labels say lies under a cell's contested mass.
SOURCES = {
    "leakage": "Leakage from another class",
    "overlap": "True overlap",
    "wrong_winner": "The true class, outvoted",
    "ground": "No labelled object",
}


@dataclass(frozen=True, eq=False)
class Contest:
    """What one photo's density says of class competition, beside its labels."""

    signs: Floats  # [matched dots, SIGNS]
    wrong: Bools  # [matched dots]
    sources: Floats  # [SOURCES] contested mass
    # Of each contested region that holds a labelled object:
    region_signs: Floats  # [regions, 2] its mass, and its rival share
    overlaps: Bools  # [regions] whether it holds objects of several classes

    @classmethod
    def of(cls, density: Density, photo: Scored) -> "Contest":
        truth, proposal = photo.truth, photo.proposal
        labels, dots = photo.pairs
        signs = [_signs(density, xy, proposal.object_size) for xy in proposal.dot_xy[dots]]
        present = np.zeros((len(proposal.peak) + 1, len(density.values)), bool)
        present[proposal.regions_at(truth.xy), truth.kind] = True
        kinds = present.sum(axis=1)[photo.regions]
        judged = proposal.contested[photo.regions].any(axis=1) & (kinds > 0)
        mass = proposal.mass[photo.regions[judged]].sum(axis=1)
        return cls(
            signs=np.array(signs).reshape(-1, len(SIGNS)),
            wrong=truth.kind[labels] != proposal.dot_class[dots],
            sources=_sources(density, photo),
            region_signs=np.column_stack([mass, proposal.rival[photo.regions[judged]] / mass]),
            overlaps=kinds[judged] > 1,
        )


def findings(contests: Sequence[Contest]) -> dict[str, Any]:
    def areas(names: Sequence[str], signs: list[Floats], positive: list[Bools]) -> dict[str, Any]:
        photo: Ints = np.repeat(np.arange(len(positive)), [len(own) for own in positive])
        columns, wanted = np.concatenate(signs).T, np.concatenate(positive)
        return {name: auroc(columns[n], wanted, photo) for n, name in enumerate(names)}

    sources = np.sum([contest.sources for contest in contests], axis=0)
    overlaps = [contest.overlaps for contest in contests]
    return {
        "wrong_class_signs": areas(
            list(SIGNS), [c.signs for c in contests], [c.wrong for c in contests]
        ),
        "contested_mass": {
            "total": float(sources.sum()),
            **{
                name: ratio(mass, sources.sum())
                for name, mass in zip(SOURCES, sources, strict=True)
            },
        },
        "overlap_signs": {
            "contested_regions": sum(len(own) for own in overlaps),
            "overlaps": sum(int(own.sum()) for own in overlaps),
            **areas(["mass", "rival_share"], [c.region_signs for c in contests], overlaps),
        },
    }


def _window(density: Density, xy: Floats, half: Floats | float) -> tuple[slice, slice]:
    """The rows and columns that a box touches."""
    left, top = np.floor((xy - half) / density.cell).clip(0).astype(int)
    right, bottom = np.ceil((xy + half) / density.cell).clip(0).astype(int)
    return slice(top, bottom), slice(left, right)


def _signs(density: Density, xy: Floats, object_size: float) -> list[float]:
    """Each of SIGNS, weighted by density, in a square half an object wide about a dot."""
    values = density.values[:, *_window(density, xy, object_size / 4)].astype(np.float64)
    total = values.sum(axis=0)
    mass = max(total.sum(), 1e-300)
    return [
        (values - filtered(values)).sum() / mass,
        rival(values).sum() / mass,
        (total * entr(values / total.clip(1e-300))).sum() / mass,
        -mass,
    ]


def _sources(density: Density, photo: Scored) -> Floats:
    """An object is taken to fill the ellipse inside its box."""
    values, truth = density.values, photo.truth
    xs, ys = (
        (np.arange(n) + 0.5) * side
        for n, side in zip(values.shape[:0:-1], density.cell, strict=True)
    )
    present = np.zeros(values.shape, bool)
    halves = np.maximum(truth.boxes(photo.proposal.object_size) / 2, density.cell)
    for xy, half, kind in zip(truth.xy, halves, truth.kind, strict=True):
        rows, columns = _window(density, xy, half)
        across, down = (xs[columns] - xy[0]) / half[0], (ys[rows] - xy[1]) / half[1]
        present[kind, rows, columns] |= np.hypot(across, down[:, None]) <= 1

    contested = values - filtered(values)
    if (cover := truth.cover(density)) is not None:
        contested *= cover
    winner_present = np.take_along_axis(present, values.argmax(axis=0)[None], axis=0)
    occupied = present.any(axis=0)
    places = (~present & occupied, present & winner_present, present & ~winner_present, ~occupied)
    return np.array([contested.sum(where=place, dtype=np.float64) for place in places])
