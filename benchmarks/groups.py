"""How many flowers of eight unknown kinds a scripted reviewer names rightly, in how few actions.

    python benchmarks/groups.py ../shared/data [--part tune] [--surveys 2]

An action is a typed name, one stray taken out, a split, a page removed, or going to a group. The
reviewer sees only the page in hand, and makes no slips. The two parts share no photo.
"""

import argparse
import tempfile
from collections import Counter
from pathlib import Path

import composed_kinds
import cv2
import numpy as np

from promview.survey.counting.jobs import count_survey
from promview.survey.files.opening import open_survey
from promview.survey.groups.groups import STRAYS
from promview.survey.groups.sorting import Sorting
from promview.survey.learning.catching_up import CatchingUp
from promview.survey.review import grid
from promview.survey.review.dots import positions

ACTIONS, TARGET = 60, 0.9
MIXED = 4  # strays on a page, beyond which the reviewer splits the group


class Reviewer:
    def __init__(self, survey, truth):
        self.survey, self.actions = survey, Counter()
        self.truth = {photo.id: truth[photo.path] for photo in survey.photos}
        self.learning = CatchingUp(survey)
        read = lambda work, done: done(work(survey))  # noqa: E731
        self.sorting = Sorting(survey, composed_kinds.CLASS, read, self.learning.wanted)
        survey.watch(self.sorting.note)
        self.sorting.poll()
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

    def deal_with_page(self):
        """Returns whether that taught the learner anything."""
        groups = self.groups
        kinds = [self.kind_of(crop) for crop in groups.crops]
        kind = Counter(kinds).most_common(1)[0][0]
        strays = [place for place, each in enumerate(kinds) if each != kind]
        if len(strays) > MIXED or (strays and groups.key == STRAYS):
            groups.split()
            self.actions["splits"] += 1
            return False
        if self.actions.total() + len(strays) >= ACTIONS:
            self.actions["unused"] = ACTIONS - self.actions.total()
            return False
        if strays:
            groups.take_out(strays)
            self.actions["strays"] += len(strays)
        kept = [place for place in range(len(kinds)) if place not in strays]
        if kind < 0:
            grid.judge(self.survey, crops := [groups.crops[place] for place in kept], None)
            groups.catch_up(crops)
            self.actions["removals"] += 1
        else:
            groups.name(f"kind {kind}", kept)
            self.actions["names"] += 1
        return True

    def review(self):
        """Yields the actions so far and the share rightly named, after each name."""
        groups = self.groups
        while self.actions.total() < ACTIONS:
            # The list says how many of each group still lack a name.
            left = {g.key: len(g.behind if g.name else g.members) for g in groups.all}
            left |= {g.key: len(g.behind) for g in groups.all if g.key == STRAYS}
            most = max(left, key=left.get)
            if not left[most]:
                return
            if left.get(groups.key, 0) < left[most] / 3 or not groups.crops:
                groups.show(most)
                self.actions["moves"] += 1
            elif self.deal_with_page():
                self.wait()
                yield self.actions.total(), self.rightly_named()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--part", choices=("tune", "test"), default="test")
    parser.add_argument("--surveys", type=int, default=2, help="of each sort")
    options = parser.parse_args()
    cv2.setNumThreads(1)
    print(
        "| kinds | groups | actions to 90% | rightly named | actions used |\n" + "| --- " * 5 + "|"
    )
    for seed in range(options.surveys):
        for sort in composed_kinds.wild, composed_kinds.recoloured:
            random = np.random.default_rng([options.part == "test", seed])
            with tempfile.TemporaryDirectory() as scratch:
                where = random, options.data, options.part
                choice, truth = composed_kinds.write_survey(*where, sort(*where), Path(scratch))
                with open_survey(Path(scratch) / "photos") as survey:
                    count_survey(survey, choice)
                    reviewer = Reviewer(survey, truth)
                    groups, steps = len(reviewer.groups.all), list(reviewer.review())
            reached = next((actions for actions, share in steps if share >= TARGET), "never")
            used = ", ".join(
                f"{n} {name}" for name, n in reviewer.actions.items() if name != "unused"
            )
            cells = sort.__name__, groups, reached, f"{steps[-1][1]:.1%}", used
            print("|", " | ".join(map(str, cells)), "|", flush=True)


if __name__ == "__main__":
    main()
