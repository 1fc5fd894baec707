"""A class's groups as a person works through them: naming, taking out, splitting and joining.

A name is given only to the crops that were shown. The others follow by learning, as model's dots.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from promview.arrays import Ints
from promview.confidence.learning.clusters import halves, like
from promview.documents import folded, one_line
from promview.errors import PromviewError
from promview.survey.groups import species
from promview.survey.groups.members import Members, Standing, standing_in
from promview.survey.review import decide, grid
from promview.survey.review.decisions import JoinGroups, SplitGroup
from promview.survey.review.grid import PAGE_LENGTH, Crop
from promview.survey.survey import Survey

STRAYS = -1  # the key of the group of those that were taken out, or could not be sorted


@dataclass(frozen=True, eq=False)
class Group:
    key: int
    members: Ints  # the most typical first
    name: str | None  # the id of the class that a person gave it
    guess: str | None  # that of the class that learning gave most of it
    behind: Ints  # members of a named group that still have the class that was sorted


@dataclass(frozen=True, eq=False)
class _Place:
    """What an undo or a redo comes back to."""

    keys: Ints
    key: int
    shown: list[int]


class Groups:
    def __init__(self, survey: Survey, class_id: str, members: Members) -> None:
        self._survey, self.class_id = survey, class_id
        self._crops, self._looks, self._keys = list(members.crops), members.looks, members.group
        self._gone = np.zeros(len(self._crops), bool)
        self._history: dict[str, tuple[_Place, _Place]] = {}  # before and after, by step
        self.all: list[Group] = []
        self.key = STRAYS  # of the group in hand
        self._shown: list[int] = []
        self._arrange()
        self.go_on()

    @property
    def photos(self) -> set[str]:
        return {crop.photo for crop in self._crops}

    @property
    def in_hand(self) -> Group | None:
        return next((group for group in self.all if group.key == self.key), None)

    @property
    def crops(self) -> list[Crop]:
        """The page of the group in hand."""
        return [self._crops[member] for member in self._shown]

    def is_taken_out(self, place: int) -> bool:
        return bool(self._keys[self._shown[place]] != self.key)

    def typical(self, group: Group) -> Crop:
        return self._crops[int(group.members[0])]

    def follow(self, standing: Standing) -> None:
        """Take in what the dots of some photos are now."""
        for member, crop in enumerate(self._crops):
            if crop.photo in standing:
                dot = standing[crop.photo].get(crop.dot.id)
                self._gone[member] = dot is None
                if dot and dot != crop.dot:
                    self._crops[member] = replace(crop, dot=dot)
        self._arrange()

    def show(self, key: int) -> None:
        """From its most typical to its least, so that strays come last."""
        self.key, self._shown = key, []
        if group := self.in_hand:
            unseen = [m for m in group.members if not self._crops[m].dot.checked]
            choices = group.behind, group.members if key == STRAYS else unseen, group.members
            among = next(each for each in choices if len(each))
            places = np.linspace(0, len(among) - 1, min(len(among), PAGE_LENGTH)).round()
            self._shown = [int(among[int(place)]) for place in places]

    def name(self, typed: str, seen: Sequence[int]) -> int:
        """Name these crops of the page, and go to the next group. Returns how many were named."""
        survey, group, before = self._survey, self.in_hand, self._place()
        shown = (self._shown[place] for place in seen)
        kept = [m for m in shown if self._keys[m] == self.key and not self._gone[m]]
        # One that was given a class of its own keeps that. The rest of a renamed group goes along.
        former = (self.class_id, group.name if group else None)
        dots = {m: self._crops[m].dot for m in (*kept, *(group.members.tolist() if group else ()))}
        named = [m for m in kept if not dots[m].checked or dots[m].class_id in former]
        if group and group.name and not len(group.behind):
            named += [m for m, dot in dots.items() if dot.checked and dot.class_id == group.name]
        crops = [self._crops[m] for m in dict.fromkeys(named)]
        crops = [crop for crop in crops if not grid.is_unsure(survey, crop)]
        if not crops:
            raise PromviewError("No crop is left on this page to name.")
        with survey.step() as step:
            grid.judge(survey, sorted(crops, key=lambda crop: crop.photo), self._class(typed))
        self.catch_up(crops)
        self.go_on()
        self._history[step] = before, self._place()
        return len(crops)

    def take_out(self, places: Sequence[int]) -> None:
        """These crops go among the strays, and keep the class that they were sorted under."""
        members, before = [self._shown[place] for place in places], self._place()
        if self.key == STRAYS:
            raise PromviewError("These are strays already. Give each its class, or split them.")
        crops = [self._crops[member] for member in members if not self._gone[member]]
        with self._survey.step() as step:
            grid.judge(self._survey, crops, self.class_id)
        self._keys = np.where(np.isin(np.arange(len(self._keys)), members), STRAYS, self._keys)
        self.catch_up(crops)
        self._history[step] = before, self._place()

    def split(self, places: Sequence[int] = ()) -> None:
        """In two by looks or, given crops of the page, into those like them and the rest."""
        group, before = self.in_hand, self._place()
        if group is None or len(group.members) < 2:
            raise PromviewError("A group of one cannot be split.")
        members = group.members
        picked = np.isin(members, [self._shown[place] for place in places])
        looks = self._looks[members]
        parted = like(looks, picked) if picked.any() else halves(looks)
        if parted.all() or not parted.any():
            raise PromviewError("These look too much alike to be split.")
        self._keys = self._keys.copy()
        new = self._keys.max() + 1
        self._keys[members[parted]] = new
        if self.key == STRAYS:
            self._keys[members[~parted]] = self.key = int(new) + 1
        self._regrouped(SplitGroup(self.class_id), before)

    def join(self, keys: Sequence[int] = ()) -> None:
        """The group in hand takes in these groups or, without any, the one most like it."""
        group, before = self.in_hand, self._place()
        others = [each for each in self.all if each.key not in (self.key, STRAYS)]
        if group is None or self.key == STRAYS or not others:
            raise PromviewError("There is no other group to join this one to.")
        middles = np.array([self._looks[each.members].mean(axis=0) for each in others])
        apart = np.linalg.norm(middles - self._looks[group.members].mean(axis=0), axis=1)
        keys = [key for key in keys if key != self.key] or [others[apart.argmin()].key]
        self._keys = np.where(np.isin(self._keys, keys), self.key, self._keys)
        self._regrouped(JoinGroups(self.class_id), before)

    def go_through_history(self, step: str, undone: bool) -> bool:
        """Follow an undo or a redo. Returns whether the step was taken here."""
        if step in self._history:
            place = self._history[step][not undone]
            self._keys, self.key, self._shown = place.keys, place.key, place.shown
            self.catch_up([self._crops[member] for member in self._history[step][0].shown])
        return step in self._history

    def catch_up(self, crops: Sequence[Crop]) -> None:
        """At once with the photos of these crops."""
        self.follow(standing_in(self._survey, sorted({crop.photo for crop in crops})))

    def _class(self, typed: str) -> str:
        survey = self._survey
        name, scientific_name = species.look_up(survey, one_line(typed))
        for spelling in map(folded, filter(None, (typed, name, scientific_name))):
            for each in survey.classes:
                if spelling in (folded(each.name), folded(each.scientific_name)):
                    return each.id
        class_id = decide.define_class(survey, name, scientific_name=scientific_name)
        survey.class_table.release(class_id)  # so that an undo leaves no empty class behind
        return class_id

    def _place(self) -> _Place:
        return _Place(self._keys, self.key, self._shown)

    def _regrouped(self, decision: SplitGroup | JoinGroups, before: _Place) -> None:
        step = self._survey.record(decision).step
        self._arrange()
        self.show(self.key)
        self._history[step] = before, self._place()

    def go_on(self) -> None:
        """To the largest group without a name, or else the one with most that are behind."""
        others = [each for each in self.all if each.key != self.key] or self.all
        unnamed = [each for each in self.all if each.name is None]
        unnamed.sort(key=lambda each: each.key == self.key)
        behind = sorted(others, key=lambda each: -len(each.behind))
        self.show(next((each.key for each in (*unnamed, *behind)), STRAYS))

    def _arrange(self) -> None:
        groups = [self._group(int(key)) for key in np.unique(self._keys[~self._gone])]
        self.all = sorted(groups, key=lambda each: (each.key == STRAYS, -len(each.members)))

    def _group(self, key: int) -> Group:
        members = np.flatnonzero((self._keys == key) & ~self._gone)
        looks = self._looks[members]
        members = members[np.linalg.norm(looks - looks.mean(axis=0), axis=1).argsort(kind="stable")]
        dots = [self._crops[member].dot for member in members]
        name = guess = None
        given = Counter(dot.class_id for dot in dots if dot.checked)
        if key != STRAYS and 2 * given.total() > min(len(members), PAGE_LENGTH):
            [(name, _)] = given.most_common(1)
        [(commonest, count)] = Counter(dot.class_id for dot in dots).most_common(1)
        if commonest != self.class_id and 2 * count > len(dots):
            guess = commonest
        has_lags = key == STRAYS or name not in (None, self.class_id)
        lags = np.array([dot.class_id == self.class_id for dot in dots]) & has_lags
        return Group(key, members, name, guess, members[lags])
