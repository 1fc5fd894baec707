"""Each photo's 95% intervals, from the best basis that the survey has for them.

A model's calibration is used until the photos look unfamiliar or the survey's own checks
contradict it. From then on an interval comes from those checks, or there is none.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from promview.confidence.intervals import (
    FEWEST_CHECKS,
    PhotoCount,
    Rule,
    card_rules,
    contradicts,
    fit_rules,
)
from promview.survey.estimates.own_checks import STRANGE_ALONE, Checks, own_checks
from promview.survey.review.state import PhotoState
from promview.survey.store.photo_table import Photo
from promview.survey.store.summaries import Tally
from promview.survey.survey import Run, Survey

_WITH_UNSURE = ", with unsure regions"


class Interval(NamedTuple):
    low: int
    high: int
    basis: str  # the `interval_basis` column


@dataclass(frozen=True)
class _Basis:
    rules: dict[str, Rule]  # by class id
    name: str
    lack: str = ""  # why there are no rules


class Intervals:
    """Cheap to make. Make another after the survey changes."""

    def __init__(self, survey: Survey) -> None:
        self._survey = survey
        self._bases: dict[tuple[str, bool], _Basis] = {}
        self._strange_runs: dict[str, bool] = {}

    def of_photo(self, photo: Photo, whole: dict[str, Tally] | None = None) -> dict[str, Interval]:
        """By class id. A class is absent where nothing supports an interval.

        They are of the photo's own ground, unless its `whole` tallies are given.
        """
        if not photo.has_count:
            return {}
        tallies = whole or self._survey.tallies(photo.id)
        unsure = any(tally.unsure for tally in tallies.values())
        state = self._survey.state(photo.id) if unsure else None
        state = state.as_whole() if state and whole else state
        rules = {} if all(t.vouched for t in tallies.values()) else self._basis(photo).rules
        found = {}
        for key, tally in tallies.items():
            if tally.vouched:
                found[key] = Interval(tally.count, tally.count, "full review")
            elif key in rules:
                ends = rules[key].interval(_photo_count(tally))
                found[key] = Interval(*ends, self._basis(photo).name)
        for key, interval in found.items():
            if state and tallies[key].unsure:
                found[key] = _kept_open(interval, state, key, tallies[key].confirmed)
        return found

    def why_none(self, photo: Photo) -> str:
        """Why a counted photo has no intervals, and what would give it some. Empty if it has."""
        return self._basis(photo).lack if photo.has_count and not self.of_photo(photo) else ""

    def _basis(self, photo: Photo) -> _Basis:
        run = self._survey.run(photo.run) if photo.run else None
        if run is None:
            return _Basis({}, "", "No model has counted this photo.")
        all_strange = self._mostly_strange(run)
        strange = all_strange or (photo.strangeness or 0) > STRANGE_ALONE
        if (run.id, strange) not in self._bases:
            checks = own_checks(self._survey, run, None if all_strange else strange)
            self._bases[run.id, strange] = _choose(run, checks, strange)
        return self._bases[run.id, strange]

    def _mostly_strange(self, run: Run) -> bool:
        """Where most photos are unfamiliar, the rest only passed by luck."""
        if run.id not in self._strange_runs:
            self._strange_runs[run.id] = self._survey.photos.share_strange(run.id) > 0.5
        return self._strange_runs[run.id]


def bases_in_words(intervals: Iterable[Interval]) -> str:
    """What some intervals rest on, each thing once."""
    bases = {interval.basis for interval in intervals}
    plain = {basis.removesuffix(_WITH_UNSURE) for basis in bases}
    return " and ".join(sorted(plain)) + _WITH_UNSURE * (plain != bases)


def _choose(run: Run, checks: Checks, strange: bool) -> _Basis:
    given = tuple(card_rules(run.card.calibration, run.card.classes))
    if strange:
        cause = "This photo is unlike those that the model was trained on."
    elif not any(given):
        cause = "This model has no calibration that holds at a new site."
    elif _contradicted(given, checks):
        cause = "This survey’s checks contradict the model’s calibration."
    else:
        return _Basis(_by_class(run, given), "model calibration")
    done = len(checks[0])
    more = f"{FEWEST_CHECKS - done} more" if done < FEWEST_CHECKS else "more"
    holding = " that hold something" * (done >= FEWEST_CHECKS)
    return _Basis(
        _by_class(run, _fitted(checks)),
        f"{done} checks in this survey",
        f"{cause} Intervals need {more} spot checks or fully reviewed photos"
        f"{' like it' if strange else holding}.",
    )


# The window asks after every key, and the checks seldom change between two.
@lru_cache(maxsize=4)
def _contradicted(rules: tuple[Rule | None, ...], checks: Checks) -> bool:
    """One class's failure discredits the calibration of all."""
    return any(contradicts(rule, own) for rule, own in zip(rules, checks, strict=True) if rule)


@lru_cache(maxsize=4)
def _fitted(checks: Checks) -> tuple[Rule | None, ...]:
    return tuple(fit_rules(checks))


def _by_class(run: Run, rules: tuple[Rule | None, ...]) -> dict[str, Rule]:
    return {key: rule for key, rule in zip(run.classes, rules, strict=True) if rule}


def _photo_count(tally: Tally) -> PhotoCount:
    return PhotoCount(
        tally.model_count, tally.count, tally.confirmed, tally.more, tally.fewer, tally.area
    )


def _kept_open(interval: Interval, state: PhotoState, class_id: str, confirmed: int) -> Interval:
    """In an unsure area any dot of the class may be wrong, and any other object may be of it."""
    low, high, basis = interval
    for flag in state.counted_flags.values():
        if class_id in flag.classes:
            dots = state.dots.inside(flag.area)
            own = sum(dot.class_id == class_id for dot in dots)
            low -= own
            high += max(len(dots) - own, round(float(state.mass_in(flag.area).sum())) - own, 1)
    return Interval(max(low, confirmed), high, basis + _WITH_UNSURE)
