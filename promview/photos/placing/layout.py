"""A first guess at where linked photos lie, by turns, scales and shifts alone."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import breadth_first_order, connected_components, minimum_spanning_tree
from scipy.sparse.linalg import spsolve
from scipy.spatial import KDTree

from promview.arrays import Bools, Floats, Ints
from promview.photos.placing.features import Link
from promview.photos.placing.shots import Pair

Complex = NDArray[np.complex128]
Links = Mapping[Pair, Link]
_MISFIT = 0.25  # of a photo's longer side; a link that is further from the others' word is false


@dataclass(frozen=True, eq=False)
class Layout:
    """A photo's `centred` point p lies at middle + scale × p. Here y runs down, as in a photo."""

    photos: list[int]
    links: Links
    middle: Complex
    scale: Complex

    @property
    def places(self) -> Floats:
        """[N, 2] in lengths of a photo."""
        return np.column_stack([self.middle.real, self.middle.imag])


def layouts(links: Links, airborne: Bools) -> Iterator[Layout]:
    """The groups of photos that a moving camera took of one piece of ground."""
    for part in _parts(_trusted(links, airborne)):
        layout = _lay_out(part)
        sure = {pair: link for pair, link in part.items() if link.is_sure}
        travels = np.ptp(layout.places, axis=0).max() > 1 or airborne[layout.photos].mean() > 0.5
        if len(layout.links) < len(part):
            yield from layouts(layout.links, airborne)
        elif not travels and len(sure) < len(part) / 2:
            # One frame, laid on many quadrats, links them all and takes them nowhere.
            yield from layouts(sure, airborne)
        elif (travels or _sweeps(layout)) and not (
            all(link.is_still for link in part.values()) or is_series(layout.places)
        ):
            yield layout


def _sweeps(layout: Layout) -> bool:
    """Whether a few photos step across the ground at one height. Someone who photographs one spot
    again, perhaps on another day, comes closer or turns the camera instead."""
    steps = [
        abs(np.log(abs(link.turn))) < 0.12
        and abs(link.shift) > 0.07
        and (abs(np.sin(np.angle(link.turn))) < 0.5 or len(layout.photos) > 6)
        for link in layout.links.values()
    ]
    return bool(np.mean(steps) > 0.6 and np.ptp(layout.places, axis=0).max() > 0.12)


def is_series(places: Floats) -> bool:
    """Whether these are the photos of a fixed camera, even one that was knocked now and then.

    `places` [N, 2] are in lengths of a photo.
    """
    if np.ptp(places, axis=0).max() > 1:
        return False
    alike = KDTree(places).query_ball_point(places, 0.02, return_length=True)
    return bool((1 / alike).sum() <= len(places) / 2)


def _trusted(links: Links, airborne: Bools) -> Links:
    """A link that the pixels leave in doubt needs the drone's word, or a third photo's."""
    ways: dict[int, dict[int, tuple[complex, complex]]] = defaultdict(dict)
    for (i, j), link in links.items():
        ways[i][j], ways[j][i] = (link.turn, link.shift), (1 / link.turn, -link.shift / link.turn)

    def closes(i: int, k: int, j: int) -> bool:
        (first, by), (second, then), (turn, shift) = ways[i][k], ways[k][j], ways[i][j]
        return abs(first * second / turn - 1) + abs(second * by + then - shift) < _MISFIT

    return {
        (i, j): link
        for (i, j), link in links.items()
        if link.is_sure
        or (airborne[i] and airborne[j])
        or any(closes(i, k, j) for k in ways[i].keys() & ways[j].keys())
    }


def _parts(links: Links) -> list[Links]:
    if not links:
        return []
    ends = np.array(list(links))
    labels = connected_components(_graph(ends, np.ones(len(ends))), directed=False)[1]
    parts: dict[int, dict[Pair, Link]] = defaultdict(dict)
    for pair, link in links.items():
        parts[labels[pair[0]]][pair] = link
    return list(parts.values())


def _graph(ends: Ints, weights: Floats) -> Any:
    return sparse.csr_array((weights, ends.T.astype(np.int32)), shape=(ends.max() + 1,) * 2)


def _lay_out(links: Links) -> Layout:
    photos, ends = np.unique(list(links), return_inverse=True)
    ends, each = ends.reshape(-1, 2), list(links.values())
    turns = np.array([link.turn for link in each])
    worth = np.array([len(link.here) * (1 + link.is_sure) for link in each], float)
    # Angles wrap round, so they start from a tree of the best links.
    order, parent = breadth_first_order(minimum_spanning_tree(_graph(ends, 1 / worth)), 0, False)
    way = dict(zip(map(tuple, ends.tolist()), turns.tolist(), strict=True))
    scale = np.ones(len(photos), complex)
    for child in order[1:].tolist():
        known = int(parent[child])
        scale[child] = scale[known] * (way.get((child, known)) or 1 / way[known, child])
    first, second = ends.T
    change, twisted = _agreed(ends, np.log(turns * scale[second] / scale[first]), worth)
    scale *= np.exp(change)
    scale /= np.median(np.abs(scale))
    here, there = (
        np.array([complex(*points.mean(axis=0)) for points in side])
        for side in zip(*((link.here, link.there) for link in each), strict=True)
    )
    gaps = scale[second] * there - scale[first] * here
    middle, shifted = _agreed(ends, gaps, worth * (twisted < 2 * _MISFIT) + 1e-3)
    fits = np.maximum(twisted / 2, shifted) < _MISFIT
    kept = {pair: link for (pair, link), good in zip(links.items(), fits, strict=True) if good}
    return Layout(photos.tolist(), kept, middle, scale)


def _agreed(ends: Ints, gaps: Complex, worth: Floats) -> tuple[Complex, Floats]:
    """Values whose differences (first less second) best fit the gaps, and each gap's misfit."""
    rows = np.repeat(np.arange(len(ends)), 2)
    differences = sparse.csr_array((np.tile([1.0, -1], len(ends)), (rows, ends.ravel())))
    anchor, misfit = 1e-9 * sparse.eye_array(differences.shape[1]), np.zeros(len(ends))
    for _ in range(6):
        weighted = differences.T * (worth / (1 + (misfit / 0.05) ** 2))
        values = spsolve((weighted @ differences + anchor).tocsc().astype(complex), weighted @ gaps)
        misfit = np.abs(differences @ values - gaps)
    return values, misfit
