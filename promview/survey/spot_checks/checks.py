"""Spot checks as the surveyor meets them: correct a drawn cell's dots, or dot it blind.

A drawn cell shows its dots. Some come back for a second look, which is dotted blind and ends with
settling the differences. So do the draws of format 1, which showed no dots.

Every step is in the log, so a check resumes where it was left. Every step can be undone but the
draw itself: a cell that was drawn stays in the sample, answered or not.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from promview.arrays import Floats
from promview.errors import PromviewError
from promview.geometry import Area, Box, Point, match
from promview.survey.review import decide as review
from promview.survey.review.decisions import (
    SecondLook,
    Spot,
    SpotAim,
    SpotComparing,
    SpotDone,
    SpotDotting,
    SpotDraw,
    SpotResume,
    SpotSkip,
    SpotStatus,
    SpotWork,
)
from promview.survey.review.dots import Dot, positions
from promview.survey.spot_checks.cells import area_of, cut, settled
from promview.survey.statuses import CheckStatus
from promview.survey.survey import Survey

_STATUS_AFTER = {
    SpotDone: CheckStatus.DONE,
    SpotSkip: CheckStatus.SKIPPED,
    SpotResume: CheckStatus.OPEN,
}
_LOOSENESS = 1.4  # people do not click on an object's very centre


class OutsideCellError(PromviewError):
    """A stray click, which needs no more than a word."""


@dataclass(frozen=True)
class Check:
    id: str
    number: int  # from 1, in the order of drawing
    photo: str
    scope: str  # the key of the photo's frame and exclusions when the cell was drawn
    box: Box
    probability: float
    status: CheckStatus
    shown: bool  # whether its dots are in sight from the start
    first: str | None = None  # of a second look: the id of the check whose cell it returns to

    @property
    def area(self) -> Area:
        return area_of(self.box)


@dataclass(frozen=True)
class Work:
    """How far a check has come."""

    comparing: bool = False  # whether the model's dots have been shown
    spots: tuple[Spot, ...] = ()

    @property
    def differences(self) -> list[int]:
        """The spots that are still to be settled."""
        return [place for place, spot in enumerate(self.spots) if not spot.decided]


class Aim(NamedTuple):
    class_id: str
    precision: float  # the interval's farther end, as a share of the total


def checks(survey: Survey) -> list[Check]:
    """Every cell that was ever drawn, in order."""
    statuses = _statuses(survey)
    return [
        Check(
            id=entry.id,
            number=number,
            photo=str(entry.photo),
            scope=entry.decision.scope,
            box=entry.decision.box,
            probability=entry.decision.probability,
            status=statuses.get(entry.id, CheckStatus.OPEN),
            shown=entry.decision.shown,
        )
        for number, entry in enumerate(survey.log.live(SpotDraw), 1)
    ]


def second_looks(survey: Survey) -> list[Check]:
    """Each has its first check's number, and the probability with which that one was picked."""
    drawn, statuses = {check.id: check for check in checks(survey)}, _statuses(survey)
    return [
        replace(
            drawn[entry.decision.check],
            id=entry.id,
            probability=1 / len(entry.decision.among),
            status=statuses.get(entry.id, CheckStatus.OPEN),
            shown=False,
            first=entry.decision.check,
        )
        for entry in survey.log.live(SecondLook)
        if entry.decision.check in drawn
    ]


def _statuses(survey: Survey) -> dict[str, CheckStatus]:
    return {e.decision.check: _STATUS_AFTER[type(e.decision)] for e in survey.log.live(SpotStatus)}


def unanswered(survey: Survey, status: CheckStatus) -> list[Check]:
    """The checks with this status that still want an answer.

    A draw does until its cell is settled in any way. A second look waits for just that.
    """
    again = [] if status == CheckStatus.DONE else second_looks(survey)
    return [
        check
        for check in checks(survey) + again
        if check.status == status
        and applies(survey, check)
        and (found(survey, check) is None) == (check.first is None)
    ]


def current(survey: Survey) -> Check | None:
    """The check to work on. None means that it is time to draw."""
    return next(iter(unanswered(survey, CheckStatus.OPEN)), None)


def applies(survey: Survey, check: Check) -> bool:
    """Whether the photo counts over the same ground as when the cell was drawn."""
    photo = survey.photos.get(check.photo)
    return bool(photo and photo.has_count) and survey.state(check.photo).scope.key == check.scope


def found(survey: Survey, check: Check) -> list[Dot] | None:
    """The cell's dots, if a person has settled all of it; later corrections are included."""
    is_settled = settled(survey.state(check.photo), np.array([check.box]))[0]
    return standing(survey, check) if is_settled else None


def standing(survey: Survey, check: Check) -> list[Dot]:
    state = survey.state(check.photo)
    dots = state.dots.inside(check.area)
    return [dots[place] for place in np.flatnonzero(state.scope.contains(positions(dots)))]


def work(survey: Survey, check: Check) -> Work:
    steps = _steps(survey, check)
    if check.shown and not steps:
        dots = standing(survey, check)
        return Work(True, tuple(Spot(d.x, d.y, None, d.class_id, d.class_id) for d in dots))
    spots = {place: spot for step in steps for place, spot in step.spots}
    # Two copies of a survey may each have begun this check, so a place can be missing.
    listed = tuple(spots.get(place, _NOTHING) for place in range(max(spots, default=-1) + 1))
    return Work(any(isinstance(step, SpotComparing) for step in steps), listed)


_NOTHING = Spot(0, 0, None, None, None)


def _steps(survey: Survey, check: Check) -> list[SpotWork]:
    steps = (entry.decision for entry in survey.log.of_photo(check.photo, SpotWork))
    return [step for step in steps if step.check == check.id]


def add(survey: Survey, check: Check, point: Point, class_id: str) -> None:
    """Dot an object: blind, or one that the dots in sight have missed."""
    xy, now = np.array([point]), work(survey, check)
    if not (check.area.contains(xy) & survey.state(check.photo).scope.contains(xy)).all():
        raise OutsideCellError("That is outside the cell. Dot objects whose centre is inside.")
    spot = Spot(*point, None if now.comparing else class_id, None, class_id)
    _record(survey, check, now.comparing, {len(now.spots): spot})


def decide(survey: Survey, check: Check, place: int, class_id: str | None) -> None:
    """Say what one spot is, or with None that nothing is there."""
    now = work(survey, check)
    spot = now.spots[place]._replace(answer=class_id, decided=True)
    if not now.comparing:
        spot = spot._replace(blind=class_id)
    _record(survey, check, now.comparing, {place: spot})


def compare(survey: Survey, check: Check) -> Work:
    """End the blind dotting, and pair its dots with those that stand in the cell."""
    now = work(survey, check)
    if now.comparing:
        return now
    spots, theirs = list(now.spots), standing(survey, check)
    mine = [place for place, spot in enumerate(spots) if spot.blind]
    xy = np.array([spots[place][:2] for place in mine]).reshape(-1, 2)
    reach = survey.state(check.photo).dots.reach * _LOOSENESS
    for place in mine:
        spots[place] = spots[place]._replace(decided=False)
    pairs = _pairs(xy, [spots[place].blind for place in mine], theirs, reach)
    for own, other in pairs.items():
        dot, blind = theirs[other], spots[mine[own]].blind
        spots[mine[own]] = Spot(dot.x, dot.y, blind, dot.class_id, blind, blind == dot.class_id)
    spots += [
        Spot(dot.x, dot.y, None, dot.class_id, None, False)
        for other, dot in enumerate(theirs)
        if other not in pairs.values()
    ]
    _record(survey, check, True, dict(enumerate(spots)))
    return Work(True, tuple(spots))


def _pairs(
    xy: Floats, classes: Sequence[str | None], dots: Sequence[Dot], reach: float
) -> dict[int, int]:
    """Dots of one class pair up first, so that a mother and her pup are not crossed."""
    pairs: dict[int, int] = {}
    for kind in [*sorted({dot.class_id for dot in dots}), None]:
        taken = set(pairs.values())
        own = [i for i, each in enumerate(classes) if i not in pairs and kind in (each, None)]
        other = [i for i, dot in enumerate(dots) if i not in taken and kind in (dot.class_id, None)]
        left, right = match(xy[own], positions(dots)[other], reach)
        pairs.update((own[i], other[j]) for i, j in zip(left, right, strict=True))
    return pairs


def straddles(survey: Survey, check: Check, spot: Spot) -> bool:
    """Whether an object here may reach into another cell, which must not count it as well."""
    state = survey.state(check.photo)
    around = np.array(spot[:2]) + state.dots.reach * np.array([(-1, 0), (1, 0), (0, -1), (0, 1)])
    counted = state.scope.contains(around) & state.whole.contains(around)
    return bool((counted & ~check.area.contains(around)).any())


def finish(survey: Survey, check: Check) -> None:
    """Make the answers the cell's dots."""
    now = work(survey, check)
    if not now.comparing or now.differences:
        raise PromviewError("Settle the differences first.")
    state, inside = survey.state(check.photo), set(standing(survey, check))
    # Dots on ground that is left out were not asked about, so they stay.
    marks = [(d.x, d.y, d.class_id) for d in state.dots.inside(check.area) if d not in inside]
    marks += [(spot.x, spot.y, spot.answer) for spot in now.spots if spot.answer]
    with survey.step():
        survey.record(SpotDone(check.id), check.photo)
        review.settle(survey, check.photo, state.own_part(check.area), marks)
        state = survey.state(check.photo)
        if not state.fully_reviewed and not cut(state).cells.unknown.any():
            review.review_photo(survey, check.photo)


def skip(survey: Survey, check: Check) -> None:
    """Leave the cell unanswered. It widens the interval until it is resumed and finished."""
    survey.record(SpotSkip(check.id), check.photo)


def resume(survey: Survey, check: Check) -> None:
    survey.record(SpotResume(check.id), check.photo)


def aim(survey: Survey) -> Aim | None:
    """The precision that was last named, while its class is in use."""
    named = [Aim(e.decision.class_id, e.decision.precision) for e in survey.log.live(SpotAim)]
    in_use = {each.id for each in survey.classes}
    return named[-1] if named and named[-1].class_id in in_use else None


def set_aim(survey: Survey, wanted: Aim) -> None:
    if not 0 < wanted.precision < 1:
        raise PromviewError("The precision must lie between 0% and 100%.")
    if wanted != aim(survey):
        survey.record(SpotAim(*wanted))


def _record(survey: Survey, check: Check, comparing: bool, spots: dict[int, Spot]) -> None:
    if check.shown and not _steps(survey, check):  # the first correction fixes what was shown
        spots = dict(enumerate(work(survey, check).spots)) | spots
    kind = SpotComparing if comparing else SpotDotting
    survey.record(kind(check.id, list(spots.items())), check.photo)
