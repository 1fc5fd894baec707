"""Outlines that cover each region's objects and never overlap.

An outline starts as the hull of a disc about each of the region's dots. Wherever two could meet,
both are cut back to one straight line through the valley between them. So all stay convex, and
no point can lie in two.
"""

import numpy as np
from scipy.spatial import KDTree

from promview.arrays import Floats, Ints
from promview.confidence.dots import Places, ranks

_SIDES = 16
_NORMALS = np.exp(2j * np.pi * np.arange(_SIDES) / _SIDES)
# Corners lie on a grid of this many steps a pixel, which stores exactly and compresses well.
_GRID = 32
_GAP = 0.03  # pixels on each side of a cut; more than the grid can move a corner
_MARGIN = 0.12  # pixels between a dot and its outline, at the least


def draw_outlines(
    centre: Places, place: Places, radius: Floats, region: Ints, size: tuple[int, int]
) -> tuple[Places, Ints, Places]:
    """Outline the discs (`place`, `radius`) of each region, within a photo of `size`.

    `region` is sorted and names every region. Centres are the middles of distinct pixels.
    Returns all corners, where each outline starts among them, and the places, each moved towards
    its centre if its outline would have left it out.
    """
    count = len(centre)
    first_disc = np.searchsorted(region, np.arange(count))
    offset = place - centre[region]
    extent = np.maximum.reduceat(_along(offset[:, None], _NORMALS), first_disc).clip(0)
    width = np.maximum.reduceat(radius, first_disc).clip(1)
    support = extent + width[:, None]  # [R, sides] how far out each side lies
    turn = 2 * np.pi / _SIDES
    sideways = (np.roll(support, -1, axis=1) - support * np.cos(turn)) / np.sin(turn)
    hull = _NORMALS * (support + 1j * sideways)

    reach = np.abs(hull).max(axis=1)
    valleys, rims = _valleys(centre, extent, width, reach), _rims(centre, reach, size)
    owner = np.concatenate([valleys[0], rims[0]])
    normal = np.concatenate([valleys[1], rims[1]])
    limit = np.concatenate([valleys[2], rims[2]])
    order = np.lexsort((limit, owner))
    owner, normal, limit = owner[order], normal[order], limit[order]
    corners, corner_region = _cut(hull, owner, normal, limit)

    corners = np.round((corners + centre[corner_region]) * _GRID) / _GRID
    distinct = corners != corners[_following(corner_region)]
    starts = np.searchsorted(corner_region[distinct], np.arange(count + 1))

    cuts = np.bincount(owner, minlength=count)[region]
    disc = np.repeat(np.arange(len(place)), cuts)
    cut = np.searchsorted(owner, region)[disc] + ranks(disc)
    overshoot = np.ones(len(place))
    np.maximum.at(overshoot, disc, _along(offset[disc], normal[cut]) / (limit[cut] - _MARGIN))
    return corners[distinct], starts, centre[region] + offset / overshoot


def areas(corners: Places, starts: Ints) -> Floats:
    """[R] square pixels inside each outline."""
    region = np.repeat(np.arange(len(starts) - 1), np.diff(starts))
    local = corners - corners[starts[region]]
    return np.abs(np.bincount(region, (local.conj() * local[_following(region)]).imag)) / 2


def _along(offset: Places, normal: Places) -> Floats:
    return offset.real * normal.real + offset.imag * normal.imag


def _following(region: Ints) -> Ints:
    """The index of each corner's next one around its outline."""
    following = np.arange(1, len(region) + 1)
    last = np.flatnonzero(np.diff(region, append=-1))
    following[last] = np.concatenate([[0], last[:-1] + 1])
    return following


def _valleys(
    centre: Places, extent: Floats, width: Floats, reach: Floats
) -> tuple[Ints, Places, Floats]:
    """The cuts between neighbours: whose each is, its outward normal, and its distance."""
    xy = np.column_stack([centre.real, centre.imag])
    near = KDTree(xy).query_ball_point(xy, 2 * reach)
    one = np.repeat(np.arange(len(centre)), [len(found) for found in near])
    other = np.concatenate(near)
    apart = np.abs(centre[other] - centre[one])
    # The larger of a pair is sure to have found the smaller.
    larger = (reach[one] > reach[other]) | ((reach[one] == reach[other]) & (one < other))
    meet = larger & (apart < reach[one] + reach[other] + 2 * _GAP)
    one, other, apart = one[meet], other[meet], apart[meet]
    normal = (centre[other] - centre[one]) / apart
    side = np.rint(np.angle(normal) * _SIDES / (2 * np.pi)).astype(int)
    own, others = extent[one, side % _SIDES], extent[other, (side + _SIDES // 2) % _SIDES]
    share = np.clip(width[one] / (width[one] + width[other]), 0.35, 0.65)
    limit = np.clip(own + (apart - own - others) * share, 0.2 * apart, 0.8 * apart)
    return (
        np.concatenate([one, other]),
        np.concatenate([normal, -normal]),
        np.concatenate([limit, apart - limit]) - _GAP,
    )


def _rims(centre: Places, reach: Floats, size: tuple[int, int]) -> tuple[Ints, Places, Floats]:
    """The cuts along the photo's edges."""
    limits = np.stack([centre.real, centre.imag, size[0] - centre.real, size[1] - centre.imag])
    edge, owner = np.nonzero(limits < reach)
    return owner, np.array([-1, -1j, 1, 1j])[edge], limits[edge, owner]


def _cut(hull: Places, owner: Ints, normal: Places, limit: Floats) -> tuple[Places, Ints]:
    """Apply every region's first cut, then every second one, and so on."""
    count = len(hull)
    corners, region = hull.ravel(), np.repeat(np.arange(count), _SIDES)
    cuts, first_cut = np.bincount(owner, minlength=count), np.searchsorted(owner, np.arange(count))
    finished = []
    for turn in range(cuts.max() + 1):
        done = cuts[region] == turn
        finished.append((corners[done], region[done]))
        corners, region = corners[~done], region[~done]
        if not len(region):
            break
        cut, following = first_cut[region] + turn, _following(region)
        beyond = _along(corners, normal[cut]) - limit[cut]
        inside = beyond <= 0
        crosses = inside != inside[following]
        part = beyond / np.where(crosses, beyond - beyond[following], 1)
        crossing = corners + (corners[following] - corners) * part
        kept = np.flatnonzero(np.column_stack([inside, crosses]))
        corners, region = np.column_stack([corners, crossing]).ravel()[kept], region[kept // 2]
    corners, region = (np.concatenate(parts) for parts in zip(*finished, strict=True))
    order = np.argsort(region, kind="stable")
    return corners[order], region[order]
