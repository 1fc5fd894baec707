"""How often each answer's 95% interval holds the truth, in simulated surveys of plots.

    python benchmarks/answers.py [--surveys 1000] [--checked 150]

Plots of unequal area hold three classes, and are visited twice. They are a fifth of their site. The
model misses a fifth of the objects, more in some plots than in others, and adds false dots. Spot
checks use the app's own draw and estimator, and a scripted reviewer who is always right.
"""

import argparse
from collections import defaultdict
from types import SimpleNamespace

import numpy as np

from promview.confidence.sampling.cells import Cells, CellTable
from promview.confidence.sampling.draw import draw
from promview.confidence.sampling.fit import fit
from promview.confidence.sampling.history import History
from promview.survey.details.fields import SITE_AREA, Placement
from promview.survey.estimates.answers import Answers
from promview.survey.estimates.checked import checked
from promview.survey.estimates.figures import Checked
from promview.survey.estimates.groupings import Counts, PlacedPhoto
from promview.survey.estimates.measures import Measures
from promview.survey.review.decisions import DefineMeasure, MeasureKind
from promview.survey.statuses import Quantity

# The first class's mean, the gamma shape between plots, and the share of plots that are empty.
GROUNDS = {
    "even": (12, 20, 0),
    "patchy": (12, 2, 0),
    "clumped": (12, 0.5, 0),
    "half empty": (12, 2, 0.5),
    "rare": (0.6, 1, 0),
}
ABUNDANCE, TREND, NECTAR = np.array([1, 0.5, 0.1]), np.array([1.5, 1, 0.7]), (0.3, 1.0, 8.0)
CELLS, CHECKS, SITE_PLOTS = 4, 20, 5
CLASSES = [SimpleNamespace(id=name, name=name, scientific_name=name) for name in "abc"]
MEASURES = Measures(
    CLASSES,
    [
        DefineMeasure("r", MeasureKind.RATIO, "ratio", ("b",), ("a",)),
        DefineMeasure("s", MeasureKind.SHARE, "share", ("b",), ("a", "b", "c")),
        DefineMeasure("v", MeasureKind.VALUE, "value", ("a", "b", "c"), weights=NECTAR),
    ],
)
SHOWN = {
    "mean": ("a", Quantity.PER_PLOT),
    "per m²": ("a", Quantity.PER_M2),
    "site": ("a", Quantity.WHOLE_SITE),
    "change": ("a", Quantity.CHANGE),
    "no change": ("b", Quantity.CHANGE),
    "group": ("All classes", Quantity.PER_PLOT),
    "value": ("value", Quantity.PER_PLOT),
    "ratio": ("ratio", Quantity.PER_PLOT),
    "share": ("share", Quantity.PER_PLOT),
    "ratio’s change": ("ratio", Quantity.CHANGE),
    "species": ("Species", Quantity.PER_PLOT),
    "species’ change": ("Species", Quantity.CHANGE),
    **{
        f"{name} total": (name, Quantity.TOTAL)
        for name in ("All classes", "value", "ratio", "share")
    },
}


def plots_of(ground, plots, random):
    """Areas [plots], and the true objects and the model's dots [plots, visits, cells, classes]."""
    mean, shape, empty = GROUNDS[ground]
    area = random.uniform(0.7, 1.3, plots)
    level = random.gamma(2 * shape, 0.5 / shape, (plots, 1, 1, 1))  # shared by the classes
    level = level * random.gamma(2 * shape + 1, 1 / (2 * shape + 1), (plots, 1, 1, 3))
    level *= ((random.random(plots) >= empty) / (1 - empty) * area)[:, None, None, None]
    visits = np.array([np.ones(3), TREND])[:, None] * random.gamma(25, 0.04, (plots, 2, 1, 3))
    truth = random.poisson(np.repeat(mean * ABUNDANCE * level * visits / CELLS, CELLS, axis=2))
    found = random.binomial(truth, random.beta(12, 3, (plots, 2, 1, 1)))
    return area, truth, found + random.poisson(0.05 * mean * ABUNDANCE / CELLS, truth.shape)


def figures(counts):
    """[..., M] of counts [..., classes]: what is divided, and what it is divided by."""
    values = MEASURES.values(counts.reshape(-1, 3).astype(float)).reshape(*counts.shape[:-1], -1)
    return values, counts @ MEASURES.per + ~MEASURES.per.any(axis=0)


def targets(objects):
    """What each quantity should be at the second visit, on ground with very many plots."""
    top, bottom = (each.mean(axis=0) for each in figures(objects.sum(axis=2)))
    mean = top / bottom
    return {
        Quantity.PER_PLOT: mean[1],
        Quantity.PER_M2: mean[1],
        Quantity.CHANGE: mean[1] - mean[0],
    }


def answers_for(area, dots, exact, site, site_area, check):
    photos = [
        PlacedPhoto(
            f"{plot} {visit}",
            "",
            None,
            Placement(str(site[plot]), str(plot), str(visit), visit),
            {SITE_AREA: str(site_area[site[plot]])},
            True,
            area[plot],
        )
        for plot in range(len(area))
        for visit in (1, 2)
    ]
    counts = dots.reshape(-1, 3).astype(float)
    return Answers(
        Counts(photos, counts, np.broadcast_to(exact, counts.shape), []), MEASURES, check
    )


def unchecked(grouped, measures):
    none = np.full((len(grouped.groups), len(measures.all)), np.nan)
    return Checked(none, none, none, none > 0)


def spot_checked(truth, dots, random):
    """From [photos, cells, classes]: the counts after the checks, which are exact, and a check."""
    settled = np.zeros(dots.shape[:2], bool)

    def cells(photo):
        left, true = ~settled[photo], truth[photo].astype(float)
        own = dots[photo] * left[:, None] * 1.0
        return Cells(true * ~left[:, None], own, own, 0 * own, left, ~left)

    table, history, found = CellTable([*map(cells, range(len(dots)))]), History(len(dots), 3), []
    for _ in range(CHECKS):
        history.add(drawn := draw(table, history, random, None))
        found.append(truth[drawn.photo, drawn.cell])
        settled[drawn.photo, drawn.cell] = True
        table.revise(drawn.photo, cells(drawn.photo))
    fitted = fit(table, history, np.array(found, float))

    def check(grouped, measures):
        return checked(table, fitted, grouped.group, len(grouped.groups), measures)

    return (
        np.where(settled[..., None], truth, dots).sum(axis=1),
        settled.all(axis=1)[:, None],
        check,
    )


def score(answers, grouping, wanted, scores):
    """`wanted` gives the truth [M] for a group's name and a quantity."""
    place = {measure.name: at for at, measure in enumerate(MEASURES.all)}
    for answer in answers.by(grouping, *Quantity):
        if answer.round == 2 and answer.low is not None:
            truth = wanted(answer.group, answer.quantity)[place[answer.measure.name]]
            held = answer.low - 1e-4 <= truth <= answer.high + 1e-4
            scores[answer.measure.name, answer.quantity].append(held)


def simulate(ground, plots, surveys, counting):
    """Whether each interval held, by measure and quantity."""
    random, scores = np.random.default_rng(plots), defaultdict(list)
    side = 2 if counting == "unchecked, of the dots" else 1  # the dots, or the truth
    wider = targets(plots_of(ground, 200_000, random)[side])
    area, *objects = plots_of(ground, surveys * plots * SITE_PLOTS, random)
    area = area.reshape(surveys, SITE_PLOTS, plots)
    truth, dots = (each.reshape(*area.shape, 2, CELLS, 3) for each in objects)
    aimed = (truth, dots)[side - 1][:, :, :, 1].sum(axis=(2, 3))  # [surveys, SITE_PLOTS, classes]

    def wanted(survey, quantity):
        if quantity in wider:
            return wider[quantity]
        top, bottom = figures(
            aimed[survey, : 1 if quantity == Quantity.TOTAL else None].sum(axis=0)
        )
        return top / np.where(bottom > 0, bottom, np.nan)

    if counting != "spot checks":  # all the surveys at once, each as a site
        exact = counting == "fully reviewed"
        counts, site = (
            (truth if exact else dots)[:, 0].sum(axis=3),
            np.arange(surveys).repeat(plots),
        )
        made = answers_for(
            area[:, 0].ravel(), counts, exact, site, area.sum(axis=(1, 2)), unchecked
        )
        score(made, "site", lambda site, quantity: wanted(int(site), quantity), scores)
        return {key: held for key, held in scores.items() if key[1] != Quantity.TOTAL}
    site = np.arange(plots) % 2  # two sites, so that their sum is scored too
    for survey in range(surveys):
        photos = (each[survey, 0].reshape(-1, CELLS, 3) for each in (truth, dots))
        counts, exact, check = spot_checked(*photos, random)
        areas = np.bincount(site, area[survey].sum(axis=0))
        made = answers_for(area[survey, 0], counts, exact, site, areas, check)
        score(made, "survey", lambda _, quantity, at=survey: wanted(at, quantity), scores)
    return scores


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--surveys", type=int, default=1000)
    parser.add_argument("--checked", type=int, default=150, help="surveys with spot checks")
    options = parser.parse_args()
    print(f"| counting | ground | plots | {' | '.join(SHOWN)} |")
    for counting, surveys, sizes in (
        ("fully reviewed", options.surveys, (3, 5, 10, 30)),
        ("unchecked, of the dots", options.surveys, (10,)),
        ("unchecked, of the truth", options.surveys, (10,)),
        ("spot checks", options.checked, (6, 30)),
    ):
        for ground in GROUNDS if surveys else ():
            for plots in sizes:
                scores = simulate(ground, plots, surveys, counting)
                held = (
                    f"{np.mean(scores[k]):.2f}" if scores.get(k) else "–" for k in SHOWN.values()
                )
                print(f"| {counting} | {ground} | {plots} | {' | '.join(held)} |", flush=True)


if __name__ == "__main__":
    main()
