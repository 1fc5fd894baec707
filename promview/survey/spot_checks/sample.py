"""The survey's cells and its draws so far as the estimator takes them, and the next draw.

Reading changes nothing, so it can run on another thread with a Survey of its own.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np
from msgspec import structs

from promview.arrays import Floats
from promview.confidence.sampling.cells import COLUMNS, CONFIRMED, DOTS, Cells, CellTable
from promview.confidence.sampling.draw import draw
from promview.confidence.sampling.fit import Fit, fit
from promview.confidence.sampling.history import Draw, History
from promview.confidence.sampling.second_looks import FORGETTING, Looks, run_length
from promview.photos.finding import natural_order
from promview.survey.review.decisions import SecondLook, SpotDraw, SpotPredictions
from promview.survey.spot_checks import sweep
from promview.survey.spot_checks.cells import PhotoCells, within
from promview.survey.spot_checks.checks import Check, aim, checks, found, second_looks, work
from promview.survey.spot_checks.sites import sites_and_visits
from promview.survey.statuses import CheckStatus
from promview.survey.store.log import Entry
from promview.survey.survey import Survey

_NUMBERS_PER_ENTRY = 2500  # so that an entry fits in a spreadsheet's cell

# A photo under another frame or other exclusions is another row, with a history of its own.
Key = tuple[str, str]  # a photo's id and its scope's key
Frozen = dict[Key, tuple[float, Floats]]  # emphasis, and sums [C, COLUMNS]


@dataclass(frozen=True)
class Drawn:
    """A draw on its way to the log."""

    photo: str
    draw: SpotDraw | SecondLook
    predictions: list[str]  # for SpotPredictions


class Sample:
    """Rows follow `keys`: counted photos by name, then photos under a former scope."""

    def __init__(self, survey: Survey) -> None:
        self.classes = [each.id for each in survey.classes]
        self.aim = aim(survey)
        self.checks = checks(survey)
        self.photos = {photo.id: photo for photo in survey.photos}
        self._photo_cells = {
            (photo, c.scope): PhotoCells.unpack(c) for photo, c in survey.summaries.cells()
        }
        self.keys = sorted(
            self._photo_cells, key=lambda key: natural_order(self.photos[key[0]].path)
        )
        self.counted = [self.photos[photo] for photo, _ in self.keys]
        self._draws = list(survey.log.live(SpotDraw))[: len(self.checks)]
        changes = self._changes(survey)
        self.keys += sorted(
            {key for frozen in changes for key in frozen} - self._photo_cells.keys()
        )
        self._rows = {key: row for row, key in enumerate(self.keys)}
        self.unswept, self._likely = sweep.is_due(survey), sweep.kept(survey)
        self.table = self._table(survey)
        self.history = History(len(self.table.sums), len(self.classes))
        for entry, frozen in zip(self._draws, changes, strict=True):
            self.history.add(self._as_draw(entry, frozen))
        self.found = np.full((len(self.checks), len(self.classes)), np.nan)
        for row, check in sorted(enumerate(self.checks), key=lambda pair: pair[1].photo):
            if (check.photo, check.scope) in self._photo_cells:
                self.found[row] = self._found(survey, check)
        self._passed = {key for e in survey.log.live(SecondLook) for key in e.decision.among}
        self.looks = self._looks(survey)

    @cached_property
    def fit(self) -> Fit:
        followed = {entry.decision.follows for entry in self._draws}
        fresh = np.array(
            [c.status == CheckStatus.OPEN and c.id not in followed for c in self.checks], bool
        )
        waiting = fresh & np.isnan(self.found).all(axis=1)
        return fit(self.table, self.history, self.found, waiting, self.looks)

    def draw(self, random: np.random.Generator | None = None) -> Drawn | None:
        """The next cell, for `record_draw`. None if every cell has been drawn or reviewed."""
        random = random or np.random.default_rng()
        if self.table.open.any() and (run := self._run()):
            again = run[random.integers(len(run))]
            return Drawn(again.photo, SecondLook(again.id, [check.id for check in run]), [])
        focus = self.classes.index(self.aim.class_id) if self.aim else None
        drawn = draw(self.table, self.history, random, focus)
        if drawn is None:
            return None
        photo, scope = key = self.keys[drawn.photo]
        logged = SpotDraw(
            follows=self.checks[-1].id if self.checks else None,
            scope=scope,
            cell=drawn.cell,
            box=tuple(self._photo_cells[key].boxes[drawn.cell].tolist()),
            probability=drawn.probability,
            place=drawn.place,
            open_cells=drawn.open_cells,
            classes=self.classes,
            prediction=drawn.prediction.tolist(),
            spread=drawn.spread.tolist(),
            unseen=drawn.unseen.tolist(),
            precision={},
            shown=True,
            likely=drawn.likely,
        )
        sums = drawn.sums.reshape(len(drawn.sums), len(self.classes) * COLUMNS)
        rows = zip(drawn.changed, np.column_stack([drawn.emphasis, sums]).tolist(), strict=True)
        return Drawn(photo, logged, [" ".join([*self.keys[row], *map(str, n)]) for row, n in rows])

    def _run(self) -> list[Check]:
        """The shown checks to pick a second look from, if one is due."""
        answered, looks = np.isfinite(self.found).all(axis=1), self.looks
        shown = compress(self.checks, answered & looks.shown)
        run = [check for check in shown if check.id not in self._passed][:-FORGETTING]
        if not run:
            return []
        before = np.array([each.prediction for each in self.history.draws])[answered]
        errors = self.found[answered] - before[..., CONFIRMED] - before[..., DOTS]
        corrected = np.abs(errors).sum() / max(self.found[answered].sum(), 1)
        done, differing = (looks.chance > 0).sum(), looks.overlooked.any(axis=1).sum()
        return run if len(run) >= run_length(done, differing, corrected) else []

    def _looks(self, survey: Survey) -> Looks:
        rows = {check.id: row for row, check in enumerate(self.checks)}
        chance, overlooked = np.zeros(len(rows)), np.zeros_like(self.found)
        for again in second_looks(survey):
            row = rows.get(again.first or "")
            if again.status != CheckStatus.DONE or row is None or np.isnan(self.found[row]).any():
                continue
            spots = work(survey, again).spots
            change = Counter(spot.answer for spot in spots)
            change.subtract(spot.model for spot in spots)
            overlooked[row] += [change[each] for each in self.classes]
            chance[row] = again.probability
        return Looks(np.array([check.shown for check in self.checks], bool), chance, overlooked)

    def _table(self, survey: Survey) -> CellTable:
        cells = self._cells() or [Cells.none(len(self.classes))]
        former = 0, len(cells) - len(self.counted)
        strangeness = np.array([photo.strangeness or 0.0 for photo in self.counted])
        site, visit = sites_and_visits(survey, self.counted)
        return CellTable(cells, *(np.pad(each, former) for each in (site, strangeness, visit)))

    def _found(self, survey: Survey, check: Check) -> list[float]:
        dots = found(survey, check)
        counts = Counter(dot.class_id for dot in dots or ())
        return [np.nan if dots is None else counts[each] for each in self.classes]

    def _cells(self) -> list[Cells]:
        drawn = defaultdict(list)
        for check in self.checks:
            drawn[check.photo, check.scope].append(check)
        none = Cells.none(len(self.classes))
        return [
            self._aligned_cells(self._photo_cells[key], drawn[key], self._likely.get(key[0]))
            if key in self._photo_cells
            else none
            for key in self.keys
        ]

    def _aligned_cells(
        self, own: PhotoCells, drawn: list[Check], likely: list[list[float]] | None
    ) -> Cells:
        cells = own.cells
        if likely is not None:
            cells = replace(cells, likely=sweep.in_cells(likely, own))
        if own.classes != self.classes:
            counts: dict[str, Any] = {
                name: self._aligned(getattr(cells, name).T, own.classes).T
                for name in ("confirmed", "dots", "mass", "doubt")
            }
            cells = replace(cells, **counts)
        if drawn:
            cells = replace(cells, drawn=np.any([within(own.boxes, c.box) for c in drawn], axis=0))
        return cells

    def _aligned(self, values: Any, classes: list[str], absent: float = 0.0) -> Floats:
        """Rows by `classes`, rearranged by today's classes."""
        given = np.asarray(values, float)
        if classes == self.classes:
            return given
        padded = np.concatenate([given, np.full((1, *given.shape[1:]), absent)])
        return padded[[classes.index(each) if each in classes else -1 for each in self.classes]]

    def _changes(self, survey: Survey) -> list[Frozen]:
        """What each draw's frozen predictions change from those of the draw before it in the log.

        The log has them against the draw that each one followed, which in merged copies of a
        survey need not be the one before it.
        """
        draws = {entry.id: entry.decision for entry in self._draws}
        logged: dict[str, Frozen] = {check: {} for check in draws}
        for entry in list(survey.log.live(SpotPredictions)):
            if (check := entry.decision.check) in draws:
                lines = [line.split() for line in entry.decision.photos]
                numbers = np.array([line[2:] for line in lines], float)
                by_class = numbers[:, 1:].reshape(len(lines), -1, COLUMNS).swapaxes(0, 1)
                sums = self._aligned(by_class, draws[check].classes).swapaxes(0, 1)
                for line, emphasis, own in zip(lines, numbers[:, 0], sums, strict=True):
                    logged[check][line[0], line[1]] = emphasis, own

        def whole(check: str | None) -> Frozen:
            frozen: Frozen = {}
            while check:
                for key in logged[check].keys() - frozen.keys():
                    frozen[key] = logged[check][key]
                check = draws[check].follows
            return frozen

        changes, previous = [], None
        absent = 0.0, np.zeros((len(self.classes), COLUMNS))
        for check, drawn in draws.items():
            if drawn.follows == previous:
                changes.append(logged[check])
            else:
                before, now = whole(previous), whole(check)
                differing = {key: row for key, row in now.items() if before.get(key) is not row}
                changes.append(dict.fromkeys(before.keys() - now.keys(), absent) | differing)
            previous = check
        return changes

    def _as_draw(self, entry: Entry[SpotDraw], frozen: Frozen) -> Draw:
        drawn, classes = entry.decision, entry.decision.classes
        sums = [sums for _, sums in frozen.values()]
        return Draw(
            photo=self._rows[str(entry.photo), drawn.scope],
            cell=drawn.cell,
            probability=drawn.probability,
            place=drawn.place,
            open_cells=drawn.open_cells,
            prediction=self._aligned(drawn.prediction, classes),
            spread=self._aligned(drawn.spread, classes, np.inf),
            unseen=self._aligned(drawn.unseen, classes),
            likely=drawn.likely,
            changed=np.array([self._rows[key] for key in frozen], int),
            sums=np.array(sums).reshape(-1, len(self.classes), COLUMNS),
            emphasis=np.array([emphasis for emphasis, _ in frozen.values()]),
        )


def record_draw(survey: Survey, drawn: Drawn, precision: dict[str, float]) -> None:
    """Log a draw, unless another was logged since it was made.

    `precision` is what the checks before it had reached, by class id.
    """
    if isinstance(drawn.draw, SecondLook):
        if all(
            set(e.decision.among).isdisjoint(drawn.draw.among) for e in survey.log.live(SecondLook)
        ):
            survey.record(drawn.draw, drawn.photo)
        return
    earlier = checks(survey)
    if drawn.draw.follows != (earlier[-1].id if earlier else None):
        return
    step = max(_NUMBERS_PER_ENTRY // (COLUMNS * len(drawn.draw.classes) + 5), 1)
    with survey.step():
        check = survey.record(structs.replace(drawn.draw, precision=precision), drawn.photo).id
        for start in range(0, len(drawn.predictions), step):
            photos = drawn.predictions[start : start + step]
            survey.record(SpotPredictions(check, photos))
