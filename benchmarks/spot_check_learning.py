"""Spot checks in a real survey that learns from them, again and again, to the named precision.

    python benchmarks/spot_check_learning.py DATA/seals/test pup 0.05 [--surveys 20] [--work DIR]

A scripted reviewer answers from the labels. The dots catch up with its answers every ten checks.
"""

import argparse
import shutil
import tempfile
from pathlib import Path

import numpy as np
from spot_check_cases import counted

from promview.exchange.labels.reading import read_labels
from promview.geometry import match
from promview.survey.estimates.totals import Totals
from promview.survey.learning.catching_up import CatchingUp
from promview.survey.spot_checks import checks
from promview.survey.spot_checks.sample import record_draw
from promview.survey.survey import Survey

BETWEEN_REFITS = 10


def answer(survey, check, photo):
    inside = check.area.contains(photo.xy) & np.isin(photo.classes, survey.run().classes)
    xy, kinds = photo.xy[inside], np.array(photo.classes, str)[inside].tolist()
    spots, reach = checks.work(survey, check).spots, 1.4 * survey.state(check.photo).dots.reach
    places = np.reshape([spot[:2] for spot in spots], (-1, 2))
    pairs = dict(zip(*match(places, xy, reach), strict=True))
    with survey.step():
        for place, spot in enumerate(spots):
            if spot.answer != (wanted := kinds[pairs[place]] if place in pairs else None):
                checks.decide(survey, check, place, wanted)
        for label in set(range(len(xy))) - set(pairs.values()):
            checks.add(survey, check, tuple(xy[label].tolist()), kinds[label])
        for place in (work := checks.compare(survey, check)).differences:
            checks.decide(survey, check, place, work.spots[place].blind)
        checks.finish(survey, check)


def until_reached(survey, labels, random):
    learning, done = CatchingUp(survey), 0
    while not (totals := Totals(survey)).progress().reached:
        record_draw(survey, totals.sample.draw(random), totals.precision)
        check = checks.current(survey)
        answer(survey, check, labels[survey.photos[check.photo].path])
        if (done := done + 1) % BETWEEN_REFITS == 0:
            learning.catch_up(dots_only=True)
    return totals


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("aim")
    parser.add_argument("precision", type=float)
    parser.add_argument("--surveys", type=int, default=20)
    parser.add_argument("--work", type=Path)
    options = parser.parse_args()
    labels, covered, took = {photo.name: photo for photo in read_labels(options.folder)}, [], []
    with tempfile.TemporaryDirectory() as scratch:
        start = counted(options.folder, options.work or Path(scratch))
        for seed in range(options.surveys):
            shutil.copy(start, file := Path(scratch, "checked.promview"))
            with Survey(file, durable=False) as survey:
                checks.set_aim(survey, checks.Aim(options.aim, options.precision))
                totals = until_reached(survey, labels, np.random.default_rng(seed))
                frame = survey.state(totals.sample.counted[0].id).scope
                learnt = sum(survey.state(p.id).learnt is not None for p in survey.photos)
            kinds = [np.array(p.classes, str)[frame.contains(p.xy)] for p in labels.values()]
            rows = [(row, sum(np.concatenate(kinds) == row.class_name)) for row in totals.by()]
            covered.append([row.low <= true <= row.high for row, true in rows])
            took.append(totals.progress().checks)
            ends = (f"{row.class_name} {row.low:g} to {row.high:g} for {n}" for row, n in rows)
            print(f"{took[-1]} checks, {learnt} photos refitted:", ", ".join(ends), flush=True)
    print(f"median {np.median(took):g} checks; coverage by class {np.mean(covered, axis=0)}")


if __name__ == "__main__":
    main()
