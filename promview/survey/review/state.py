"""One photo as it stands: the model's dots and regions, with the log replayed over them.

Nothing here reads the survey file, so an export can be checked with the same code.
"""

from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from promview.arrays import Bools, Floats
from promview.confidence.learning.opinion import Opinion
from promview.confidence.proposal import REASONS, Proposal
from promview.geometry import Area, Point, joined
from promview.photos.coverage import GRID, Coverage
from promview.survey.review.decisions import (
    Change,
    Decision,
    Dispute,
    Exclude,
    Flag,
    Frame,
    Include,
    Review,
    ReviewPhoto,
    Unsure,
    dropped_classes,
)
from promview.survey.review.dots import Dot, positions
from promview.survey.review.overlay import Dots
from promview.survey.review.scope import Scope, Share
from promview.survey.statuses import RegionStatus
from promview.survey.store.log import Entry

NO_DATA = "The mosaic holds no data where this photo is counted."
_KEPT_SHARE = 0.2  # of a region's mass; with less, it is only about classes that were dropped
_FLAG_REASONS = {Unsure: "Marked unsure", Dispute: "Two reviewers disagree here"}
_ON_PHOTO = 0.95  # of a frame for all photos; with less, it was meant for another shape of photo
_SAME_SIZE = 0.01  # by which two photos' sides may differ, and share a frame


@dataclass(frozen=True)
class Region:
    """A place to review: one of the model's regions, or an area that a person left open."""

    key: str
    outline: Area
    peak: Point
    state: RegionStatus
    reason: str
    contested: bool
    shares: dict[str, float] = field(default_factory=dict)  # of its mass, by class id, most first
    mass: float = 0.0


class PhotoState:
    def __init__(
        self,
        size: tuple[int, int],
        model_dots: Sequence[Dot],
        reach: float,
        entries: Iterable[Entry[Decision]] = (),
        proposal: Proposal | None = None,
        model_classes: Sequence[str] = (),
        coverage: Coverage | None = None,
    ) -> None:
        self.size = size
        entries = list(entries)
        self.dropped = dropped_classes(entry.decision for entry in entries)
        self.dots = Dots(model_dots, reach, self.dropped)
        self.proposal = proposal
        self.model_classes = model_classes  # the class id of each of the model's channels
        self.frozen, self.frozen_dots = proposal, model_dots  # as they were before any learning
        self.learnt: Opinion | None = None  # where answers have changed more than the queue
        self.coverage = coverage  # where a mosaic has data; None for an ordinary photo
        self.share: Share | None = None  # on a flight. Set it before asking anything of the state
        self.frame: Area | None = None
        self.lacks_frame = False  # the frame for all photos does not fit this one
        self.exclusions: dict[str, Exclude] = {}  # by entry id
        self.reviews: list[Review] = []  # where a person has vouched for every dot
        self.flags: dict[str, Flag] = {}  # unsure and disputed areas, by entry id
        self.changes: list[tuple[str, Change]] = []  # each with its time
        self.touched = False  # whether anyone has reviewed anything here
        self._full_reviews: list[ReviewPhoto] = []
        self._peaks = proposal.peak.astype(np.float64) if proposal else np.zeros((0, 2))
        self._looked_at = np.zeros(len(self._peaks), dtype=bool)
        for entry in entries:
            self.apply(entry)

    def apply(self, entry: Entry[Decision]) -> None:
        match entry.decision:
            case Change() as change:
                self._change_dots(change)
                self.changes.append((entry.at, change))
            case Flag() as flag:
                self._clear_flags(flag.area)
                self.flags[entry.id] = flag
                self.touched = True
            case Frame() as frame:
                self._set_frame(frame)
            case Exclude() as exclusion:
                self.exclusions[entry.id] = exclusion
            case Include(exclusion=key):
                self.exclusions.pop(key, None)
        self._forget()

    def _forget(self) -> None:
        for cached in ("region_states", "full_reviews", "found_classes", "why_no_ground"):
            self.__dict__.pop(cached, None)

    def as_whole(self) -> "PhotoState":
        """The photo as it would stand if no other counted any of its ground."""
        return self.with_share(None)

    def with_share(self, share: Share | None) -> "PhotoState":
        if share == self.share:
            return self
        state = copy(self)
        state.share = share
        state.__dict__.pop("own_pieces", None)
        state._forget()
        return state

    @cached_property
    def own_pieces(self) -> list[Area]:
        return self.share.part_of(self.whole) if self.share else [self.whole]

    def own_part(self, area: Area) -> Area:
        parts = self.share.part_of(area) if self.share else [area]
        return area if sum(part.size for part in parts) > area.size - 1 else joined(parts)

    def _set_frame(self, frame: Frame) -> None:
        if frame.area is None or not all(self.size):
            fits = True
        elif frame.size:
            fits = bool(np.allclose(frame.size, self.size, rtol=_SAME_SIZE))
            if self.frame and not fits:  # each size of photo has its own
                return
        elif frame.must_fit:
            fits = frame_fits(frame.area, self.size)
        else:
            fits = on_photo(frame.area, self.size) > 0
        self.frame, self.lacks_frame = frame.area if fits else None, not fits

    def _change_dots(self, change: Change) -> None:
        self.dots.apply(change)
        self.touched = True
        if isinstance(change, Review):
            self.reviews.append(change)
            if self.proposal:
                known = np.array([change.speaks_of(each) for each in self.model_classes])
                leading = self.proposal.mass.argmax(axis=1)
                self._looked_at |= change.area.contains(self._peaks) & known[leading]
            if not change.keeps_unsure:
                self._clear_flags(change.area)
        if isinstance(change, ReviewPhoto):
            self._full_reviews.append(change)

    def _clear_flags(self, area: Area) -> None:
        at = np.array([flag.at for flag in self.flags.values()]).reshape(-1, 2)
        for key, inside in zip(list(self.flags), area.contains(at), strict=True):
            if inside:
                del self.flags[key]

    @property
    def whole(self) -> Area:
        return Area.rectangle(0, 0, *self.size)

    @property
    def scope(self) -> Scope:
        """What the photo adds to a total, and so all that needs review."""
        return Scope(self.frame, self.whole_scope.excluded, self.share)

    @property
    def whole_scope(self) -> Scope:
        """With the ground that other photos count."""
        return Scope(self.frame, tuple(e.area for e in self.exclusions.values() if e.area))

    @property
    def excluded(self) -> str | None:
        """Why the whole photo is left out, if it is."""
        return next((e.reason for e in self.exclusions.values() if e.area is None), None)

    @cached_property
    def why_no_ground(self) -> str | None:
        """Why no ground counts here, so that there can be no count, not even of 0."""
        if self.lacks_frame:
            return "The count frame does not fit this photo. Give it a frame of its own."
        scope = self.whole_scope
        if scope.excluded and all(self.size) and scope.size(self.size) < 1:
            return "All the ground inside this photo’s frame is left out."
        if self.coverage:
            cover = scope.cover((GRID, GRID), (self.size[0] / GRID, self.size[1] / GRID))
            # The coverage is coarse, so a trace of it reaches past the edge of the data.
            if (cover * self.coverage.share).sum() <= min(0.01 * cover.sum(), 1):
                return None if scope.contains(positions(self.dots.all())).any() else NO_DATA
        return None

    @cached_property
    def found_classes(self) -> set[str]:
        """Those that the model looked for here, or that a person has dotted."""
        dotted = (dot.class_id for dot in self.dots.own.values())
        return {*self.model_classes, *dotted} - self.dropped

    @property
    def reviewed(self) -> list[Area]:
        """Where a person has vouched for all of those."""
        return [r.area for r in self.reviews if all(map(r.speaks_of, self.found_classes))]

    @cached_property
    def full_reviews(self) -> list[ReviewPhoto]:
        """Those that went over everything that counts now; a wider frame undoes that."""
        return [
            review
            for review in self._full_reviews
            if self._is_all(review.area) and self.exclusions.keys() >= set(review.exclusions)
        ]

    def _is_all(self, reviewed: Area) -> bool:
        framed, own = self.frame or self.whole, self.scope.own
        if (spans := _spans(reviewed, framed, self.size)) or not own:
            return spans
        # Where a seam bent round an object, or has since moved by a pixel or two.
        left = (own.shape & framed.shape) - reviewed.shape
        return bool(left.buffer(-max(self.dots.reach, 2) - 1).area == 0)

    def is_vouched(self, class_id: str) -> bool:
        """Whether a person went over the whole frame, looking for this class."""
        return any(review.speaks_of(class_id) for review in self.full_reviews)

    @property
    def fully_reviewed(self) -> bool:
        return bool(self.full_reviews) and all(map(self.is_vouched, self.found_classes))

    @property
    def counted_flags(self) -> dict[str, Flag]:
        """The unsure and disputed areas that bear on the count."""
        scope = self.scope
        return {
            key: flag
            for key, flag in self.flags.items()
            if scope.contains(np.array([flag.at])).any()
            or scope.contains(positions(self.dots.inside(flag.area))).any()
        }

    @cached_property
    def region_states(self) -> dict[str, Bools]:
        """Masks over the model's regions: `open`, `settled` and `flagged`.

        A region that does not bear on the count is in none of those, but may be `vouched` for.
        """
        scope, untouched = self.scope, self.dots.untouched
        home = self.proposal.dot_region if self.proposal else np.zeros(0, int)
        counts = scope.contains(self._peaks)
        settled = (self._looked_at | self.fully_reviewed).copy()
        flagged = np.zeros_like(counts)
        if self.proposal:
            inside = scope.contains(self.dots.model_xy)
            if self.dropped:
                kept = np.array([each not in self.dropped for each in self.model_classes])
                counts &= self.proposal.mass @ kept > _KEPT_SHARE * self.proposal.mass.sum(axis=1)
                inside &= kept[self.proposal.dot_class]
            counts[home[inside]] = True
            settled[home[inside & untouched]] = False
        for flag in self.flags.values():
            flagged |= flag.area.contains(self._peaks)
        return {
            "open": counts & ~settled & ~flagged,
            "settled": counts & settled & ~flagged,
            "flagged": counts & flagged,
            "vouched": settled & ~flagged,
        }

    def regions(self) -> list[Region]:
        """Everything that is, or was, in the queue for this photo."""
        keys = list(self.counted_flags)
        if self.proposal:
            shown = self.region_states["open"] | self.region_states["settled"]
            keys += map(str, np.flatnonzero(shown & self.proposal.queued))
        return [self.region(key) for key in keys]

    def region(self, key: str) -> Region:
        """One of the model's regions, by its index as text, or a flagged area by its entry's id."""
        if flag := self.flags.get(key):
            outline, contested = flag.area, isinstance(flag, Dispute)
            state = RegionStatus.OPEN if contested else RegionStatus.UNSURE
            mass, peak = self.mass_in(outline), flag.at
            reason = _FLAG_REASONS[type(flag)] + f": {flag.note}" * bool(flag.note)
        elif self.proposal:
            index = int(key)
            outline, peak = self.proposal.outline(index), self._peaks[index]
            masks = self.region_states
            state = RegionStatus.SETTLED if masks["settled"][index] else RegionStatus.OPEN
            state = RegionStatus.UNSURE if masks["flagged"][index] else state
            mass, reason = self.proposal.mass[index], REASONS[self.proposal.reason[index]]
            contested = bool(self.proposal.contested[index].any())
        else:
            raise KeyError(key)
        total = float(mass.sum())
        shares = {self.model_classes[c]: float(mass[c]) / total for c in (-mass).argsort() if total}
        at = (float(peak[0]), float(peak[1]))
        return Region(key, outline, at, state, reason, contested, shares, total)

    def mass_in(self, area: Area) -> Floats:
        """[C] the mass of the model's regions that peak inside an area."""
        return (
            self.proposal.mass[area.contains(self._peaks)].sum(0) if self.proposal else np.zeros(0)
        )


def on_photo(frame: Area, size: tuple[int, int]) -> float:
    """The share of a frame that lies on a photo of this width and height."""
    left, top, right, bottom = frame.box
    if min(left, top, size[0] - right, size[1] - bottom) >= 0:
        return 1.0
    return float(frame.cover((1, 1), size)[0, 0]) * size[0] * size[1] / (frame.size or 1)


def frame_fits(frame: Area, size: tuple[int, int]) -> bool:
    return on_photo(frame, size) >= _ON_PHOTO


def _spans(reviewed: Area, wanted: Area, size: tuple[int, int]) -> bool:
    if reviewed == wanted:
        return True
    left, top, right, bottom = reviewed.box
    corners = np.clip(wanted.corners, 0, size)
    is_rectangle = bool(np.isclose(reviewed.size, (right - left) * (bottom - top)))
    return is_rectangle and bool(((corners >= (left, top)) & (corners <= (right, bottom))).all())
