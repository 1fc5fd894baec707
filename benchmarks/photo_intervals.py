"""How often a photo's interval holds its true count: on held-back scenes, and on mosaics of them.

    python benchmarks/photo_intervals.py DATA [--work DIR]

It scores the card's calibration, and the intervals that a survey earns from its own checks.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image
from spot_check_cases import MODELS, SEAL_FRAME, counted, of_survey
from spot_check_surveys import Simulated

from promview.confidence.intervals import Check, PhotoCount, card_rules, fit_rules
from promview.exchange.labels.reading import read_labels
from promview.models.cards.catalogue import read_card
from promview.models.counters.counter import Choice
from promview.photos.finding import natural_order
from promview.survey.counting.jobs import count_survey
from promview.survey.files.opening import create_survey, reading

ACROSS = 3


def mosaics(tiles: Path, work: Path) -> Path:
    """A counted survey of the tiles' frames, nine to a photo. Its seams cut animals in two."""
    folder, file = work / f"mosaics-{tiles.name}", work / f"mosaics-{tiles.name}.promview"
    if file.exists():
        return file
    folder.mkdir()
    photos = sorted(read_labels(tiles), key=lambda photo: natural_order(photo.name))
    left, top, right, _ = box = tuple(map(int, SEAL_FRAME.box))
    side, lines = right - left, ["image,class,x,y"]
    for number in range(len(photos) // ACROSS**2):
        mosaic, name = Image.new("RGB", (ACROSS * side,) * 2), f"{number}.jpg"
        for place, photo in enumerate(photos[number * ACROSS**2 :][: ACROSS**2]):
            corner = np.multiply(divmod(place, ACROSS), side)
            mosaic.paste(Image.open(photo.path).crop(box), tuple(corner.tolist()))
            for index in np.flatnonzero(SEAL_FRAME.contains(photo.xy)):
                x, y = photo.xy[index] - (left, top) + corner
                lines.append(f"{name},{photo.classes[index]},{x},{y}")
        mosaic.save(folder / name, quality=95)
    (folder / "labels.csv").write_text("\n".join(lines))
    with create_survey(folder, file, backups=False) as survey:
        count_survey(survey, Choice("seals"), described=False)
    return file


def photo_checks(file):
    """Each photo's unreviewed counts beside the truth."""
    with reading(file) as survey:
        labels, found = {photo.name: photo for photo in read_labels(survey.folder)}, []
        for photo in sorted(survey.photos, key=lambda photo: natural_order(photo.path)):
            own, tallies = labels[photo.path], survey.tallies(photo.id)
            true = np.array(own.classes, str)[survey.state(photo.id).scope.contains(own.xy)]
            found.append(
                [
                    Check(
                        PhotoCount(t.count, t.count, 0, t.more, t.fewer, t.area),
                        int(sum(true == name)),
                    )
                    for name in survey.run().classes
                    for t in [tallies[name]]
                ]
            )
    return found


def cell_checks(population, photos, number, seed):
    """Each class's checks, from so many cells as the app draws them."""
    survey, areas = Simulated(population, seed), [row[0].counted.area for row in photos]
    found = []
    for drawn in (survey.check() for _ in range(number)):
        area = areas[drawn.photo] / len(population.truth[drawn.photo])
        true, dots, mass, doubt = population.tiles[:, population.starts[drawn.photo] + drawn.cell]
        more, fewer = (doubt + mass - dots) / 2, (doubt - mass + dots) / 2
        rows = zip(map(int, true), map(int, dots), more.clip(0), fewer.clip(0), strict=True)
        found.append([Check(PhotoCount(n, n, 0, up, down, area), t) for t, n, up, down in rows])
    return list(zip(*found, strict=True))


def report(name, sets_of_rules, photos):
    """Rows that hold something, by class. A row without an interval is not scored."""
    print(f"  {name}:", end="")
    for kind, rows in enumerate(zip(*photos, strict=True)):
        rules = [rules[kind] for rules in sets_of_rules if rules[kind]]
        pairs = [(rule, row) for rule in rules for row in rows if row.true]
        if not pairs:
            print("  none", end=";")
            continue
        covered = np.mean([rule.covers(row) for rule, row in pairs])
        width = np.mean([np.diff(rule.interval(row.counted)) for rule, row in pairs])
        given = f", given in {len(rules) / len(sets_of_rules):.0%}" * (len(sets_of_rules) > 1)
        print(f"  {covered:.3f} of {len(pairs) // len(rules)}, width {width:.1f}{given}", end=";")
    print(flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--part", default="test", help="or calibration, to tune on")
    parser.add_argument("--surveys", type=int, default=100)
    parser.add_argument("--work", type=Path)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        work = options.work or Path(scratch)
        for case, (model, _) in MODELS.items():
            folder, card = options.data / case / options.part, read_card(Choice(model))
            file, given = counted(folder, work), card_rules(card.calibration, card.classes)
            print(f"{model}: {', '.join(card.classes)}")
            report("the card's", [given], photos := photo_checks(file))
            if case == "seals":
                report("the card's, on mosaics", [given], photo_checks(mosaics(folder, work)))
            population = of_survey(file, case, card.classes[0], 0.1)
            for number in 19, 50:
                seeds = range(options.surveys)
                own = [fit_rules(cell_checks(population, photos, number, s)) for s in seeds]
                report(f"from {number} spot checks", own, photos)


if __name__ == "__main__":
    main()
