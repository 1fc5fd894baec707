"""The populations that spot_checks.py surveys: cells with predicted and true counts."""

import csv
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from promview.confidence.sampling.cells import Cells, CellTable
from promview.confidence.sampling.fit import add_up
from promview.exchange.labels.reading import read_labels
from promview.geometry import Area, in_box, match
from promview.models.counters.counter import Choice
from promview.photos.finding import natural_order
from promview.survey.counting.jobs import count_survey
from promview.survey.files.opening import create_survey, reading
from promview.survey.review import decide
from promview.survey.review.dots import positions
from promview.survey.spot_checks import sweep
from promview.survey.spot_checks.cells import cut
from promview.survey.spot_checks.sites import sites_and_visits

SEAL_FRAME = Area.rectangle(70, 70, 360, 360)
WHOLE = 1e9  # a cell's side, such that each photo is one cell
MODELS = {"seals": ("seals", SEAL_FRAME), "thermal": ("drone-thermal", None)}


@dataclass(frozen=True, eq=False)
class Population:
    name: str
    classes: list[str]
    tiles: np.ndarray  # [4, N, C]: true counts, dots, mass and doubt, in survey order
    starts: np.ndarray  # [P] each photo's first tile
    floor: float  # the least that DISCount takes a tile's predicted count to be
    aim: str
    precision: float
    site: np.ndarray | None = None  # [P]
    strangeness: np.ndarray | None = None  # [P]
    likely: np.ndarray | None = None  # [N], where the backbone has swept
    mending: np.ndarray | None = None  # [N, 1 + C] a tile's false and wrong dots' cost, its misses
    grounds: list[sweep.Ground] | None = None

    @cached_property
    def _split(self):
        return np.split(self.tiles, self.starts[1:], axis=1)

    @cached_property
    def truth(self):
        return [photo[0] for photo in self._split]

    @cached_property
    def photos(self):
        swept = self.likely is not None
        likely = np.split(self.likely, self.starts[1:]) if swept else [None] * len(self.starts)
        return [
            Cells(0 * dots, dots, mass, doubt, every, ~every, own)
            for (_, dots, mass, doubt), own in zip(self._split, likely, strict=True)
            for every in [np.ones(len(dots), bool)]
        ]

    @cached_property
    def table(self):
        return CellTable(self.photos, self.site, self.strangeness)

    @cached_property
    def queue(self):
        """Tiles by doubt, and then by dots."""
        return np.lexsort(-self.tiles[[1, 3]].sum(axis=2))

    def locate(self, tile):
        photo = self.table.photo[tile]
        return photo, tile - self.starts[photo]

    def totals(self, group, layer=0):
        return add_up(self.tiles[layer], group[self.table.photo], group.max() + 1)

    @cached_property
    def with_rare_class(self):
        """A further class of about 15: a third are missed, and there are as many false dots."""
        random = np.random.default_rng(0)
        company = self.tiles[0].sum(axis=1) + 1
        seen, missed, false = random.poisson(np.outer([10, 5, 5], company / company.sum()))
        extra = np.array([seen + missed, seen + false, seen + false, 0 * seen])[..., None]
        tiles = np.concatenate([self.tiles, extra], axis=2)
        return replace(self, classes=[*self.classes, "rare"], tiles=tiles)

    @cached_property
    def nearly_right(self):
        """A model that is exact but for one missed object in one tile of twenty."""
        truth = self.tiles[0]
        missed = np.random.default_rng(0).random((len(truth), 1)) < 0.05
        return replace(self, tiles=np.array([truth + missed, truth, truth, 0 * truth]), likely=None)

    @cached_property
    def _views(self):
        return list(map(sweep.view, self.grounds))

    def blind_on(self, photos, swept):
        """The model leaves no trace in these photos [P]. The backbone then sweeps, or does not."""
        tiles, likely = self.tiles.copy(), None
        tiles[1:, photos[self.table.photo]] = 0
        if swept:
            grounds = [
                replace(ground, dots=ground.dots[:0]) if is_blind else ground
                for ground, is_blind in zip(self.grounds, photos, strict=True)
            ]
            likely = _likely(grounds, sweep.judge(grounds, self._views))
        return replace(self, tiles=tiles, likely=likely)

    def blind_spots(self):
        """By the kind of blindness, each set of photos [P] that the model may be blind on."""
        order = np.arange(len(self.photos))
        counts = self.totals(order)[:, self.classes.index(self.aim)]
        return {
            "one aerial frame": [self.site == site for site in np.unique(self.site)],
            "one site in ten": [order * 10 // len(order) == tenth for tenth in range(10)],
            "the five densest tiles": [np.isin(order, np.argsort(-counts, kind="stable")[:5])],
        }


def birds(name, data):
    with (data / "bird-tiles" / f"{name}.csv").open(newline="") as file:
        rows = sorted(csv.DictReader(file), key=lambda row: int(row["tile"][5:-4]))
    for model in ("weak_model", "good_model"):
        truth, dots = np.array([[[float(row[key])] for row in rows] for key in ("true", model)])
        tiles = np.array([truth, dots, dots, 0 * dots])
        starts = np.arange(0, len(rows), 25)
        yield Population(f"{name}, {model}", ["bird"], tiles, starts, 1.0, "bird", 0.1)


def counted(folder: Path, work: Path) -> Path:
    """A survey of a labelled folder, counted and swept. One that is in `work` already is used."""
    file = work / f"{folder.parent.name}-{folder.name}.promview"
    if not file.exists():
        model, frame = MODELS[folder.parent.name]
        with create_survey(folder, file, backups=False) as survey:
            decide.set_frame(survey, None, frame)
            count_survey(survey, Choice(model))
            sweep.catch_up(survey)
    return file


def of_survey(file, name, aim, precision, side=None):
    """Cut as the app does it, or with `side` into other cells."""
    with reading(file) as survey:
        labels = {photo.name: photo for photo in read_labels(survey.folder)}
        photos = sorted(survey.photos, key=lambda photo: natural_order(photo.path))
        states = [survey.state(photo.id) for photo in photos]
        swept = {ground.photo: ground for ground in sweep.grounds(survey)}
        likely, site = sweep.kept(survey), sites_and_visits(survey, photos)[0]
    cuts = [cut(state, side) for state in states]
    grounds = [replace(swept[p.id], cells=own) for p, own in zip(photos, cuts, strict=True)]
    tiles, mending = [], []
    for photo, state, own in zip(photos, states, cuts, strict=True):
        xy, kinds = labels[photo.path].xy, np.array(labels[photo.path].classes, str)
        truth = [(kinds[in_box(xy, box), None] == own.classes).sum(axis=0) for box in own.boxes]
        tiles.append([truth, own.cells.dots, own.cells.mass, own.cells.doubt])
        known = np.isin(kinds, own.classes)
        mending += [_mending(state, box, xy[known], kinds[known], own.classes) for box in own.boxes]
    return Population(
        name,
        own.classes,
        np.concatenate(tiles, axis=1),
        np.cumsum([0, *(len(own.boxes) for own in cuts[:-1])]),
        0.1,
        aim,
        precision,
        site,
        np.array([photo.strangeness or 0 for photo in photos]),
        _likely(grounds, likely),
        np.array(mending),
        grounds,
    )


def _likely(grounds, likely):
    return np.concatenate([sweep.in_cells(likely.get(g.photo, []), g.cells) for g in grounds])


def _mending(state, box, xy, kinds, classes):
    """A click removes a dot, and a click and a key relabel one."""
    dots = [dot for dot in state.dots.all() if in_box(positions([dot]), box)[0]]
    xy, kinds = xy[in_box(xy, box)], kinds[in_box(xy, box)]
    own, true = match(positions(dots), xy, 1.4 * state.dots.reach)
    wrong = sum(dots[dot].class_id != kinds[label] for dot, label in zip(own, true, strict=True))
    return [len(dots) - len(own) + 2 * wrong, *(np.delete(kinds, true)[:, None] == classes).sum(0)]


def populations(case, data, part, work):
    if case == "seals":
        yield of_survey(counted(data / case / part, work), case, "pup", 0.05)
    elif case == "thermal":  # with whole photos as the tiles, and with the app's smaller cells
        file = counted(data / case / part, work)
        yield of_survey(file, case, "person", 0.15, WHOLE)
        yield of_survey(file, "thermal cells", "person", 0.15)
    else:
        yield from birds(case, data)
