"""What a photo's decisions say of its candidates."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

import numpy as np

from promview.arrays import Bools, Floats, Ints
from promview.confidence.learning.candidates import NOTHING, Candidates
from promview.geometry import Area, match
from promview.survey.review.decisions import Change, Confirm
from promview.survey.review.dots import Dot, positions
from promview.survey.review.scope import Scope
from promview.survey.review.state import PhotoState


@dataclass(frozen=True)
class Reviewed:
    """The part of a photo's state that is a person's work. It is the same under any refit."""

    changes: list[tuple[str, Change]]  # each with its time
    dots: list[Dot]
    unsure: list[Area]
    scope: Scope
    excluded: bool

    @classmethod
    def of(cls, state: PhotoState) -> "Reviewed":
        unsure = [flag.area for flag in state.flags.values()]
        own = list(state.dots.own.values())
        return cls(list(state.changes), own, unsure, state.whole_scope, state.excluded is not None)


@dataclass(frozen=True, eq=False)
class Said:
    """The candidates come first, then the person's dots that have none."""

    xy: Floats  # [A, 2]
    candidate: Ints  # [A] or NOTHING
    label: list[str | None]  # a class id, or None for no object
    asked: Bools  # [A] as in Answers
    when: Floats  # [A] seconds
    teaches: Bools  # [A] not where it is unsure, or left out
    shown: dict[int, str | None]  # the dots that were judged, as they stood in this run


def said_of(
    candidates: Candidates,
    ids: list[str],
    classes: Sequence[str],
    reviewed: Reviewed,
    reaches: Floats,
    counted_at: str,
) -> Said:
    """`ids` are the candidates' as dots, and `counted_at` is when their run began.

    `reaches` [C] are how far a person's dot may lie from its candidate, by the finder's class.
    """
    leading = candidates.shares[:, :NOTHING].argmax(axis=1)
    reach = reaches[leading]
    index, xy = {dot_id: place for place, dot_id in enumerate(ids)}, candidates.xy
    own = _pair(reviewed.dots, candidates, index, np.ones(len(xy), bool), reach)
    loose = [dot for dot in reviewed.dots if dot.id not in own]
    rows = index | own | {dot.id: len(xy) + row for row, dot in enumerate(loose)}
    everywhere = np.vstack([xy, positions(loose)])
    when, asked = np.full(len(everywhere), np.nan), np.zeros(len(everywhere), bool)
    shown: dict[int, str | None] = {}
    for at, change in reviewed.changes:
        named = [rows[dot.id] for dot in (*change.before, *change.after) if dot.id in rows]
        kept = {dot.id for dot in change.after}
        # Another run's dot that was removed speaks for whatever this run has in its place.
        gone = [d for d in change.before if not (d.id in rows or d.id in kept or d.checked)]
        named += _pair(gone, candidates, {}, np.isnan(when[: len(xy)]), reach).values()
        if change.complete:
            inside = change.area.contains(everywhere)
            inside[: len(xy)] &= np.array([*map(change.speaks_of, classes)])[leading]
            named += np.flatnonzero(inside).tolist()
        if at >= counted_at:
            stood = {index[dot.id]: dot.class_id for dot in change.before if dot.id in index}
            new = (row for row in named if row < len(xy) and np.isnan(when[row]))
            shown |= {row: stood.get(row) for row in new if row in stood or change.complete}
        when[named] = datetime.fromisoformat(at).timestamp()
        # A group's name that learning had guessed says nothing of the finder's errors at large.
        confirmed = isinstance(change, Confirm) and change.after[0].class_id in classes
        asked[named] |= change.complete or confirmed

    answered = np.flatnonzero(~np.isnan(when))
    labels = {rows[dot.id]: dot.class_id for dot in reviewed.dots}
    places = everywhere[answered]
    teaches = reviewed.scope.contains(places) & (not reviewed.excluded)
    for area in reviewed.unsure:
        teaches &= ~area.contains(places)
    return Said(
        places,
        np.where(answered < len(xy), answered, NOTHING),
        [labels.get(row) for row in answered.tolist()],
        asked[answered],
        when[answered],
        teaches,
        shown,
    )


def _pair(
    dots: list[Dot], candidates: Candidates, index: dict[str, int], free: Bools, reach: Floats
) -> dict[str, int]:
    """Each dot's candidate, by its id: its own, or else a near one, those with dots first."""
    found = {dot.id: index[dot.id] for dot in dots if dot.id in index}
    free[list(found.values())] = False
    for among in (candidates.kind != NOTHING, candidates.kind == NOTHING):
        if rest := [dot for dot in dots if dot.id not in found]:
            rows = np.flatnonzero(free & among)
            other, own = match(candidates.xy[rows], positions(rest), reach[rows])
            found |= {rest[i].id: int(rows[j]) for i, j in zip(own, other, strict=True)}
    return found
