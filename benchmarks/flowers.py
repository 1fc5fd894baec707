"""`meadow` on its own classes, on species that it does not know, and on full-size quadrats.

    python benchmarks/flowers.py DATA [--tuning] [--model FILE]

`--tuning` uses the photos that choices may be made on, in place of those kept for scoring.
"""

import argparse
import re
import sys
import tempfile
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "recipes" / "meadow"))

import numpy as np
from clutter import expose
from compose import Composer
from PIL import Image
from sources import CLASSES, KNOWN, read_boxes
from split import lottery

from promview.confidence.regions import propose
from promview.geometry import match
from promview.models.cards.catalogue import open_counter
from promview.models.counters.counter import Choice

# Plants whose names show that they are of a kind that `meadow` knows.
KNOWN_PLANTS = re.compile(
    "asteraceae|bidens|chrysanthemum|daisy|dandelion|leontodon|ragwort|senecio|sphagneticola"
    "|tridax|wedelia|whiteClover"
)
QUADRAT, QUADRATS = 3000, 8  # pixels across, and how many for each size of flower
FLOWER_SIZES = (0.007, 0.015, 0.04)  # of the width


def dots(counter, path):
    proposal = propose(counter.density(path.parent, path.name), counter.card.calibration)
    return proposal.dot_xy, proposal.dot_class


def counts(counter, path):
    return np.bincount(dots(counter, path)[1], minlength=len(CLASSES))


def own_classes(counter, data, part):
    photos = read_boxes(part)
    found = np.array([counts(counter, data / "meadow" / image) for image in photos])
    true = np.array([[sum(n == c for n, _ in heads) for c in KNOWN] for heads in photos.values()])
    bare = [image.startswith(("clover", "ground")) and not heads for image, heads in photos.items()]
    error = abs(found[:, :-1] - true).sum() / true.sum()
    print(f"own classes, {len(photos)} photos: error {error:.1%}")
    print(f"  dots {found.sum(axis=0)}, true {true.sum(axis=0)}")
    print(f"  dots a photo on {sum(bare)} swards without one: {found[bare].mean(axis=0).round(2)}")


def unknown_species(counter, data, tuning):
    """A genus or common name is wholly in one half."""
    paths = [
        path
        for path in sorted((data / "wildflowers").glob("*.jpg"))
        if (lottery(re.match("[a-z]+", path.stem)[0]) < 0.5) == tuning
        and not KNOWN_PLANTS.match(path.stem)
    ]
    found = np.array([counts(counter, path) for path in paths])
    wrong, other = found[:, :-1].sum(axis=1), (found[:, -1] > 0).mean()
    print(
        f"{len(paths)} unknown plants: {wrong.mean():.2f} wrongly named, {other:.0%} with another"
    )
    print("  ", {path.stem: int(n) for path, n in zip(paths, wrong, strict=True) if n})
    print("the real quadrat:", counts(counter, data / "wildflowers" / "quadrat" / "quadrat.jpg"))


def full_size(counter, data, part, scratch):
    """The ground and the made-up species are new, but the known heads are the training ones."""
    composer, random = Composer(data / "meadow", part, species=60), np.random.default_rng(0)
    for share in FLOWER_SIZES:
        flowers = dotted = found = named = wrong = 0
        for _ in range(QUADRATS):
            scene = composer.bare(random, QUADRAT)
            composer.plant(random, scene, share * QUADRAT)
            Image.fromarray(expose(random, scene.pixels)).save(scratch, quality=92)
            xy, kinds = dots(counter, scratch)
            centres = (scene.boxes[:, :2] + scene.boxes[:, 2:]) / 2
            ours, theirs = match(centres, xy, scene.sizes / 2)
            true = np.array([CLASSES.index(name) for name in scene.names[ours]], int)
            flowers, dotted, found = flowers + len(centres), dotted + len(xy), found + len(ours)
            named += (kinds[theirs] == true).sum()
            wrong += ((kinds[theirs] != true) & (kinds[theirs] < len(KNOWN))).sum()
        print(
            f"{flowers} flowers of {share:.1%}: {found / flowers:.0%} found, "
            f"{1 - found / dotted:.0%} of dots false; of those found, {named / found:.0%} "
            f"rightly named and {wrong / found:.1%} given a wrong known name"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--tuning", action="store_true")
    parser.add_argument("--model", default="meadow")
    args = parser.parse_args()
    counter, part = open_counter(Choice(args.model)), "calibration" if args.tuning else "test"
    own_classes(counter, args.data, part)
    unknown_species(counter, args.data, args.tuning)
    with tempfile.TemporaryDirectory() as scratch:
        full_size(counter, args.data, part, Path(scratch, "quadrat.jpg"))


if __name__ == "__main__":
    main()
