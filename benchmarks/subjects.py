"""Count error and F1 on subjects that the finder never trained on, from few labels and more.

    python benchmarks/subjects.py ../shared/data [--cases CASE ...] [--pictures DIR]

The first run trains a finder for each fold into build/, which takes about an hour.

The fruits and cows are one fold, and the rest the other.
"""

import argparse
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from promview.confidence.regions import propose
from promview.confidence.scoring import measure
from promview.confidence.truth import Scored, Truth
from promview.exchange.labels.examples import read_examples
from promview.exchange.labels.reading import read_labels
from promview.models.cards.catalogue import open_counter
from promview.models.counters.counter import Choice
from promview.models.counters.scale_finding import find_scales, scaled
from promview.models.learning.choosing import evenly
from promview.models.learning.options import Training, unlabelled
from promview.models.learning.train import train

ROOT = Path(__file__).resolve().parents[1]
FOLDS = (("apples", "pears", "cherries", "cows"), ("aquarium", "cars", "harbor-seals", "trees"))
SUBJECTS = sorted(name for fold in FOLDS for name in fold)
COLOURS = ("red", "cyan", "yellow", "magenta", "white", "orange", "blue")


def finder_for(subject, data):
    """A finder's file that has not seen this subject, or any other of its fold."""
    fold = next(fold for fold in FOLDS if subject in fold)
    path = ROOT / "build" / "finders" / f"without-{fold[0]}.safetensors"
    if not path.exists():
        recipe = ROOT / "recipes" / "finder" / "build.py"
        subprocess.run(
            [sys.executable, recipe, data, "--out", path, "--leave-out", *fold], check=True
        )
    return path


def three_boxes(folder):
    """As `count --examples` on a folder of the `few` and `score` photos."""
    scored = [unlabelled(p.path, f"score/{p.name}") for p in read_labels(folder / "score")]
    return read_examples(folder / "examples.csv", folder / "few") + scored


def few(folder):
    return read_labels(folder / "few")


def as_dots(photos):
    return [replace(photo, sizes=photo.sizes * np.nan) for photo in photos]


CASES = {
    "three boxes": three_boxes,
    "three dots": lambda folder: as_dots(three_boxes(folder)),
    "few boxes": few,
    "few dots": lambda folder: as_dots(few(folder)),
    "12 photos": lambda folder: evenly(read_labels(folder / "train"), 12),
}


def score(data, subject, case, minutes, pictures):
    folder = data / "subjects" / subject
    with tempfile.TemporaryDirectory() as out:
        training = Training("trial", minutes)
        taught = train(
            CASES[case](folder), Path(out), training, finder_file=finder_for(subject, data)
        )
        counter = open_counter(Choice(str(taught.path)))
    photos = read_labels(folder / "score")
    # A class that the labels given did not hold is still there to be missed.
    others = {name for photo in photos for name in photo.classes} - set(counter.card.classes)
    scored = []
    for photo, scale in zip(photos, find_scales(counter, [p.path for p in photos]), strict=True):
        density = scaled(counter, scale).density(folder / "score", photo.name)
        truth = Truth(photo, counter.card.classes, None)
        scored.append(Scored.of(density, truth, propose(density, counter.card.calibration)))
    if pictures:
        draw(list(zip(photos, scored, strict=True)), pictures / f"{subject}, {case}.png")
    missed = sum(name in others for photo in photos for name in photo.classes)
    found = measure(scored, counter.card.classes, {})
    objects, right = found["objects"] + missed, sum(photo.right.sum() for photo in scored)
    error = (found["relative_error"] * found["objects"] + missed) / objects
    return error, 2 * right / (objects + found["dots"])


def draw(photos, path, side=420):
    sheet = Image.new("RGB", (4 * side, side))
    for place, (photo, scored) in enumerate(evenly(photos, 4)):
        picture = Image.open(photo.path).convert("RGB")
        pen = ImageDraw.Draw(picture)
        for xy, size in zip(photo.xy, photo.sizes, strict=True):
            pen.rectangle([*(xy - size / 2), *(xy + size / 2)], outline="lime")
        for xy, kind in zip(scored.proposal.dot_xy, scored.proposal.dot_class, strict=True):
            pen.circle(xy.tolist(), 4, COLOURS[kind % len(COLOURS)], "black")
        picture.thumbnail((side, side))
        sheet.paste(picture, (place * side, 0))
    path.parent.mkdir(parents=True, exist_ok=True)
    sheet.save(path)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of the public data sets")
    parser.add_argument("--cases", nargs="+", choices=CASES, default=list(CASES))
    parser.add_argument("--minutes", type=float, help="for `train`")
    parser.add_argument("--pictures", type=Path, help="draws the dots on some photos, into here")
    args = parser.parse_args()
    print(f"| error, F1 from | mean | {' | '.join(SUBJECTS)} |\n" + "| --- " * 10 + "|")
    for case in args.cases:
        found = [score(args.data, name, case, args.minutes, args.pictures) for name in SUBJECTS]
        cells = (f"{error:.2f}, {f1:.2f}" for error, f1 in (np.mean(found, axis=0), *found))
        print(f"| {case} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
