"""How far two reviewers agree about the objects that both have judged."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from promview.arrays import Bools
from promview.geometry import Point, match
from promview.survey.review.decisions import Change, Decision
from promview.survey.review.dots import Dot, positions
from promview.survey.review.state import PhotoState
from promview.survey.store.log import Entry


class Verdict(NamedTuple):
    """One object as two people left it: a class id, or None for no object."""

    at: Point
    ours: str | None
    theirs: str | None


@dataclass(frozen=True)
class Agreement:
    pairs: Counter[tuple[str | None, str | None]]  # objects by our verdict and theirs

    @property
    def objects(self) -> int:
        return self.pairs.total()

    @property
    def agreed(self) -> int:
        return sum(number for (ours, theirs), number in self.pairs.items() if ours == theirs)

    def counts(self) -> tuple[Counter[str | None], Counter[str | None]]:
        """Ours and theirs, by class."""
        ours, theirs = Counter[str | None](), Counter[str | None]()
        for (our_class, their_class), number in self.pairs.items():
            ours[our_class] += number
            theirs[their_class] += number
        return ours, theirs

    @property
    def kappa(self) -> float | None:
        """Cohen's κ, with "no object" as a class. None where chance alone would agree on all."""
        ours, theirs = self.counts()
        by_chance, squared = sum(ours[kind] * theirs[kind] for kind in ours), self.objects**2
        if by_chance == squared:
            return None
        return (self.agreed * self.objects - by_chance) / (squared - by_chance)

    def text(self) -> str:
        if not self.objects:
            return "No object was judged by both, so agreement cannot be measured."
        kappa = "" if self.kappa is None else f"; Cohen’s κ {self.kappa:.2f}"
        return (
            f"The reviewers agree on {self.agreed:,} of the {self.objects:,} objects that both "
            f"judged ({100 * self.agreed / self.objects:.1f}%{kappa})."
        )


class OwnWork:
    """One person's photo, and what they themselves did in it since the copies parted."""

    def __init__(self, state: PhotoState, entries: Sequence[Entry[Decision]]) -> None:
        changes = [entry.decision for entry in entries if isinstance(entry.decision, Change)]
        self.state = state
        self.dots = state.dots.all()
        self._reviews = [change for change in changes if change.complete]
        self._handled = {dot.id for change in changes for dot in (*change.before, *change.after)}
        made = {i for c in changes for i in {d.id for d in c.after} - {d.id for d in c.before}}
        taken = {dot.id: dot for change in changes for dot in change.before if dot.id not in made}
        gone = [dot for dot in taken.values() if state.dots.get(dot.id) is None]
        # To remove a dot and put another in its place is not to deny the object.
        _, self.removed, _ = _pair(gone, [d for d in self.dots if d.id in made], state.dots.reach)

    def judged(self, objects: Sequence[Dot]) -> Bools:
        xy = positions(objects)
        judged = np.array([dot.id in self._handled for dot in objects], bool)
        for review in self._reviews:  # nobody denies an object of a class that they did not seek
            sought = np.array([review.speaks_of(dot.class_id) for dot in objects], bool)
            judged |= review.area.contains(xy) & sought
        for flag in self.state.flags.values():  # to be unsure is not to have judged
            judged &= ~flag.area.contains(xy)
        judged &= self.state.whole_scope.contains(xy) & (self.state.excluded is None)
        return judged


def verdicts(ours: OwnWork, theirs: OwnWork) -> list[Verdict]:
    """Each object that both have judged: dots that either has, and dots that both removed."""
    reach = max(ours.state.dots.reach, theirs.state.dots.reach)
    both, only_ours, only_theirs = _pair(ours.dots, theirs.dots, reach)
    gone, our_removed, their_removed = _pair(ours.removed, theirs.removed, reach)
    rows: list[tuple[Dot, Dot, str | None, str | None]]
    rows = [(a, b, a.class_id, b.class_id) for a, b in both] + [(a, b, None, None) for a, b in gone]
    # A dot that one has and the other removed is known to the other by the removed dot's id.
    kept, alone, _ = _pair(only_ours, their_removed, reach)
    rows += [(a, b, a.class_id, None) for a, b in [*kept, *zip(alone, alone, strict=True)]]
    kept, _, alone = _pair(our_removed, only_theirs, reach)
    rows += [(a, b, None, b.class_id) for a, b in [*kept, *zip(alone, alone, strict=True)]]
    judged = ours.judged([row[0] for row in rows]) & theirs.judged([row[1] for row in rows])
    return [
        Verdict((a.x, a.y) if their_class is None else (b.x, b.y), our_class, their_class)
        for (a, b, our_class, their_class), is_judged in zip(rows, judged, strict=True)
        if is_judged
    ]


def _pair(
    ours: Sequence[Dot], theirs: Sequence[Dot], reach: float
) -> tuple[list[tuple[Dot, Dot]], list[Dot], list[Dot]]:
    """The pairs, by id and then by place, and the dots left over on each side."""
    others = {dot.id: dot for dot in theirs}
    pairs = [(dot, others.pop(dot.id)) for dot in ours if dot.id in others]
    paired = {dot.id for dot, _ in pairs}
    left, right = [dot for dot in ours if dot.id not in paired], list(others.values())
    near, also_near = match(positions(left), positions(right), reach)
    return (
        pairs + [(left[i], right[j]) for i, j in zip(near, also_near, strict=True)],
        [left[i] for i in np.setdiff1d(np.arange(len(left)), near)],
        [right[j] for j in np.setdiff1d(np.arange(len(right)), also_near)],
    )
