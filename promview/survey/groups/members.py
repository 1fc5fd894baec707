"""The dots of one class all through a survey, and how they sort by their looks."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from promview.arrays import Floats, Ints
from promview.confidence.learning.clusters import clusters, likeness_of
from promview.confidence.learning.likeness import DESCRIPTION
from promview.survey.learning.descriptions import Descriptions
from promview.survey.review.dots import Dot, positions
from promview.survey.review.grid import Crop
from promview.survey.survey import Survey

MOST_SORTED = 10_000  # dots, from a fair choice of photos. Learning carries names to the others.

Standing = dict[str, dict[str, Dot]]  # the dots that count, by photo and then by their own id


@dataclass(frozen=True, eq=False)
class Members:
    """Those that the model gave the class, whatever they are called now, and any that have it."""

    crops: list[Crop]
    looks: Floats  # [N, D]
    group: Ints  # [N] or -1 for one that has no description
    undescribed: dict[str, Floats]  # places [M, 2] by photo


def sort_members(survey: Survey, class_id: str, in_any_case: bool = False) -> Members:
    """They are left in no group while some have no description, unless `in_any_case`."""
    crops: list[Crop] = []
    parts, undescribed, run = [np.zeros((0, DESCRIPTION), np.float32)], {}, survey.run()
    for photo in survey.store.results.sample(run.id, len(survey.photos)) if run else ():
        state = survey.state(photo)
        called = {dot.id for dot in state.frozen_dots if dot.class_id == class_id}
        dots = _counted(survey, photo)
        dots = [dot for dot in dots if dot.class_id == class_id or dot.id in called]
        if dots := dots[: MOST_SORTED - len(crops)]:
            crops += [Crop(photo, dot, 2 * state.dots.reach, None, 0) for dot in dots]
            xy = positions(dots)
            parts.append(Descriptions.unpack(survey.store.results.candidates(photo)).at(xy))
            if (lacking := np.isnan(parts[-1][:, 0])).any():
                undescribed[photo] = xy[lacking]
        if len(crops) == MOST_SORTED:
            break
    values = np.vstack(parts)
    known = ~np.isnan(values[:, 0])
    looks, group = np.zeros((len(crops), 1)), np.full(len(crops), -1)
    if known.any() and (in_any_case or not undescribed):
        own = likeness_of(values[known])
        looks = np.zeros((len(crops), own.shape[1]))
        looks[known], group[known] = own, clusters(own)
    return Members(crops, looks, group, undescribed)


def standing_in(survey: Survey, photos: Iterable[str]) -> Standing:
    return {photo: {dot.id: dot for dot in _counted(survey, photo)} for photo in photos}


def _counted(survey: Survey, photo: str) -> list[Dot]:
    state = survey.state(photo)
    dots = state.dots.all() if survey.photos[photo].has_count else []
    counts = state.scope.contains(positions(dots))
    return [dots[index] for index in np.flatnonzero(counts)]
