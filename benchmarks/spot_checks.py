"""Simulate spot-check surveys with the app's own draw and estimator, beside DISCount.

    python benchmarks/spot_checks.py DATA [--cases sky reeds seals thermal blind] [--surveys 200]

DATA holds bird-tiles/, seals/ and thermal/. A scripted reviewer answers from the labels. Nothing
is learnt here; spot_check_learning.py has that. `--work DIR` keeps the counted surveys for reuse.

DISCount gets draws of its own for each class, while the app's one set serves them all.
"""

import argparse
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np
from spot_check_cases import populations
from spot_check_surveys import BEHAVIOURS, aimed

CASES = ("seals", "blind", "sky", "thermal", "reeds")
Z = 1.96


def discount(population, checks, surveys=2000):
    """Its exact variance, and its usual interval's mean width and coverage, each [C].

    It gets a draw of its own for each class.
    """
    random, figures = np.random.default_rng(0), []
    for truth, dots in zip(*population.tiles[:2].mT, strict=True):
        chance = np.maximum(dots, population.floor) / np.maximum(dots, population.floor).sum()
        each = (truth / chance)[random.choice(len(truth), (surveys, checks), p=chance)]
        reach = Z * each.std(axis=1, ddof=1) / np.sqrt(checks)
        covered = np.abs(each.mean(axis=1) - truth.sum()) <= reach
        variance = ((truth**2 / chance).sum() - truth.sum() ** 2) / checks
        figures.append([variance, 2 * reach.mean(), covered.mean()])
    return np.transpose(figures)


def simulate(population, surveys, behaviours=BEHAVIOURS):
    looks = defaultdict(list)
    for behaviour in behaviours:
        for seed in range(surveys):
            for name, look in behaviour(population, (seed, BEHAVIOURS.index(behaviour))):
                looks[name].append(look)
    return {name: np.array(found) for name, found in looks.items()}


def coverage(looks):
    """[C], from looks [surveys, 3, G, C]. An interval left empty counts as a miss."""
    return ((looks[:, 1] <= 1e-6) & (looks[:, 2] >= -1e-6)).mean(axis=(0, 1))


def report(population, looks, figures):
    """Print one population's figures, and add to those that are summed up at the end."""
    totals = population.tiles[0].sum(axis=0)
    print(f"\n{population.name}: {', '.join(population.classes)}; true totals {totals}")
    for name, found in looks.items():
        if name == "effort":
            took, forecast, again, work = np.median(found, axis=0)
            print(
                f"  {population.aim} within {population.precision:.0%}: median {took:.0f} checks"
                f" ({took / population.tiles.shape[1]:.0%} of the ground; forecast {forecast:.0f}),"
                f" {again:.0f} second looks, {work:.0f} clicks and keys"
            )
            continue
        figures["coverage, overlooking" if "overlooks" in name else "coverage"] += [
            *coverage(found)
        ]
        widths = (found[:, 2] - found[:, 1]).mean(axis=(0, 1))
        line = f"  {name:28} coverage {coverage(found)}  width {widths.round()}"
        if name.endswith(" checks"):
            squared = (found[:, 0, 0] ** 2).mean(axis=0)  # bias counts against us
            variance, width, covered = discount(population, int(name.split()[0]))
            excess = widths / (2 * Z * np.sqrt(squared))
            figures["variance ÷ DISCount's"] += [*squared / variance]
            figures[f"width ÷ real error, {name}"] += [*excess]
            figures[f"width ÷ DISCount's, {name}"] += [*widths / width]
            line += (
                f" ÷ real error {excess}  bias {found[:, 0, 0].mean(axis=0) / totals}\n"
                f"  {'  DISCount':28} coverage {covered}  width {width.round()}"
                f"  our variance ÷ its {squared / variance}"
            )
        if found.shape[1] > 3:
            ours, dots = np.abs(found[:, [0, 3]]).mean(axis=(0, 2))
            figures[f"error ÷ the dots', {name}"] += [*ours / dots]
            line += f"  mean error {ours}, of the dots {dots}"
        print(line, flush=True)


def blind(population, surveys):
    """Coverage once the app says that the precision is reached, with the model blind somewhere."""
    print(f"\n{population.name}, stopping at {population.aim} within {population.precision:.0%}")
    for name, spots in population.blind_spots().items():
        for swept in True, False:
            covered, took = [], []
            for photos in spots:
                blinded = population.blind_on(photos, swept)
                for seed in range(max(surveys // len(spots), 1)):
                    survey = aimed(blinded, (seed, len(took)))
                    survey.until_reached()
                    covered.append(coverage(survey.look()[None])[survey.focus])
                    took.append(len(survey.found))
            print(
                f"  blind on {name}, {'with' if swept else 'without'} the sweep: coverage"
                f" {np.mean(covered):.3f}, median {np.median(took):.0f} checks; at the worst place"
                f" {np.reshape(covered, (len(spots), -1)).mean(axis=1).min():.2f}",
                flush=True,
            )


def sum_up(figures):
    print()
    for name, found in figures.items():
        mean = np.exp(np.log(found).mean())
        print(f"{name}: geometric mean {mean:.3f}, from {min(found):.3f} to {max(found):.3f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--cases", nargs="+", choices=CASES, default=CASES)
    parser.add_argument("--surveys", type=int, default=200)
    parser.add_argument("--part", default="test", help="or calibration, to tune on")
    parser.add_argument("--work", type=Path)
    options = parser.parse_args()
    np.set_printoptions(precision=3, suppress=True)
    figures = defaultdict(list)
    with tempfile.TemporaryDirectory() as scratch:
        places = options.data, options.part, options.work or Path(scratch)
        for case in options.cases:
            for population in populations("seals" if case == "blind" else case, *places):
                if case == "blind":
                    blind(population, options.surveys)
                else:
                    report(population, simulate(population, options.surveys), figures)
    sum_up(figures)


if __name__ == "__main__":
    main()
