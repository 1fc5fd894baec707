"""Gives each piece of a flight's ground to one photo: the one taken most nearly above it.

It goes a photo at a time, through the stages of `store.positions`, and looks only at the photo's
neighbours. So a decision costs the same in a flight of any size. Shapes are on the flight's plane.
"""

from collections.abc import Callable, Iterable
from functools import lru_cache
from itertools import compress
from typing import Any

import msgspec
import numpy as np
import shapely
from msgspec import Struct, msgpack

from promview.arrays import Floats
from promview.documents import folded
from promview.geometry import Area, Point, pieces
from promview.photos.placing.poses import Pose
from promview.survey.details import seams
from promview.survey.review.decisions import KeepOverlap, Remove, SetDetails, ShareGround
from promview.survey.review.dots import positions
from promview.survey.review.scope import Share
from promview.survey.review.state import PhotoState
from promview.survey.statuses import FileStatus
from promview.survey.store.file import Store
from promview.survey.store.positions import Footprint, Stage

Shape = Any  # shapely's
# In lengths of a photo:
_EDGE = 1 / 40  # the longest piece of an outline that is taken to stay straight
_ADJACENT = 0.03  # between the own ground of two photos that have a seam
_BAND = 0.2  # from a photo's own ground, within which its dots are matched


class Claim(Struct, frozen=True, dict=True):
    """The ground that a photo could count."""

    wkb: bytes
    below: Point  # the camera
    rank: int  # a lower one comes first, however slanting its view
    group: list[str]  # site, plot and visit
    kept: list[str]  # the photos beside which a person wanted it counted in full
    slack: float  # an overlap thinner than twice this is within the error of the placing
    length: float

    @property
    def shape(self) -> Shape:
        return _shape(self.wkb)


class Ground(Struct, frozen=True):
    """The part of that which it does count."""

    wkb: bytes
    outlines: tuple[tuple[Point, ...], ...] | None  # in its pixels; None where it gives up nothing


def advance(store: Store, photo: str, stage: Stage, state: Callable[[], PhotoState]) -> bool:
    """Take a photo through its stage. Returns whether its share has changed."""
    table = store.footprints
    own, pose = table.get(photo), table.pose(photo)
    assert own and pose
    if stage == Stage.CLAIM:
        claim = _claim(store, photo, pose, state())
        if (packed := claim and msgpack.encode(claim)) != own.claim:
            table.update(photo, claim=packed, stage=Stage.GROUND)
            table.set_back((other.photo for other in table.around(photo)), Stage.GROUND)
        else:
            table.update(photo, stage=Stage.GROUND)
    elif stage == Stage.GROUND:
        around = table.around(photo)
        ground = _ground(own, pose, around) if own.claim else None
        dots = _rays(pose, state(), ground) if ground else None
        table.update(photo, ground=ground and msgpack.encode(ground), dots=dots, stage=Stage.SEAMS)
        if (now := table.get(photo)) and now != own:
            touched = {other.photo for row in (own, now) for other in _adjacent(row, around)}
            table.set_back(touched, Stage.SEAMS)
    else:
        adjacent = _adjacent(own, table.around(photo))
        side, sides = _side(own), list(map(_side, adjacent))
        found = seams.hidden(side, sides, pose, lambda: _judged(pose, state()))
        if (hidden := msgpack.encode(found) if found else None) != own.hidden:
            table.set_back((other.photo for other in adjacent), Stage.SEAMS)
        asked = (each for row in adjacent if row.hidden for each in msgpack.decode(row.hidden))
        shown = [(x, y) for seer, x, y in asked if seer == photo]
        bends = seams.bends(side, sides, shown, lambda: state().dots.reach)
        outlines = _ground_of(own.ground).outlines if own.ground else None
        share = (
            msgspec.json.encode(Share(outlines, bends)) if bends or outlines is not None else None
        )
        table.update(photo, share=share, hidden=hidden, stage=Stage.DONE)
        return share != own.share
    return False


@lru_cache(maxsize=1024)
def _shape(wkb: bytes) -> Shape:
    return shapely.from_wkb(wkb)


@lru_cache(maxsize=512)
def _claim_of(packed: bytes) -> Claim:
    return msgpack.decode(packed, type=Claim)


@lru_cache(maxsize=512)
def _ground_of(packed: bytes) -> Ground:
    return msgpack.decode(packed, type=Ground)


def own_ground(row: Footprint) -> Shape:
    return _shape(_ground_of(row.ground).wkb) if row.ground else shapely.Polygon()


def areas(row: Footprint) -> tuple[float, float]:
    """All that a photo could count, and its own part of that."""
    return _claim_of(row.claim).shape.area if row.claim else 0.0, own_ground(row).area


def _claim(store: Store, photo_id: str, pose: Pose, state: PhotoState) -> Claim | None:
    photo, switched = store.photos[photo_id], store.log.latest(1, ShareGround)
    if photo.excluded is not None or state.why_no_ground:
        return None
    own, common = dict[str, str](), dict[str, str]()
    for entry in store.log.of_photo(photo_id, SetDetails):
        (own if entry.photo else common).update(entry.decision.values)
    group = [folded(own.get(f) or common.get(f, "")) for f in ("site", "plot", "visit")]
    is_lost = photo.file == FileStatus.MISSING and not state.touched
    # A person's count of the whole photo comes before a model's, and that before none.
    counted = 0 if state.as_whole().full_reviews else 1 if state.proposal and not is_lost else 2
    return Claim(
        shapely.to_wkb(seen_ground(pose, state)),
        pose.camera[:2],
        2 * counted + (pose.placed_by == "tags"),
        group if all(entry.decision.once for entry in switched) else [photo_id],
        [entry.decision.other_photo for entry in store.log.of_photo(photo_id, KeepOverlap)],
        1.5 * pose.pixel + pose.error * (pose.placed_by != "tags"),
        pose.pixel * max(pose.size),
    )


def seen_ground(pose: Pose, state: PhotoState) -> Shape:
    """Inside the frame, outside what is left out, and with data."""
    seen, scope = state.whole.shape, state.whole_scope
    if scope.frame:
        seen &= scope.frame.shape
    for area in scope.excluded:
        seen -= area.shape
    return _on_ground(seen & state.coverage.shape(state.size) if state.coverage else seen, pose)


def _on_ground(shape: Shape, pose: Pose) -> Shape:
    return _moved(shape, pose.to_ground, max(pose.size) * _EDGE)


def _moved(shape: Shape, way: Callable[[Floats], Floats], edge: float) -> Shape:
    """Between a photo's pixels and the ground."""
    bent = shapely.transform(shapely.segmentize(shape, edge), way)
    return shapely.make_valid(bent, method="structure", keep_collapsed=False)


def _rivals(own: Footprint, around: Iterable[Footprint]) -> list[tuple[Footprint, Claim]]:
    claim = _claim_of(own.claim or b"")
    return [
        (row, other)
        for row in around
        if row.claim
        and (other := _claim_of(row.claim)).group == claim.group
        and own.photo not in other.kept
        and row.photo not in claim.kept
    ]


@lru_cache(maxsize=4096)
def _overlap(first: bytes, second: bytes, slack: float) -> bool:
    return not (_shape(first) & _shape(second)).buffer(-slack, join_style="mitre").is_empty


def _ground(own: Footprint, pose: Pose, around: list[Footprint]) -> Ground:
    claim = _claim_of(own.claim or b"")
    # A margin, so that the photo's very edge is not lost between the outline's corners.
    left = start = shapely.MultiPoint(pose.outline).convex_hull.buffer(claim.length / 30, 2)
    below, rivals = np.array(claim.below), _rivals(own, around)
    rivals.sort(key=lambda rival: (float(np.hypot(*(below - rival[1].below))), rival[0].photo))
    corners, is_claimed = np.zeros((0, 2)), False
    for row, other in rivals:
        towards = other.below - below
        is_tied = other.rank == claim.rank and bool(towards.any())
        wins = (claim.rank, own.photo) < (other.rank, row.photo)
        is_nearer = ((corners - below - towards / 2) @ towards).max(initial=0) <= 0
        if (is_claimed and (is_nearer if is_tied else wins)) or not left.intersects(other.shape):
            continue
        if _overlap(*sorted((claim.wkb, other.wkb)), max(claim.slack, other.slack)):
            kept = claim.shape if is_tied or wins else shapely.Polygon()
            left -= other.shape - (kept & _half(below, towards, claim.length) if is_tied else kept)
            corners = shapely.get_coordinates(left)
            is_claimed = (left - claim.shape).area < 1e-9 * start.area
    counted = left & claim.shape
    if claim.shape.area - counted.area < 1e-6 * claim.shape.area:
        return Ground(claim.wkb, None)
    photo = Area.rectangle(0, 0, *pose.size).shape
    in_pixels = _moved(left, pose.to_pixels, claim.length * _EDGE) & photo
    in_pixels = shapely.set_precision(in_pixels.simplify(0.3), 0.1)
    outlines = sorted(area.corners for area in pieces(in_pixels.normalize()) if area.size > 4)
    return Ground(
        shapely.to_wkb(counted), tuple(tuple(map(tuple, np.round(c, 1).tolist())) for c in outlines)
    )


def _half(below: Floats, towards: Floats, length: float) -> Shape:
    """What is nearer to one camera than to another."""
    middle, back = complex(*below + towards / 2), -complex(*towards)
    corners = middle + 20 * length * back / abs(back) * np.array([1j, 1 + 1j, 1 - 1j, -1j])
    return shapely.Polygon(np.column_stack([corners.real, corners.imag]))


def _rays(pose: Pose, state: PhotoState, ground: Ground) -> bytes:
    dots = state.dots.all()
    xy = positions(dots)
    near = state.whole_scope.contains(xy)
    inside = Share(ground.outlines).contains(xy)
    stray = near & ~inside & np.array([dot.checked for dot in dots], bool)
    stray &= not state.as_whole().full_reviews
    if ground.outlines:
        corners, band = np.concatenate(ground.outlines), _BAND * max(pose.size)
        near &= ((xy > corners.min(axis=0) - band) & (xy < corners.max(axis=0) + band)).all(axis=1)
    near = (near & (ground.outlines != ())) | stray
    # Without a model, nothing says how large the objects are, and a map's size is no guide.
    reach = state.dots.reach if state.proposal or pose.placed_by != "map" else 10
    return seams.rays(pose, list(compress(dots, near)), inside[near], stray[near], reach)


def _adjacent(own: Footprint, around: list[Footprint]) -> list[Footprint]:
    if own.dots is None or not own.claim:
        return []
    claim, rivals = _claim_of(own.claim), _rivals(own, around)
    gaps = shapely.distance(own_ground(own), [own_ground(row) for row, _ in rivals])
    return [
        row
        for (row, other), gap in zip(rivals, gaps, strict=True)
        if row.dots is not None
        and (
            gap < _ADJACENT * max(claim.length, other.length)
            or seams.strays(own.dots).distance(own_ground(row)) < claim.length * _ADJACENT
            or seams.strays(row.dots).distance(own_ground(own)) < other.length * _ADJACENT
        )
        and _overlap(*sorted((claim.wkb, other.wkb)), max(claim.slack, other.slack))
    ]


def _side(row: Footprint) -> seams.Side:
    return seams.Side(row.photo, row.dots or b"", own_ground(row))


def reviewed_ground(pose: Pose, state: PhotoState) -> Shape:
    seen = shapely.union_all([area.shape for area in state.reviewed]) & state.whole.shape
    return _on_ground(seen, pose)


def _judged(pose: Pose, state: PhotoState) -> tuple[Floats, Shape]:
    dots = [
        dot for _, change in state.changes if isinstance(change, Remove) for dot in change.before
    ]
    return pose.to_ground(positions(dots)), reviewed_ground(pose, state)
