"""A photo cut into the cells that spot checks are drawn from."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from promview.arrays import Bools, Floats, Ints
from promview.confidence.doubt import crossings
from promview.confidence.sampling.cells import Cells
from promview.geometry import Area, Box, in_box
from promview.survey.review.dots import positions
from promview.survey.review.scope import Scope
from promview.survey.review.state import PhotoState
from promview.survey.store.summaries import PackedCells

CELL_SIDE = 8  # typical objects: enough to be worth a look, few enough to dot without losing count
_SMALLEST_SIDE = 128  # pixels
_MOST_CELLS = 20_000
_SLACK = 1e-6  # pixels


@dataclass(frozen=True, eq=False)
class PhotoCells:
    """The N cells that hold any counted ground, row by row."""

    classes: list[str]
    boxes: Floats  # [N, 4] left, top, right, bottom
    cells: Cells

    def pack(self, scope: str) -> PackedCells:
        cells = self.cells
        columns = self.boxes, cells.unknown, cells.confirmed, cells.dots, cells.mass, cells.doubt
        return PackedCells(scope, self.classes, np.column_stack(columns).astype("<f8").tobytes())

    @classmethod
    def unpack(cls, packed: PackedCells) -> "PhotoCells":
        count = len(packed.classes)
        table = np.frombuffer(packed.table, "<f8").reshape(-1, 5 + 4 * count)
        confirmed, dots, mass, doubt = (
            table[:, 5 + part * count : 5 + (part + 1) * count] for part in range(4)
        )
        cells = Cells(confirmed, dots, mass, doubt, table[:, 4] > 0, np.zeros(len(table), bool))
        return cls(packed.classes, table[:, :4], cells)


def cut(state: PhotoState, side: float | None = None) -> PhotoCells:
    """`side` is the cells' rough width in pixels; by default it follows the objects' size."""
    scope, dots, proposal = state.scope, state.dots, state.proposal
    own = list(dots.own.values())
    classes = list(dict.fromkeys([*state.model_classes, *(dot.class_id for dot in own)]))
    xs, ys = _edges(state, side or max(2 * dots.reach * CELL_SIDE, _SMALLEST_SIDE))
    left, top = (grid.ravel() for grid in np.meshgrid(xs[:-1], ys[:-1]))
    right, bottom = (grid.ravel() for grid in np.meshgrid(xs[1:], ys[1:]))
    boxes = np.stack([left, top, right, bottom], axis=1)

    def spread(xy: Floats, values: Floats, anywhere: bool = False) -> Floats:
        """[N, C] sums of `values`, whose columns are the first classes, on counted ground."""
        sums = np.zeros((len(boxes), len(classes)))
        counted = anywhere | (scope.contains(xy) & in_box(xy, (xs[0], ys[0], xs[-1], ys[-1])))
        column = np.searchsorted(xs[1:-1], xy[counted, 0], side="right")
        row = np.searchsorted(ys[1:-1], xy[counted, 1], side="right")
        np.add.at(sums[:, : values.shape[1]], row * (len(xs) - 1) + column, values[counted])
        return sums

    def ones(kinds: Sequence[int] | Ints) -> Floats:
        return np.take(np.eye(len(classes)), np.asarray(kinds, int), axis=0)

    confirmed = spread(positions(own), ones([classes.index(dot.class_id) for dot in own]))
    standing = spare = doubt = np.zeros_like(confirmed)
    if proposal:
        standing = spread(dots.model_xy[dots.untouched], ones(proposal.dot_class[dots.untouched]))
        unsettled = state.region_states["open"] | state.region_states["flagged"]
        beyond_dots = proposal.mass.astype(float)
        np.subtract.at(beyond_dots, (proposal.dot_region, proposal.dot_class), 1)
        spare = spread(proposal.peak[unsettled], beyond_dots[unsettled])
        doubt = spread(proposal.peak[unsettled], (proposal.more + proposal.fewer)[unsettled])
        if scope != Scope():
            across = crossings(proposal, scope.contains) * dots.untouched
            values = ones(proposal.dot_class) * across[:, None]
            spare += spread(dots.model_xy, values, anywhere=True)
            doubt += spread(dots.model_xy, np.abs(values), anywhere=True)

    kept = _in_scope(scope, xs, ys)
    if state.coverage:
        kept &= state.coverage.between(xs, ys, state.size).ravel() > 0
    kept |= (confirmed + standing).any(axis=1)
    unknown = ~settled(state, boxes[kept])
    doubtful = standing[kept] * unknown[:, None]
    cells = Cells(
        confirmed=(confirmed + standing)[kept] - doubtful,
        dots=doubtful,
        mass=doubtful + spare[kept],
        doubt=doubt[kept],
        unknown=unknown,
        drawn=np.zeros_like(unknown),
    )
    return PhotoCells(classes, boxes[kept], cells)


def settled(state: PhotoState, boxes: Floats) -> Bools:
    """Which boxes [N, 4] a person has gone over whole, leaving nothing unsure."""
    done = np.full(len(boxes), state.fully_reviewed)
    for area in state.reviewed:
        if len(area.corners) == 4 and area == area_of(area.box):
            done |= within(boxes, area.box)
        elif state.share:
            done |= state.share.lies_within(boxes, area)
    for flag in state.counted_flags.values():
        at = np.array(flag.at)
        done &= ~((boxes[:, :2] <= at) & (at < boxes[:, 2:])).all(axis=1)
    return done


def within(boxes: Floats, outer: Box) -> Bools:
    starts, ends = boxes[:, :2] + _SLACK >= outer[:2], boxes[:, 2:] - _SLACK <= outer[2:]
    return np.asarray((starts & ends).all(axis=1))


def area_of(box: Box) -> Area:
    left, top, right, bottom = box
    return Area.of([(left, top), (right, top), (right, bottom), (left, bottom)])


def _edges(state: PhotoState, side: float) -> tuple[Floats, Floats]:
    """The lines that cut the frame's box into equal cells."""
    start, end = np.clip(np.reshape((state.frame or state.whole).box, (2, 2)), 0, state.size)
    side = max(side, np.sqrt(np.prod(end - start) / _MOST_CELLS))
    across, down = np.maximum(np.rint((end - start) / side), 1).astype(int)
    return np.linspace(start[0], end[0], across + 1), np.linspace(start[1], end[1], down + 1)


def _in_scope(scope: Scope, xs: Floats, ys: Floats) -> Bools:
    shape, cell = (len(ys) - 1, len(xs) - 1), (xs[1] - xs[0], ys[1] - ys[0])
    if not min(cell):
        return np.zeros(shape, bool).ravel()
    is_boxed = not scope.frame or scope.frame == area_of(scope.frame.box)
    if is_boxed and not (scope.excluded or scope.own):
        return np.ones(shape, bool).ravel()
    return scope.shifted(-xs[0], -ys[0]).cover(shape, cell).ravel() > 1e-4
