"""Kill a process that is counting and reviewing, again and again, and check that nothing is lost.

    python benchmarks/kills.py [KILLS]

The process reports each decision once its call has returned, which is when the window shows it.
"""

import contextlib
import multiprocessing
import os
import random
import sqlite3
import sys
import tempfile
import time
from collections import Counter
from contextlib import closing
from pathlib import Path

import numpy as np
from PIL import Image

from promview.geometry import Area
from promview.models.counters.counter import Choice
from promview.survey.counting import runs
from promview.survey.counting.background import Counting
from promview.survey.counting.jobs import count_survey
from promview.survey.details import fields
from promview.survey.files.opening import open_survey, snapshot
from promview.survey.review import decide as review
from promview.survey.review import queue

KILLS_PER_SURVEY = 20
CLASSES = ("bull", "cow", "pup")


def make_photos(root: Path, count: int = 12) -> tuple[Path, Choice]:
    rng = np.random.default_rng(0)
    (root / "photos").mkdir(parents=True)
    (root / "maps").mkdir()
    (root / "maps/classes.txt").write_text("\n".join(CLASSES))
    y, x = np.mgrid[:80, :100]
    for number in range(count):
        Image.new("L", (400, 320), number).save(root / f"photos/{number}.png")
        values = np.zeros((3, 80, 100), np.float32)
        for at_x, at_y in rng.uniform(5, 75, (15, 2)):
            blob = np.exp(-((x - at_x) ** 2 + (y - at_y) ** 2) / 3)
            values += rng.dirichlet([0.5] * 3)[:, None, None] * blob / blob.sum()
        np.save(root / f"maps/{number}.npy", values)
    return root / "photos", Choice(densities=str(root / "maps"), object_size=40)


def decide(survey, rng: random.Random) -> None:
    counted = [photo for photo in survey.photos if photo.run]
    if not counted:
        return
    photo, kind = rng.choice(counted).id, rng.choice(CLASSES)
    dots, x, y = survey.state(photo).dots.all(), rng.uniform(0, 360), rng.uniform(0, 280)
    choices = [
        lambda: review.add_dot(survey, photo, x, y, kind),
        lambda: review.mark_unsure(survey, photo, Area.rectangle(x, y, 40, 40)),
        lambda: fields.set_details(survey, {photo: {"plot": str(x)}}),
        lambda: review.set_frame(survey, None, Area.rectangle(x / 10, y / 10, 350, 280)),
        lambda: review.undo(survey),
        lambda: review.redo(survey),
    ]
    if dots:
        choices.append(lambda: review.relabel_dot(survey, photo, rng.choice(dots).id, kind))
        choices.append(lambda: review.remove_dot(survey, photo, rng.choice(dots).id))
    for at, key in queue.head(survey):
        choices.append(
            lambda at=at, key=key: review.settle(survey, at, survey.state(at).region(key).outline)
        )
    rng.choice(choices)()


def work(folder: Path, choice: Choice, seed: int, in_background: bool, pipe) -> None:
    rng, survey = random.Random(seed), open_survey(folder)

    def review_a_little(*_: int) -> None:
        for _ in range(2):
            decide(survey, rng)
            pipe.send(survey.log.head)

    while True:
        wanted = None if runs.unfinished(survey) else choice
        if in_background:  # as the window counts
            counting = Counting(survey, wanted)
            while not counting.finished:
                counting.poll()
                review_a_little() if counting.done else time.sleep(0.02)
        else:
            count_survey(survey, wanted, review_a_little)


def check(folder: Path, acknowledged: set[str]) -> None:
    with open_survey(folder) as survey:
        with closing(sqlite3.connect(survey.path)) as file:
            assert file.execute("PRAGMA integrity_check").fetchone() == ("ok",)
        entries, previous = list(survey.log.entries()), survey.id
        for entry in entries:
            assert (entry.previous, entry.hash) == (previous, entry.digest()), "the chain is broken"
            previous = entry.hash
        lost = acknowledged - {survey.id, *(entry.hash for entry in entries)}
        assert not lost, f"{len(lost)} acknowledged decisions are lost"
        stored = survey.sums(), queue.progress(survey)
    with snapshot(folder) as copy:
        with copy.step():
            copy.invalidate(None)
        assert (copy.sums(), queue.progress(copy)) == stored, "counts do not follow from the log"


def run(scratch: Path, kills: int, seed: int = 0) -> Counter[str]:
    """Raises AssertionError at the first loss."""
    quick = "forkserver" in multiprocessing.get_all_start_methods()
    context = multiprocessing.get_context("forkserver" if quick else "spawn")
    context.set_forkserver_preload(["promview.survey.counting.jobs", "scipy.spatial"])
    rng, seen = random.Random(seed), Counter[str]()
    for kill in range(kills):
        if kill % KILLS_PER_SURVEY == 0:
            folder, choice = make_photos(scratch / str(kill))
            acknowledged: set[str] = set()
        ours, theirs = context.Pipe(duplex=False)
        in_background = kill % 10 == 9
        child = context.Process(target=work, args=(folder, choice, kill, in_background, theirs))
        child.start()
        theirs.close()
        if kill % 7 != 6:  # the rest are killed while the survey is being opened
            ours.poll(120)
        time.sleep(rng.uniform(0, 0.4))
        assert child.is_alive(), "the process ended by itself"
        child.kill()
        child.join()
        before = len(acknowledged)
        with ours, contextlib.suppress(EOFError, OSError):
            while ours.poll():
                acknowledged.add(ours.recv())
        seen["kills"] += 1
        seen["kills in the middle of a write"] += any(folder.glob("*-journal"))
        seen["acknowledged decisions, all found again"] += len(acknowledged) - before
        check(folder, acknowledged)
    return seen


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        os.environ["PROMVIEW_HOME"] = temporary
        for name, number in run(Path(temporary), int(sys.argv[1]) if sys.argv[1:] else 200).items():
            print(f"{number:6,} {name}")
