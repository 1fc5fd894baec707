"""One simulated survey, and the things that a surveyor may do in it.

Each behaviour yields named looks, [3, G, C]: the estimate and its two ends, less the truth.
"""

from copy import deepcopy
from dataclasses import replace

import numpy as np

from promview.confidence.sampling.cells import CONFIRMED, DOTS, Cells, CellTable
from promview.confidence.sampling.draw import draw
from promview.confidence.sampling.estimate import estimate
from promview.confidence.sampling.fit import add_up, fit
from promview.confidence.sampling.history import History
from promview.confidence.sampling.second_looks import FORGETTING, Looks, run_length
from promview.confidence.sampling.stopping import checks_remaining

SIZES = (20, 50, 100)
OVERLOOKED = 0.2


def careful(error, random):
    return error


def overlooks_errors(error, random):
    whole = np.ceil(np.abs(error))
    return error * random.binomial(whole.astype(int), 1 - OVERLOOKED) / whole.clip(1)


def overlooks_cells(error, random):
    return error * (random.random() >= OVERLOOKED)


def overlooks_misses(error, random):
    return np.where(error > 0, overlooks_errors(error, random), error)


class Simulated:
    """A survey of a population whose truth is known. `eye` says which errors a check mends."""

    def __init__(self, population, seed, present=None, focus=None, eye=careful):
        self.population, self.focus, self.eye = population, focus, eye
        self.random = np.random.default_rng(seed)
        self.photos = list(population.photos)
        self.present = present or len(self.photos)
        self.table = deepcopy(population.table) if present is None else self._table()
        self.history = History(len(self.photos), len(population.classes))
        self.found, self.chance, self.overlooked = [], [], []
        self.wrong = []  # whether each check found any error
        self._corrected = self._objects = 0
        self._run = []  # the answered checks that no second look has been picked from

    def _table(self):
        absent = [Cells.none(len(self.population.classes))] * (len(self.photos) - self.present)
        known = self.population.site, self.population.strangeness
        return CellTable(self.photos[: self.present] + absent, *known)

    def add_the_rest(self):
        self.present = len(self.photos)
        self.table = self._table()

    def check(self, skip=(0.0, 0.0)):
        """`skip` is the chance of skipping a cell that is right, and one that is wrong."""
        drawn = draw(self.table, self.history, self.random, self.focus)
        if drawn is None:
            return None
        self.history.add(drawn)
        cells, truth = self.photos[drawn.photo], self.population.truth[drawn.photo][drawn.cell]
        shown = cells.confirmed[drawn.cell] + cells.dots[drawn.cell]
        self.wrong.append(bool((shown != truth).any()))
        self.chance.append(0.0)
        self.overlooked.append(0 * truth)
        if self.random.random() < skip[self.wrong[-1]]:
            self.found.append(truth * np.nan)
            self._edit(drawn.photo, drawn.cell, drawn=True)
        else:
            self._run.append(len(self.found))
            self.found.append(shown + self.eye(truth - shown, self.random))
            self.settle(drawn.photo, drawn.cell, self.found[-1])
            self._corrected += np.abs(self.found[-1] - shown).sum()
            self._objects += self.found[-1].sum()
            self._look_again()
        return drawn

    def _look_again(self):
        done = [self.overlooked[turn].any() for turn in np.flatnonzero(self.chance)]
        corrected = self._corrected / max(self._objects, 1)
        if len(run := self._run[:-FORGETTING]) >= run_length(len(done), sum(done), corrected):
            turn, self._run = self.random.choice(run), self._run[-FORGETTING:]
            drawn = self.history.draws[turn]
            truth = self.population.truth[drawn.photo][drawn.cell]
            self.chance[turn] = 1 / len(run)
            self.overlooked[turn], self.found[turn] = (truth - self.found[turn]).round(6), truth
            self.settle(drawn.photo, drawn.cell)

    def settle(self, photo, cell, counts=None):
        counts = self.population.truth[photo][cell] if counts is None else counts
        self._edit(photo, cell, confirmed=counts, dots=0, mass=0, doubt=0, unknown=False)

    def review_dots(self, photo, cell):
        """Review that puts a cell's dots right but, like the queue, cannot see what was missed."""
        cells, truth = self.photos[photo], self.population.truth[photo][cell]
        if cells.unknown[cell]:
            confirmed = np.minimum(cells.dots[cell], truth)
            self._edit(photo, cell, confirmed=confirmed, dots=0, mass=0, doubt=0)

    def _edit(self, photo, cell, **values):
        arrays = {name: getattr(self.photos[photo], name).copy() for name in values}
        for name, value in values.items():
            arrays[name][cell] = value
        self.photos[photo] = replace(self.photos[photo], **arrays)
        self.table.revise(photo, self.photos[photo])

    def fit(self):
        shown = np.ones(len(self.found), bool)
        looks = Looks(shown, np.array(self.chance), np.array(self.overlooked))
        return fit(self.table, self.history, np.array(self.found), looks=looks)

    def look(self, group=None):
        result = estimate(self.table, self.fit(), group)
        truth = self.population.totals(np.zeros(len(self.photos), int) if group is None else group)
        return np.array([result.total, result.low, result.high]) - truth

    def errors_of_dots(self, group):
        dots = self.table.sums[..., CONFIRMED] + self.table.sums[..., DOTS]
        return add_up(dots, group, group.max() + 1) - self.population.totals(group)

    def work(self):
        """Clicks and keys: Enter and the mending for each check, and dotting for second looks."""
        tiles = np.array([self.table.start[each.photo] + each.cell for each in self.history.draws])
        mending, again = self.population.mending[tiles], tiles[np.array(self.chance) > 0]
        work, chosen = mending[:, 0].sum(), 0
        for added in [*mending[:, 1:], *self.population.tiles[0, again]]:
            others = [kind for kind in np.flatnonzero(added) if kind != chosen]  # a key each
            work, chosen = work + added.sum() + len(others) + 1, [chosen, *others][-1]
        return work

    def until_reached(self):
        """Stop as soon as the app says so. Returns how many checks it foretold after twenty."""
        remaining, forecast = 20, None
        while remaining != 0:
            # Far from the target, not every check needs a fresh estimate.
            for _ in range(20 if forecast is None else max(1, (remaining or 1) // 6)):
                self.check()
            checks, at = self.fit(), (0, self.focus)
            whole = estimate(self.table, checks)
            remaining = checks_remaining(self.table, checks, whole, at, self.population.precision)
            forecast = forecast or 20 + (remaining or 0)
        return forecast


def aimed(population, seed, eye=careful):
    return Simulated(population, seed, focus=population.classes.index(population.aim), eye=eye)


def plain(population, seed):
    survey = Simulated(population, seed)
    order = np.arange(len(survey.photos))
    for done in range(1, SIZES[-1] + 1):
        survey.check()
        if done in SIZES:
            yield f"{done} checks", survey.look()
        if done == 50:
            for name, groups in ("five groups", 5), ("twenty groups", 20), ("each photo", None):
                group = order * groups // len(order) if groups else order
                yield name, np.vstack([survey.look(group), survey.errors_of_dots(group)[None]])


def reviewing(population, seed):
    """The most doubtful cells are reviewed between checks, and the ground beside any error."""
    survey = Simulated(population, seed)
    table, queue = survey.table, iter(population.queue)
    for _ in range(40):
        drawn = survey.check()
        beside = table.start[drawn.photo] + drawn.cell + 1
        if survey.wrong[-1] and beside < len(table.photo):
            survey.settle(*population.locate(beside))
        for _ in range(1 + len(table.photo) // 500):
            survey.review_dots(*population.locate(next(queue)))
    yield "targeted review", survey.look()


def skipping(population, seed):
    survey = Simulated(population, seed)
    for _ in range(40):
        survey.check(skip=(0.05, 0.2))
    yield "skipped cells", survey.look()


def stopping(population, seed):
    survey = aimed(population, seed)
    forecast = survey.until_reached()
    yield "stopping", survey.look()
    work = np.nan if population.mending is None else survey.work()
    yield "effort", np.array([len(survey.found), forecast, np.count_nonzero(survey.chance), work])


def overlooking(population, seed):
    survey = aimed(population, seed, overlooks_errors)
    survey.until_reached()
    yield "overlooks errors, stopping", survey.look()[..., [survey.focus]]
    for eye in overlooks_errors, overlooks_cells, overlooks_misses:
        survey, name = Simulated(population, seed, eye=eye), eye.__name__.replace("_", " ")
        for _ in range(50):
            survey.check()
        yield f"{name}, at 50", survey.look()


def adding(population, seed):
    survey = Simulated(population, seed, present=len(population.photos) * 6 // 10)
    for done in range(1, 46):
        survey.check()
        if done == 25:
            survey.add_the_rest()
        if done in (28, 45):
            yield f"photos added, {done - 25} checks on", survey.look()


def rare(population, seed):
    survey = Simulated(population.with_rare_class, seed)
    for _ in range(30):
        survey.check()
    yield "rare class", survey.look()[..., -1:]


def nearly_right(population, seed):
    survey = Simulated(population.nearly_right, seed)
    for _ in range(20):
        survey.check()
    yield "nearly right", (look := survey.look())
    if not any(survey.wrong):
        yield "no error found", look


BEHAVIOURS = [plain, stopping, reviewing, skipping, adding, rare, nearly_right, overlooking]
