"""How many flowers of eight unknown kinds a scripted reviewer names rightly, in how few actions.

    python benchmarks/groups.py ../shared/data [--part tune] [--surveys 2]

An action is a typed name, a split, going to a group, or a key that takes out, relabels or removes
strays. A second, stricter count has an action for each stray. The reviewer sees only the page in
hand, and makes no slips. The two parts share no photo.
"""

import argparse
import tempfile
from collections import Counter
from contextlib import suppress
from pathlib import Path

import composed_kinds
import cv2
import numpy as np

from promview.survey.counting.jobs import count_survey
from promview.survey.files.opening import open_survey
from promview.survey.groups.groups import STRAYS
from promview.survey.groups.sorting import Sorting
from promview.survey.learning.catching_up import CatchingUp
from promview.survey.review import decide, grid
from promview.survey.review.dots import positions

ACTIONS, TARGET = 60, 0.9
MIXED = 0.75  # a page whose commonest kind has a smaller share is split, once


class Reviewer:
    def __init__(self, survey, truth, counts_crops):
        self.survey, self.actions, self.counts_crops = survey, Counter(), counts_crops
        self.was_split, self.passed = set(), set()
        self.truth = {photo.id: truth[photo.path] for photo in survey.photos}
        self.learning = CatchingUp(survey)
        read = lambda work, done: done(work(survey))  # noqa: E731
        self.sorting = Sorting(survey, composed_kinds.CLASS, read, self.learning.wanted)
        survey.watch(self.sorting.note)
        self.wait()
        self.wait()
        self.groups = self.sorting.groups

    def wait(self):
        self.learning.catch_up(dots_only=True)
        self.sorting.poll()

    def kind_of(self, crop):
        own = self.truth[crop.photo]
        return int(own[np.linalg.norm(own[:, :2] - crop.dot[1:3], axis=1).argmin(), 2])

    def rightly_named(self):
        """Of the flowers that were planted."""
        right = total = 0
        for photo, own in self.truth.items():
            dots, flowers = self.survey.state(photo).dots.all(), own[own[:, 2] >= 0]
            apart = np.linalg.norm(flowers[:, None, :2] - positions(dots), axis=2)
            for kind, row in zip(flowers[:, 2], apart, strict=True):
                right += row.min() < 12 and dots[row.argmin()].class_id == f"kind {kind:.0f}"
            total += len(flowers)
        return right / total

    def spend(self, name, crops=1):
        self.actions[name] += crops if self.counts_crops else 1
        if self.actions.total() > ACTIONS:
            self.actions[name] -= crops if self.counts_crops else 1
            raise StopIteration

    def deal_with_page(self):
        groups, survey = self.groups, self.survey
        kinds = np.array([self.kind_of(crop) for crop in groups.crops])
        (kind, most), *others = Counter(kinds.tolist()).most_common()
        is_mixed = most < MIXED * len(kinds) and len(groups.in_hand.members) > len(kinds)
        if is_mixed and groups.key not in self.was_split:
            self.spend("splits")
            groups.split()
            self.was_split |= {groups.key, max(group.key for group in groups.all)}
            return
        names, nameless = {each.id for each in survey.classes}, []
        for other, count in [*others, *[(kind, most)] * (kind < 0)]:
            places = np.flatnonzero(kinds == other).tolist()
            if other < 0 or f"kind {other}" in names:
                self.spend("strays", count if other != kind else 1)
                crops = [groups.crops[place] for place in places]
                grid.judge(survey, crops, f"kind {other}" if other >= 0 else None)
                groups.catch_up(crops)
            else:
                nameless += places
        if nameless and groups.key != STRAYS:
            self.spend("strays", len(nameless))
            groups.take_out(nameless)
        if kind >= 0:
            self.spend("names")
            groups.name(f"kind {kind}", np.flatnonzero(kinds == kind).tolist())
        else:
            self.spend("moves")
            self.passed.add(groups.key)
            groups.go_on()

    def review(self):
        """Yields the actions so far and the share rightly named, after each page."""
        groups = self.groups
        with suppress(StopIteration):
            while waiting := [
                group
                for group in groups.all
                if (len(group.behind) or not (group.name or group.key == STRAYS))
                and group.key not in self.passed
            ]:
                if groups.in_hand not in waiting:
                    self.spend("moves")
                    groups.show(waiting[0].key)
                self.deal_with_page()
                self.wait()
                yield self.actions.total(), self.rightly_named()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--part", choices=("tune", "test"), default="test")
    parser.add_argument("--surveys", type=int, default=2, help="of each sort")
    options = parser.parse_args()
    cv2.setNumThreads(1)
    headings = "kinds", "an action is", "groups", "actions to 90%", "named", "actions"
    print("|", " | ".join(headings), "|\n" + "| --- " * len(headings) + "|")
    for seed in range(options.surveys):
        for sort in composed_kinds.wild, composed_kinds.recoloured:
            random = np.random.default_rng([options.part == "test", seed])
            where = random, options.data, options.part
            with tempfile.TemporaryDirectory() as scratch:
                choice, truth = composed_kinds.write_survey(*where, sort(*where), Path(scratch))
                with open_survey(Path(scratch) / "photos") as survey:
                    count_survey(survey, choice)
                    for counts_crops in False, True:
                        print("|", sort.__name__, "|", row(survey, truth, counts_crops), flush=True)
                        while decide.undo(survey):
                            pass


def row(survey, truth, counts_crops):
    reviewer = Reviewer(survey, truth, counts_crops)
    groups, steps = len(reviewer.groups.all), list(reviewer.review())
    reached = next((actions for actions, share in steps if share >= TARGET), "over 60")
    used = ", ".join(f"{count} {name}" for name, count in reviewer.actions.items())
    unit = "each stray" if counts_crops else "each command"
    return f"{unit} | {groups} | {reached} | {steps[-1][1]:.1%} | {used} |"


if __name__ == "__main__":
    main()
