"""The uncertain mass that is still open in part of a photo."""

from collections.abc import Callable

import numpy as np

from promview.arrays import Bools, Floats
from promview.confidence.proposal import Proposal

Inside = Callable[[Floats], Bools]  # which of the points [N, 2] are counted

# Where an object's middle may truly be, from its dot, in typical objects: two rings that stand in
# for a Gaussian.
_TURNS = np.exp(2j * np.pi * (np.arange(12) + 0.5) / 12) * np.tile([0.04, 0.11], 6)
_OFFSETS = np.column_stack([_TURNS.real, _TURNS.imag])


def open_doubt(proposal: Proposal, settled: Bools, inside: Inside | None) -> tuple[Floats, Floats]:
    """How many more, and how many fewer, of each class [C] there may be than its dots.

    `settled` [R] marks the regions that a person has looked at. `inside` is the count frame's
    `contains`, or None for the whole photo.
    """
    weight = (~settled).astype(np.float64)
    if inside is None:
        return weight @ proposal.more, weight @ proposal.fewer
    unsettled = weight[proposal.dot_region]
    weight *= _chance_inside(proposal.peak, proposal.object_size, inside)
    crossing = crossings(proposal, inside)
    classes = proposal.mass.shape[1]
    crossing_in = np.bincount(proposal.dot_class, crossing.clip(0) * unsettled, classes)
    crossing_out = np.bincount(proposal.dot_class, (-crossing).clip(0) * unsettled, classes)
    return weight @ proposal.more + crossing_in, weight @ proposal.fewer + crossing_out


def crossings(proposal: Proposal, inside: Inside) -> Floats:
    """[N] the chance that a dot's object lies across the frame's edge: inside it if positive."""
    return _chance_inside(proposal.dot_xy, proposal.object_size, inside) - inside(proposal.dot_xy)


def _chance_inside(xy: Floats, object_size: float, inside: Inside) -> Floats:
    probes = xy[:, None] + _OFFSETS * object_size
    return np.asarray(inside(probes.reshape(-1, 2)).reshape(-1, len(_OFFSETS)).mean(axis=1))
