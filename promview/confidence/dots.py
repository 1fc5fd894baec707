"""Sharing whole dots out over mass, for many groups at once.

Positions are complex numbers, x + iy, which keeps the plane's arithmetic short.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from promview.arrays import Floats, Ints

Places = NDArray[np.complexfloating[Any, Any]]

_CHUNK = 1 << 20


def sums(group: Ints, weight: Floats, count: int) -> Floats:
    """[count] the weight in each group."""
    total = np.zeros(count)
    for start in range(0, len(group), _CHUNK):  # bincount widens its input to 64 bits
        part = slice(start, start + _CHUNK)
        total += np.bincount(group[part], weight[part], count)
    return total


def middles(group: Ints, place: Places, weight: Floats, count: int) -> Places:
    """[count] each group's centre of weight."""
    x = sums(group, weight * place.real, count)
    y = sums(group, weight * place.imag, count)
    return np.asarray((x + 1j * y) / np.maximum(sums(group, weight, count), 1e-300), complex)


def ranks(group: Ints) -> Ints:
    """Each item's position within its run of a sorted `group`."""
    return np.arange(len(group)) - np.searchsorted(group, group)


def apportion(mass: Floats, group: Ints, dots: Ints) -> Ints:
    """Share out each group's `dots` among its members, as close to their `mass` as can be."""
    total = sums(group, mass, len(dots))
    # Scaled down where the group has fewer dots than mass, so that whole parts never exceed them.
    quota = mass * np.minimum(1, (dots + 0.999) / np.maximum(total, 1e-300))[group]
    whole = np.floor(quota)
    spare = dots - sums(group, whole, len(dots))
    order = np.lexsort((whole - quota, group))
    whole[order] += ranks(group[order]) < spare[group[order]]
    return np.asarray(whole, np.int64)


def divide(
    group: Ints, place: Places, weight: Floats, dots: Ints, most: int, reach: tuple[float, float]
) -> tuple[Ints, Ints, Ints]:
    """Halve groups across their length, by weight, until each is small.

    A group of several dots is halved while it has over `most` dots and a radius over `reach[0]`,
    or a radius over `reach[1]`. Returns each item's piece, and each piece's dots and first group.
    """
    piece, dots, origin = group.copy(), dots.copy(), np.arange(len(dots))
    items = np.flatnonzero((dots > 1)[piece]).astype(np.int32)
    while len(items):
        crowded = np.flatnonzero(np.bincount(piece[items]))
        count, local = len(crowded), np.searchsorted(crowded, piece[items])
        mass = weight[items]
        total = sums(local, mass, count)
        offset = place[items] - middles(local, place[items], mass, count)[local]
        radius = np.sqrt(sums(local, mass * np.abs(offset) ** 2, count) / total)
        halved = ((dots[crowded] > most) & (radius >= reach[0])) | (radius > reach[1])
        if not halved.any():
            break
        # Squaring a complex offset doubles its angle, so opposite ends add up to the long axis.
        across = np.exp(-0.5j * np.angle(middles(local, offset**2, mass, count)))
        order = np.lexsort(((offset * across[local]).real, local))
        items, local, mass = items[order], local[order], mass[order]
        behind = np.cumsum(mass, dtype=np.float64) - mass / 2 - (np.cumsum(total) - total)[local]
        near_dots = dots[crowded] // 2
        far = behind > (total * near_dots / dots[crowded])[local]
        far_items = np.bincount(local[far], minlength=count)
        halved &= (far_items > 0) & (far_items < np.bincount(local))
        far &= halved[local]
        piece[items[far]] = (len(dots) + np.cumsum(halved) - 1)[local[far]]
        parents = crowded[halved]
        dots = np.concatenate([dots, dots[parents] - near_dots[halved]])
        dots[parents] = near_dots[halved]
        origin = np.concatenate([origin, origin[parents]])
        items = items[halved[local] & (dots > 1)[piece[items]]]
    return piece, dots, origin


def scatter(turn: Ints) -> Places:
    """Evenly spread offsets within a unit square about 0: a low-discrepancy sequence."""
    x, y = ((0.5 + turn * step) % 1 - 0.5 for step in (0.7548776662, 0.5698402910))
    return np.asarray(x + 1j * y, complex)
