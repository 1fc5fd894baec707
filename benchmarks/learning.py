"""What learning from answers gains, with a scripted reviewer, beside each target.

    python benchmarks/learning.py ../shared/data [PART ...] [--tuning]

`--tuning` uses the `calibration` and `train` photos in place of `test` and `score`.

Each dot or empty region that the reviewer is shown is one answer.
"""

import argparse
import shutil
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np
from made_surveys import large_survey
from subjects import SUBJECTS, finder_for

from promview.confidence.truth import Scored
from promview.evaluation.answered import as_answered, reviewer_of
from promview.evaluation.scripted_review import ScriptedReviewer
from promview.exchange.labels.examples import read_examples
from promview.exchange.labels.reading import read_labels
from promview.geometry import Area
from promview.models.cards.catalogue import open_counter
from promview.models.counters.counter import Choice
from promview.models.learning.choosing import evenly
from promview.models.learning.options import Training, unlabelled
from promview.models.learning.train import train
from promview.survey.learning import switch
from promview.survey.learning.driver import Hand, Learning
from promview.survey.review import decide, queue
from promview.survey.survey import Survey

SEAL_FRAME = Area.rectangle(70, 70, 360, 360)
SLIPS = 1 / 20
POLL = 0.03  # seconds, as in the window


class Standing(NamedTuple):
    error: float  # absolute count errors, by photo and class, over the true total
    f1: float
    errors: int  # missed, false and wrongly named objects
    errors_of_sight: int  # the same, where a dot may match an object across the frame
    dots: int
    queued: int


def standing(reviewer, missed=0):
    """`missed` objects are of classes that the model lacks."""
    photos = []
    for photo, truth in reviewer.truths.items():
        density, proposal = as_answered(reviewer.survey, photo)
        photos.append(Scored.of(density, truth, proposal))
    true, dots = np.array([(p.truth.counts, p.counts) for p in photos]).swapaxes(0, 1)
    objects = true.sum() + missed
    return Standing(
        (np.abs(dots - true).sum() + missed) / objects,
        2 * sum(photo.right.sum() for photo in photos) / (objects + dots.sum()),
        sum(len(photo.errors.region) for photo in photos),
        sum(len(photo.errors_of_sight.region) for photo in photos),
        int(dots.sum()),
        queue.progress(reviewer.survey).open,
    )


@contextmanager
def another(reviewer, learning=True, slips=0.0):
    """A reviewer at a copy of the survey as it is now."""
    with tempfile.TemporaryDirectory() as scratch:
        reviewer.survey.store.copy_to(file := Path(scratch, "copy.promview"))
        with Survey(file, durable=False) as survey:
            switch.set_learning(survey, learning)
            yield ScriptedReviewer(survey, reviewer.truths, slips)


def after(reviewer, answers, missed=0, **how):
    """The standing after each of these numbers of answers."""
    with another(reviewer, **how) as own:
        found = []
        for total in answers:
            own.answer(total)
            found.append(standing(own, missed))
        return found


def row(case, without, learnt, target, met=None):
    verdict = {None: "", True: "yes", False: "**no**"}[None if met is None else bool(met)]
    print(f"| {case} | {without} | {learnt} | {target} | {verdict} |", flush=True)


def subjects(options):
    def both(found):
        return f"{found[0]:.2f}, {found[1]:.2f}"

    table = []
    for subject in SUBJECTS:
        folder = options.data / "subjects" / subject
        photos = read_labels(folder / "score")
        photos = evenly(read_labels(folder / "train"), len(photos)) if options.tuning else photos
        examples = read_examples(folder / "examples.csv", folder / "few")
        examples += [unlabelled(photo.path, f"survey/{photo.name}") for photo in photos]
        finder = options.finder or finder_for(subject, options.data)
        with tempfile.TemporaryDirectory() as out:
            taught = train(examples, Path(out), Training("trial"), finder_file=finder)
            counter = open_counter(Choice(str(taught.path)))
        missed = sum(name not in counter.card.classes for p in photos for name in p.classes)
        with reviewer_of(counter, photos, None) as reviewer:
            start, learnt = after(reviewer, [0, 100], missed)
            frozen, plain = after(reviewer, [0, 100], missed, learning=False)
            (slipping,) = after(reviewer, [100], missed, slips=SLIPS)
        table.append([frozen, start, plain, learnt, slipping])
        row(f"{subject}, from {both(start)}", both(plain), both(learnt), "")
    frozen, start, plain, learnt, slipping = (Standing(*each) for each in np.mean(table, axis=0))
    case = f"mean error and F1, three examples and 100 answers, from {both(start)}"
    row(case, both(plain), both(learnt), "0.15, 0.88", learnt.error <= 0.15 and learnt.f1 >= 0.88)
    better = slipping.error < plain.error
    row("the same, learning from one wrong in 20", both(plain), both(slipping), "better", better)
    shares = (f"{queued / start.dots:.2f}" for queued in (frozen.queued, start.queued))
    row("regions in their queues at first, for each dot", *shares, "")


def bundled(model, folder, options, frame=None):
    photos = read_labels(options.data / folder / ("calibration" if options.tuning else "test"))
    return reviewer_of(open_counter(Choice(model)), photos, frame)


def slips(reviewer, name, answers):
    plain, learnt = (
        after(reviewer, [answers], learning=on, slips=SLIPS)[0].error for on in (False, True)
    )
    row(f"`{name}`, one wrong in 20", f"{plain:.3f}", f"{learnt:.3f}", "better", learnt < plain)


def listed(errors):
    return ", ".join(f"{error:.3f}" for error in errors)


def with_photos_reviewed(reviewer, first, learning):
    with another(reviewer, learning) as own:
        for photo in list(own.truths)[first::10]:
            own.review_photo(photo)
        own.answer(0)
        return standing(own).error


def unlearnt(reviewer):
    """The standing with the same answers, and learning switched off."""
    with another(reviewer, learning=False) as own:
        own.answer(0)
        return standing(own)


def thermal(options):
    with bundled("drone-thermal", "thermal", options) as reviewer:
        start = standing(reviewer)
        half, tenth = start.error / 2, start.dots // 10
        errors = [after(reviewer, [tenth], learning=on)[0].error for on in (False, True)]
        case = f"`drone-thermal`, error from {start.error:.3f}, answers for 10% of dots"
        row(case, *(f"{e:.3f}" for e in errors), f"{half:.3f}", errors[1] <= half)
        errors = [
            [with_photos_reviewed(reviewer, first, on) for first in (0, 3, 6)]
            for on in (False, True)
        ]
        case = "`drone-thermal`, every tenth photo fully reviewed, from the 1st, 4th or 7th"
        row(case, *map(listed, errors), f"{half:.3f}", max(errors[1]) <= half)
        slips(reviewer, "drone-thermal", tenth)


def seals(options):
    with bundled("seals", "seals", options, SEAL_FRAME) as reviewer:
        start = standing(reviewer)
        steps = [start.dots * percent // 100 for percent in (1, 2, 5, 10, 20)]
        plain, learnt, same = after(reviewer, steps, learning=False), [], []
        with another(reviewer) as own:
            for total in steps:
                own.answer(total)
                learnt.append(standing(own))
                same.append(unlearnt(own))
        for name, case in (
            ("errors", "`seals`, errors gone after 20% of dots"),
            ("errors_of_sight", "the same, with the frame's edge settled by rule"),
        ):
            gone = [1 - getattr(each[-1], name) / getattr(start, name) for each in (plain, learnt)]
            row(case, *(f"{share:.0%}" for share in gone), "60%", gone[1] >= 0.6)
        for baseline, case in (
            (plain, f"`seals`, error from {start.error:.3f}, at 1, 2, 5, 10 and 20%"),
            (same, "the same, beside the very same answers with nothing learnt"),
        ):
            theirs, ours = (np.array([each.error for each in run]) for run in (baseline, learnt))
            row(case, listed(theirs), listed(ours), "at most 5% more", max(ours / theirs) <= 1.05)
        slips(reviewer, "seals", steps[-1])


def answering(folder, answers=20):
    """Median seconds to save an answer, and until the photo in view follows; the longest poll."""
    shutil.copyfile(folder / "survey.promview", file := folder / "copy.promview")
    saved, followed, polls, hand = [], [], [], [Hand()]
    with Survey(file) as survey:
        learning = Learning(survey, lambda: hand[0])

        def poll_until_current(photo):
            while learning.is_behind(photo):
                began = time.perf_counter()
                learning.poll()
                polls.append(time.perf_counter() - began)
                time.sleep(POLL)

        for photo in survey.photos.page(0, answers):
            hand[0] = Hand(photo.id)
            poll_until_current(photo.id)
            dots, began = survey.state(photo.id).dots.all(), time.perf_counter()
            decide.relabel_dot(survey, photo.id, dots[0].id, survey.classes[0].id)
            saved.append(time.perf_counter() - began)
            poll_until_current(photo.id)
            followed.append(time.perf_counter() - began)
        learning.close()
    file.unlink()
    return np.median(saved), np.median(followed), np.percentile(polls, 95)


def speed(options):
    small, large = (answering(large_survey(options.scratch / str(n), n)) for n in (1000, 10_000))
    works = "saving an answer", "until the photo in view follows", "a poll, 95th percentile"
    for work, few, many in zip(works, small, large, strict=True):
        times = f"{many * 1000:.1f} ms at 10,000 photos, {few * 1000:.1f} ms at 1,000"
        row(work, "", times, "at most 1.5 times", many <= 1.5 * few)


def main():
    parts = {part.__name__: part for part in (subjects, thermal, seals, speed)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of the public data sets")
    parser.add_argument("parts", nargs="*", default=list(parts), help=", ".join(parts))
    parser.add_argument("--tuning", action="store_true")
    parser.add_argument("--finder", type=Path, help="one that has seen no subject, for them all")
    parser.add_argument("--scratch", type=Path, help="keeps the made surveys for a later run")
    options = parser.parse_args()
    print("| case | without learning | with it | target | met |\n" + "| --- " * 5 + "|")
    with tempfile.TemporaryDirectory() as temporary:
        options.scratch = options.scratch or Path(temporary)
        for part in options.parts:
            parts[part](options)


if __name__ == "__main__":
    main()
