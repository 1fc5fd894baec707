"""Conformal 95% intervals on one photo's count of one class.

An error is measured in units of the count's own open doubt. Checked counts then say how many such
units cover 95 in 100, for each class and each band of predicted count. A model's own rules must
hold in scenes that it never saw, so they come from many scenes, and allow for the worst.

The bands are 0, 1 or 2, and 3 or more, so that many empty rows cannot hide poor coverage of crowded
ones. A band with too few checks borrows from the others, and is never tighter than its own worst
check. The doubt has three parts: mass that the dots do not account for, until its regions are
settled; error shared by a whole photo, until its dots are confirmed; and objects missed without a
trace, until it is fully reviewed. The last two keep a photo that is far larger than any check from
getting too tight an interval.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

LEVEL = 0.95
# The fewest checks among which the worst is exceeded no more than 1 time in 20.
FEWEST_CHECKS = 19
FEWEST_SCENES = 10  # that hold a class, for a model's own rule
FEWEST_SEEN = 5  # checks that hold a class or a dot of it, for a survey's

_BANDS = (1, 3)  # predicted counts are banded as none, 1 or 2, and 3 or more
_DOT_DOUBT = 0.01  # in every dot that nobody has looked at, however clear
_TOGETHER = 0.5  # the share of a photo's doubt that may all fall the same way
_LEAST_BIAS = 0.08  # between photos, however well a class was counted in the checks
_UNSEEN_MARGIN = 1.5  # the rate of traceless misses is known only roughly
_LEAST_REACH = 1.0
_USUAL_REACH = 2.0
_Z = 1.96
_STEADYING = 10  # dots


@dataclass(frozen=True)
class PhotoCount:
    """The count of one class in one photo, and the doubt that is left in it."""

    predicted: int  # the model's dots
    count: int  # after corrections
    confirmed: int  # dots that a person has looked at
    more: float  # open doubt, as doubt.open_doubt gives it
    fewer: float
    area: float  # that was counted, in typical objects

    @property
    def unchecked(self) -> int:
        return max(self.count - self.confirmed, 0)

    @property
    def band(self) -> int:
        return sum(self.predicted >= start for start in _BANDS)


@dataclass(frozen=True)
class Check:
    """A count before review, beside the truth."""

    counted: PhotoCount
    true: int

    @property
    def error(self) -> int:
        return self.true - self.counted.count

    @property
    def occupied(self) -> bool:
        return bool(self.true or self.counted.count)


@dataclass(frozen=True)
class Rule:
    """How wide one class's intervals are. Its fields are plain JSON."""

    unseen: float  # objects missed without a trace, for each typical object's area of ground
    # The share by which all of a photo's dots may be off together. Chance errors grow only as a
    # square root, so this is what keeps a photo far larger than any check covered.
    bias: float
    reach: tuple[float, ...]  # for each band: the units of doubt that cover the truth

    def interval(self, counted: PhotoCount) -> tuple[int, int]:
        down, up = (
            math.floor(0.5 + math.hypot(self.reach[counted.band] * chance, shared) + 1e-9)
            for chance, shared in self._spreads(counted)
        )
        return max(counted.count - down, counted.confirmed), counted.count + up

    def covers(self, check: Check) -> bool:
        low, high = self.interval(check.counted)
        return low <= check.true <= high

    def score(self, check: Check) -> float:
        """The least reach at which the interval holds the truth."""
        chance, shared = self._spreads(check.counted)[check.error > 0]
        needed = max(abs(check.error) - 0.5, 0)
        return math.sqrt(max(needed**2 - shared**2, 0)) / max(chance, 1e-3)

    def scatter(self, checks: Sequence[Check]) -> float:
        """The root mean square of their errors, in units of chance error."""
        chance = sum(way[0] ** 2 for check in checks for way in self._spreads(check.counted))
        return math.sqrt(2 * sum(check.error**2 for check in checks) / chance)

    def _spreads(self, counted: PhotoCount) -> list[tuple[float, float]]:
        """Downwards, then upwards: the size of chance error, and the most that errs together."""
        dots, unseen = counted.unchecked, self.unseen * counted.area
        chance, shared = _DOT_DOUBT * dots, self.bias * dots
        return [
            (math.sqrt(counted.fewer + chance), _TOGETHER * counted.fewer + shared),
            (
                math.sqrt(counted.more + unseen + chance),
                # Both are estimates of the same misses: one by area, and one by dots.
                _TOGETHER * counted.more + max(_UNSEEN_MARGIN * unseen, shared),
            ),
        ]


def fit_rules(checks: Sequence[Sequence[Check]]) -> list[Rule | None]:
    """A rule for each class from its checks; None where they are too few to promise anything."""
    shapes = [_shape(own) for own in checks]
    scores = [
        [[shape.score(c) for c in own if c.counted.band == band] for band in range(3)]
        for shape, own in zip(shapes, checks, strict=True)
    ]
    pooled = [[score for own in scores for score in own[band]] for band in range(3)]
    dotted = pooled[1] + pooled[2]

    def reach(own: list[float], band: int) -> float:
        if len(own) >= FEWEST_CHECKS:
            return max(_conformal(own), _LEAST_REACH)
        # A thin band borrows from the other classes, then from the other bands, and never comes
        # out tighter than its own worst check.
        lent = pooled[band] if len(pooled[band]) >= FEWEST_CHECKS else dotted + pooled[band]
        return max(_conformal(lent), *own, _USUAL_REACH)

    def rule(shape: Rule, own: list[list[float]], checked: Sequence[Check]) -> Rule:
        # Small counts are mostly exact, which says too little of a sum of many, so the most
        # crowded band reaches as far as a normal error with the checks' own variance.
        *sparse, crowded = map(reach, own, range(3))
        return replace(shape, reach=(*sparse, max(crowded, _Z * shape.scatter(checked))))

    return [
        rule(shape, own, checked)
        if len(checked) >= FEWEST_CHECKS and sum(c.occupied for c in checked) >= FEWEST_SEEN
        else None
        for shape, own, checked in zip(shapes, scores, checks, strict=True)
    ]


def rules_across_scenes(scenes: Sequence[Sequence[Sequence[Check]]]) -> list[Rule | None]:
    """From each scene's checks of each class. None for a class that too few scenes hold."""
    by_class = list(zip(*scenes, strict=True))
    pooled = fit_rules([[check for scene in own for check in scene] for own in by_class])

    def widened(rule: Rule, own: Sequence[Sequence[Check]]) -> Rule | None:
        wholes = [_together(scene) for scene in own if any(check.true for check in scene)]
        if len(wholes) < FEWEST_SCENES:
            return None
        # A scene of few objects would show chance as bias, so each is steadied by some more.
        worst = max(abs(whole.error) / (whole.counted.count + _STEADYING) for whole in wholes)
        return replace(rule, bias=max(rule.bias, worst))

    return [rule and widened(rule, own) for rule, own in zip(pooled, by_class, strict=True)]


def contradicts(rule: Rule, checks: Iterable[Check]) -> bool:
    """Whether the checks miss the rule's intervals too often, or too far, for it to hold here."""
    checks = list(checks)
    # Empty ground is easy, and enough of it would hide a failure wherever there is something.
    occupied = [check for check in checks if check.occupied]
    if any(
        _chance_of(sum(not rule.covers(check) for check in group), len(group), allowed) < 0.01
        for group, allowed in ((checks, 1 - LEVEL), (occupied, 2 * (1 - LEVEL)))
    ):
        return True
    if not checks:
        return False
    # Small errors that all fall one way pass one by one, and add up in a larger photo.
    whole = _together(checks)
    return rule.score(whole) > 2 * max(rule.reach[whole.counted.band], _USUAL_REACH) - 1


def _together(checks: Sequence[Check]) -> Check:
    parts = [check.counted for check in checks]
    count = sum(part.count for part in parts)
    whole = PhotoCount(
        predicted=count,
        count=count,
        confirmed=0,
        more=sum(part.more for part in parts),
        fewer=sum(part.fewer for part in parts),
        area=sum(part.area for part in parts),
    )
    return Check(whole, sum(check.true for check in checks))


def card_rules(calibration: dict[str, Any], classes: Sequence[str]) -> list[Rule | None]:
    """The rules in a card's calibration, in the order of `classes`.

    Those of 0.1.0, which names no scenes, did not hold at a new site and are not used.
    """
    given = calibration.get("intervals", {}) if calibration.get("scenes") else {}
    stored = [given.get(name) for name in classes]
    return [own and Rule(own["unseen"], own["bias"], tuple(own["reach"])) for own in stored]


def _shape(checks: Sequence[Check]) -> Rule:
    """A rule with everything but its reach."""
    errors = np.array([check.error for check in checks], float)
    hinted = np.ceil([check.counted.more - 0.05 for check in checks])
    # Half a miss is added so that finding none never means that there can be none.
    unseen = (errors - hinted).clip(0).sum() + 0.5
    area = sum(check.counted.area for check in checks)
    dots = sum(check.counted.count for check in checks)
    bias = (abs(errors.sum()) + 2 * np.sqrt((errors**2).sum() + 1)) / max(dots, 1)
    return Rule(float(unseen / max(area, 1)), max(float(bias), _LEAST_BIAS), ())


def _conformal(scores: list[float]) -> float:
    """The score that a new one stays within at LEVEL; the worst, where there are too few."""
    rank = math.ceil((len(scores) + 1) * LEVEL - 1e-9)
    return sorted([0.0, *scores])[min(rank, len(scores))]


def _chance_of(misses: int, trials: int, rate: float) -> float:
    """The chance of at least so many misses."""
    if misses <= rate * trials:
        return 1.0
    from scipy.special import bdtrc  # slow to import, and most surveys never get here

    return float(bdtrc(misses - 1, trials, rate))
