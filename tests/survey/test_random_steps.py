"""A survey is driven through random steps, beside a naive account of what its counts must be.

Set PROMVIEW_RANDOM_RUNS for that many fresh runs, in place of the few seeded ones.
"""

import csv
import json
import os
import shutil
import tempfile
from collections import Counter, defaultdict
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import count, product
from pathlib import Path

import numpy as np
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test
from PIL import Image
from spot_checking import answer_with

from promview.cli import main
from promview.geometry import Area
from promview.survey.details.folder_names import use_folder_names
from promview.survey.estimates.measures import define_measure
from promview.survey.estimates.totals import draw_next
from promview.survey.files import merging, opening, relinking, restoring
from promview.survey.review import decide
from promview.survey.review.decisions import (
    DefineMeasure,
    JoinGroups,
    MeasureKind,
    ShareGround,
    SplitGroup,
)
from promview.survey.spot_checks import checks

MODELS = {"first": ("bull", "cow"), "second": ("cow", "pup")}
CLASSES = "bull", "cow", "pup", "gull"
FOLDERS = [f"{plot}/{day}" for plot, day in product("AB", ("2026-05-02", "2026-06-20"))]
SIZES = (240, 160), (160, 240)
FRAMES = None, (0, 0, 160, 160), (0, 0, 80, 160), (80, 0, 160, 160), (0, 160, 160, 80)
SHOWN = "--show", "plot", "visit", "file-names", "reasons"
any_one = st.integers(0, 99)


def inside(x, y, box):
    return box[0] <= x <= box[0] + box[2] and box[1] <= y <= box[1] + box[3]


@dataclass
class Picture:
    size: tuple
    objects: list  # x, y, class, whether it is there, whether a model sees it
    paths: list  # of its files today
    names: set  # every path that it has had
    models: list = field(default_factory=lambda: [None])  # that its files were last counted by
    reviews: list = field(default_factory=list)  # the box and classes of each

    def box(self, frame):
        """What counts. None where the frame does not fit."""
        whole = (0, 0, *self.size)
        x, y, width, height = frame or whole
        return (frame or whole) if inside(x + width, y + height, whole) else None

    def counts(self, frame, model):
        """For each class that has a count."""
        box, known = self.box(frame), MODELS.get(model, ())
        if box is None or not (self.paths or self.reviews):
            return {}
        corners = box[:2], (box[0] + box[2], box[1] + box[3])
        full = [names for area, names in self.reviews if all(inside(*c, area) for c in corners)]
        counts = Counter({name: 0 for names in (known, *full) for name in names})
        for x, y, name, is_there, is_seen in self.objects:
            reviewed = any(name in names and inside(x, y, area) for area, names in self.reviews)
            if inside(x, y, box) and (is_there if reviewed else is_seen and name in known):
                counts[name] += 1
        return dict(counts) if known or full else {}


class Steps(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.weights = []  # of a cow, in the one measure that is defined
        self.root = Path(tempfile.mkdtemp())
        self.folder, self.numbers = self.root / "photos", count()
        self.file = self.folder / "survey.promview"
        self.pictures, self.frames, self.undoable = [], [None], []
        self.model, self.coordinates = "first", "exact"
        for folder in FOLDERS[:3]:
            self.add(folder, SIZES[0], 0)
        self.count("first")
        with self.opened() as survey:
            use_folder_names(survey, ["plot", "visit"])
            survey.log.end_undo()

    def teardown(self):
        shutil.rmtree(self.root)

    def run(self, *words):
        return main([str(word) for word in words])

    @contextmanager
    def opened(self):
        """As the window opens it."""
        with opening.open_survey(self.file) as survey:
            relinking.rescan(survey)
            yield survey

    def new_path(self, picture, folder, suffix):
        path = f"{folder}/{next(self.numbers)}{suffix}"
        (self.folder / folder).mkdir(parents=True, exist_ok=True)
        y, x = (np.mgrid[: picture.size[1] // 4, : picture.size[0] // 4] + 0.5) * 4
        for model, classes in MODELS.items():
            density = np.zeros((len(classes), *x.shape), np.float32)
            for at_x, at_y, name, _, is_seen in picture.objects:
                if is_seen and name in classes:
                    blob = np.exp(-((x - at_x) ** 2 + (y - at_y) ** 2) / 50)
                    density[classes.index(name)] += blob / blob.sum()
            (self.root / model / folder).mkdir(parents=True, exist_ok=True)
            np.save((self.root / model / path).with_suffix(".npy"), density)
            (self.root / model / "classes.txt").write_text("\n".join(classes))
        picture.paths.append(path)
        picture.names.add(path)
        return self.folder / path

    def pick(self, number):
        present = [picture for picture in self.pictures if picture.paths]
        return present[number % len(present)]

    # The folder

    @rule(folder=st.sampled_from(FOLDERS), size=st.sampled_from(SIZES), seed=any_one)
    def add(self, folder, size, seed):
        random = np.random.default_rng([seed, len(self.pictures)])
        objects = [
            (
                x,
                y,
                CLASSES[random.integers(4)],
                *[(1, 1), (1, 1), (1, 0), (0, 1)][random.integers(4)],
            )
            for x, y in product(range(40, size[0], 80), range(40, size[1], 80))
        ]
        self.pictures.append(picture := Picture(size, objects, [], set()))
        ground = Image.fromarray(random.integers(0, 255, (6, 6, 3), np.uint8)).resize(size)
        ground.save(self.new_path(picture, folder, ".jpg"), quality=95)

    @rule(which=any_one)
    def delete(self, which):
        picture = self.pick(which)
        if picture is not self.pictures[0]:  # a survey with no photo left is another matter
            (self.folder / picture.paths.pop(0)).unlink()

    @rule(which=any_one, folder=st.sampled_from(FOLDERS))
    def rename(self, which, folder):
        picture = self.pick(which)
        old = self.folder / picture.paths.pop(0)
        old.rename(self.new_path(picture, folder, old.suffix))

    @rule(which=any_one, folder=st.sampled_from(FOLDERS))
    def copy(self, which, folder):
        picture = self.pick(which)
        old = self.folder / picture.paths[0]
        shutil.copyfile(old, self.new_path(picture, folder, old.suffix))
        picture.models.append(None)

    @rule(which=any_one)
    def save_under_a_new_name(self, which):
        picture = self.pick(which)
        if len(picture.models) == 1 and picture is not self.pictures[0]:
            path = picture.paths.pop()
            with Image.open(self.folder / path) as old:
                new = self.new_path(picture, path.rpartition("/")[0], ".jpg")
                old.save(new, quality=90, comment=path)
            (self.folder / path).unlink()
            with self.opened():
                picture.models = picture.models if picture.reviews else [None]

    # The survey

    @rule(model=st.sampled_from(list(MODELS)))
    def count(self, model):
        self.model, maps = model, ("--densities", self.root / model, "--object-size", 40)
        status = self.run(
            "count", self.folder, "--survey", self.file, "--out", self.root / "c.csv", *maps
        )
        assert status == any(p.paths and not p.box(self.frames[-1]) for p in self.pictures) or any(
            len(picture.models) > 1 for picture in self.pictures
        )
        for picture in filter(lambda picture: picture.paths, self.pictures):
            # Of copies, a reviewed one that has gone keeps the model that it had.
            picture.models = [*picture.models, model] if picture.models[1:] else [model]

    @rule(name=st.sampled_from(CLASSES))
    def add_class(self, name):
        with self.opened() as survey:
            if all(each.name != name for each in survey.classes):
                decide.define_class(survey, name)

    @rule(weight=st.sampled_from([0.5, 3.0]))
    def weigh_cows(self, weight):
        with self.opened() as survey:
            define_measure(
                survey, DefineMeasure("v", MeasureKind.VALUE, "", ("cow",), (), (weight,))
            )
        self.weights.append(weight)
        self.undoable.append(self.weights)

    @rule(frame=st.sampled_from(FRAMES))
    def frame(self, frame):
        with self.opened() as survey:
            decide.set_frame(survey, None, frame and Area.rectangle(*frame))
        self.frames.append(frame)
        self.undoable.append(self.frames)

    @rule(kind=st.sampled_from([SplitGroup, JoinGroups]))
    def regroup(self, kind):
        with self.opened() as survey:
            survey.record(kind(survey.classes[0].id))
        self.undoable.append([kind])

    @rule(which=any_one, how=st.sampled_from(["review", "import", "merge"]))
    def review(self, which, how):
        picture, theirs = self.pick(which), self.root / f"{next(self.numbers)}.promview"
        with self.opened() as survey:
            own = [
                p for p in survey.photos if p.path.split()[0] in picture.names and not p.excluded
            ]
            photo = max(
                own,
                key=lambda p: (bool(survey.state(p.id).reviews), p.has_count, p.file == "present"),
            )
            if photo.file != "present":
                return
            standing = survey.state(photo.id).dots.all()
            box = picture.box(self.frames[-1]) or (0, 0, *picture.size)
            classes = {each.id for each in survey.classes}
            if any(dot.class_id not in classes for dot in standing):
                return
            marks = [
                (x, y, name) for x, y, name, true, _ in picture.objects if true and name in classes
            ]
            if how == "merge":
                opening.copy_survey(self.file, theirs, for_colleague=True)
                with opening.open_survey(theirs, backups=False) as copy:
                    decide.review_photo(copy, photo.id, marks)
                merging.merge(survey, theirs)
            elif how == "review" or not marks:
                decide.review_photo(survey, photo.id, marks)
        if how == "import" and marks:
            lines = [f"{photo.path},{x},{y},{name}" for x, y, name in marks]
            (self.root / "labels.csv").write_text("\n".join(["image,x,y,class", *lines]))
            assert (
                self.run(
                    "import", self.file, self.root / "labels.csv", "--replace", "--all-classes"
                )
                == 0
            )
        picture.reviews.append((box, classes))
        self.undoable = [] if how == "merge" else [*self.undoable, picture.reviews]

    @rule(seed=any_one)
    def spot_check(self, seed):
        """Each photo is one cell, so a check is a review of its frame."""
        with self.opened() as survey:
            if not draw_next(survey, np.random.default_rng(seed)):
                return
            self.undoable, check = [], checks.current(survey)
            photo, classes = survey.photos[check.photo], {each.id for each in survey.classes}
            if photo.file != "present":
                checks.skip(survey, check)
                return
            picture = next(each for each in self.pictures if photo.path in each.paths)
            there = [each[:3] for each in picture.objects if each[3] and each[2] in classes]
            answer_with(survey, check, there)
        picture.reviews.append((picture.box(self.frames[-1]), classes))

    @rule(once=st.booleans())
    def switch_sharing(self, once):
        """No two of these pictures overlap, so no count may move."""
        with self.opened() as survey:
            survey.record(ShareGround(once))
        self.undoable = []

    @rule()
    def undo(self):
        if self.undoable:
            with self.opened() as survey:
                assert decide.undo(survey)
            self.undoable.pop().pop()

    @rule()
    def restore(self):
        with self.opened():
            pass
        self.file.write_bytes(b"damaged")
        report = restoring.restore(self.file)
        assert report.complete and not report.lost
        self.undoable = []
        self.count(self.model)

    @rule(coordinates=st.sampled_from(["1km", "none"]))
    def protect(self, coordinates):
        self.export("--coordinates", coordinates, *SHOWN)
        self.coordinates = coordinates

    @rule(which=any_one)
    def be_refused(self, which):
        own, wrong = self.root / "own.csv", self.root / "wrong.csv"
        own.write_text("image,x,y,class\n")
        wrong.write_text(f"image,x,y,class\n{self.pick(which).paths[0]},9000,5,cow\n")
        counting = "count", self.folder, "--survey", self.file, "--out"
        before = {path: path.is_dir() or path.read_bytes() for path in self.root.rglob("*")}
        for words in [
            (*counting, self.root / "c.csv", "--frame", "700,700,50,50"),
            (*counting, self.root / "c.csv", "--frame", "0,0,50,50", "--model", "whales"),
            (*counting, own),
            ("dots", self.file, "--out", own),
            ("import", self.file, wrong),
            ("export", self.file, "--out", self.folder, "--coordinates", "10km"),
            ("export", self.file, "--out", self.root / "new/e", "--formats", "darwin-core"),
        ]:
            assert self.run(*words) == 2
        assert {path: path.is_dir() or path.read_bytes() for path in self.root.rglob("*")} == before

    # What must always hold

    def export(self, *options):
        shutil.rmtree(out := self.root / "export", ignore_errors=True)
        assert self.run("export", self.file, "--out", out, *options, "--formats") == 0
        return out

    @invariant()
    def the_export_verifies_and_holds_the_naive_counts(self):
        out = self.export()
        assert self.run("verify", out, "--photos", self.folder) == 0
        about = json.loads((out / "datapackage.json").read_bytes())["promview"]
        assert about["coordinates"] == self.coordinates
        rows, totals, dots = (
            list(csv.DictReader((out / f"{name}.csv").read_text("utf-8-sig").splitlines()))
            for name in ("counts", "totals", "dots")
        )
        classes = {row["class"] for row in rows}
        for row in (*rows, *dots):  # a photo that has gone may have lost its name to another
            row["photo"], row["image"] = row["image"], row["image"].partition(" (before")[0]
        assert {row["image"] for row in rows} >= {p for each in self.pictures for p in each.paths}
        for picture in self.pictures:
            own = [row for row in rows if row["image"] in picture.names and row["count"]]
            assert len({row["photo"] for row in own}) <= 1
            possible = [picture.counts(self.frames[-1], model) for model in picture.models]
            assert {row["class"]: int(row["count"]) for row in own} in [
                {name: n for name, n in counts.items() if n or name in classes}
                for counts in possible
            ]
            for dot in (dot for dot in dots if dot["image"] in picture.names):
                place = round(float(dot["x"])), round(float(dot["y"])), dot["class"]
                assert place in [each[:3] for each in picture.objects]

        rows, days = [row for row in rows if not row["excluded"]], defaultdict(set)
        for row in rows:
            assert row["status"] != "failed" and (row["count"] or row["reason"])
            assert [row["plot"], row["visit"]] == row["image"].split("/")[:2]
            days[row["plot"]].add(row["visit"])
        repeated, cells = any(len(seen) > 1 for seen in days.values()), defaultdict(list)
        for row in rows:
            cells[row["visit"] * repeated, row["class"]].append(row["count"])
        whole = {
            (row["visit"], row["class"]): (row["count"], int(row["uncounted"]))
            for row in totals
            if row["grouping"] == "survey"
        }
        assert whole == {
            key: (str(sum(int(n or 0) for n in each)) * any(each), each.count(""))
            for key, each in cells.items()
            if any(row["count"] for row in rows)
        }
        answers = csv.DictReader((out / "answers.csv").read_text("utf-8-sig").splitlines())
        values = {
            row["visit"]: float(row["from_dots"])
            for row in answers
            if (row["grouping"], row["measure"], row["quantity"]) == ("survey", "Value", "total")
            and row["from_dots"]
        }
        cows = {visit: cell for (visit, name), cell in whole.items() if name == "cow"}
        assert values.keys() >= {v for v, (n, lacks) in cows.items() if self.weights and not lacks}
        assert values == {visit: self.weights[-1] * int(cows[visit][0]) for visit in values}


def test_random_steps_keep_every_count_right():
    chosen = settings(
        max_examples=int(os.environ.get("PROMVIEW_RANDOM_RUNS", "4")),
        derandomize="PROMVIEW_RANDOM_RUNS" not in os.environ,
        stateful_step_count=20,
        suppress_health_check=list(HealthCheck),
        phases=[Phase.generate],
    )
    run_state_machine_as_test(Steps, settings=chosen)
