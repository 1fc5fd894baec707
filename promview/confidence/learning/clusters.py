"""Sorting objects into groups of look-alikes, with no examples and no number of kinds given.

Ward's clustering makes too many groups, and those with no gap between them are then merged.
"""

from itertools import combinations

import numpy as np

from promview.arrays import Bools, Floats, Ints
from promview.confidence.learning.likeness import TOKENS

_COLOUR, _WIDTH = 1.6, 0.5  # weights beside the tokens, whose length is about 1
_LINKED = 2000  # objects; each of the others goes with its nearest among those
_MOST = 40  # groups before any are merged
_AXES, _TELLING_AXES, _DAMPING = 96, 16, 1.0
_FEW = 5  # objects in a group, with which its gap from another counts half
_PLAINLY = 1.3  # the most by which sharpening is believed to widen a gap
_MAIN_AXES, _ROUNDS = 6, 5
_APART = 3.0  # standard deviations: the least gap between two groups


def likeness_of(descriptions: Floats) -> Floats:
    """[N, D] in which look-alikes lie near each other."""
    apart = descriptions - descriptions.mean(axis=0)
    tokens = apart[:, :TOKENS] / max(np.linalg.norm(apart[:, :TOKENS], axis=1).mean(), 1e-6)
    tokens = tokens @ np.linalg.eigh(tokens.T @ tokens)[1][:, -_AXES:]
    return np.column_stack([tokens, apart[:, TOKENS:-1] * _COLOUR, apart[:, -1] * _WIDTH])


def clusters(looks: Floats) -> Ints:
    """[N] each one's group. Too many are made, and those with no gap between them are merged."""
    from scipy.cluster.hierarchy import average, fcluster  # not at launch

    sharp = _sharpened(looks)
    group = _settled(sharp, _ward(sharp, _too_many(looks)))
    pairs = combinations([group == key for key in range(group.max() + 1)], 2)
    gaps = [min(_gap(sharp[a], sharp[b]), _PLAINLY * _gap(looks[a], looks[b])) for a, b in pairs]
    if not gaps:
        return group
    return np.asarray(fcluster(average(np.clip(gaps, 0, None)), _APART, "distance")[group], int)


def halves(looks: Floats) -> Bools:
    """[N] the smaller of the two groups that they best fall into."""
    apart = looks - looks.mean(axis=0)
    main = apart @ np.linalg.eigh(apart.T @ apart)[1][:, -_MAIN_AXES:]
    first = _settled(looks, _ward(main, 2)) == 1
    return np.asarray(first if first.mean() < 0.5 else ~first)


def like(looks: Floats, these: Bools) -> Bools:
    """[N] those that go with `these`, which need not be all of their kind."""
    found = these
    for _ in range(_ROUNDS):
        if not found.all():
            means = np.array([looks[~found].mean(axis=0), looks[found].mean(axis=0)])
            found = (_nearest(looks, means) == 1) | these
    return found


def _settled(looks: Floats, group: Ints) -> Ints:
    """With each in the group whose mean is nearest, and the groups numbered from 0."""
    for _ in range(_ROUNDS):
        group = _nearest(looks, np.array([looks[group == key].mean(0) for key in np.unique(group)]))
    return np.unique(group, return_inverse=True)[1]


def _too_many(looks: Floats) -> int:
    return min(max(round(len(looks) ** 0.5 * 0.85), 2), _MOST)


def _sharpened(looks: Floats) -> Floats:
    """A crop's tokens also tell of the ground round it. So a first sorting is made, and what
    varies within its groups is played down, by linear discriminant analysis."""
    from scipy.linalg import eigh  # not at launch

    sharp = looks
    for _ in range(2 if len(looks) > 3 * _AXES else 0):  # with fewer, it learns their accidents
        group = np.unique(_ward(sharp, _too_many(looks)), return_inverse=True)[1]
        means = np.array([looks[group == key].mean(axis=0) for key in range(group.max() + 1)])
        within = np.cov((looks - means[group]).T)
        within += (_DAMPING * within.diagonal().mean() + 1e-9) * np.eye(len(within))
        sharp = looks @ eigh(np.cov(means[group].T), within)[1][:, -_TELLING_AXES:]
    return sharp


def _ward(looks: Floats, count: int) -> Ints:
    from scipy.cluster.hierarchy import fcluster, ward  # not at launch

    some = looks[:: len(looks) // (_LINKED + 1) + 1]
    if len(some) < 2:
        return np.ones(len(looks), int)
    # A matrix product is many times quicker than scipy's own distances.
    apart = np.sqrt(_squared(some, some)[np.triu_indices(len(some), 1)].clip(0))
    group = fcluster(ward(apart), count, "maxclust").astype(int)
    return np.asarray(group if len(some) == len(looks) else group[_nearest(looks, some)])


def _gap(first: Floats, second: Floats) -> float:
    """Between their means, in standard deviations along the line that joins those.

    Each object is left out of that line when it is measured, or small groups would all seem apart.
    """
    way, along = first.mean(axis=0) - second.mean(axis=0), []
    for part, sign in (first, 1), (second, -1):
        own = part - part.mean(axis=0)
        pull = sign * np.square(own).sum(axis=1) / max(len(part) - 1, 1)
        along.append(part @ way - pull)
    spread = np.sqrt((along[0].var() + along[1].var()) / 2)
    fewest = min(len(first), len(second))  # a few can seem apart by chance
    return float((along[0].mean() - along[1].mean()) / max(spread, 1e-6) * fewest / (fewest + _FEW))


def _nearest(looks: Floats, among: Floats) -> Ints:
    return np.asarray(_squared(looks, among).argmin(axis=1))


def _squared(first: Floats, second: Floats) -> Floats:
    lengths = np.square(first).sum(axis=1)[:, None] + np.square(second).sum(axis=1)
    return np.asarray(lengths - 2 * first @ second.T)
