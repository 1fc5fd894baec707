"""What a survey's decisions can teach a model.

Every dot that a person placed or confirmed teaches "one here". Only an area that a person has
vouched for teaches "nothing here", and only if it was looked at with every class in mind.
"""

from dataclasses import dataclass

import numpy as np

from promview.errors import PromviewError
from promview.geometry import Area
from promview.models.cards.catalogue import read_card
from promview.models.counters.counter import Choice
from promview.photos.labels import LabelledPhoto
from promview.survey.review.decisions import Change
from promview.survey.review.dots import Dot, positions
from promview.survey.statuses import FileStatus
from promview.survey.survey import Survey

_SIZES, _DOT_SIZES = "object_sizes", "dot sizes"  # the survey's settings


@dataclass(frozen=True)
class Example:
    """One photo's share."""

    dots: list[Dot]
    vouched: list[tuple[Area, frozenset[str]]]  # in order, each with the classes looked for
    ignored: tuple[Area, ...]


def known_to(survey: Survey, base: str | None) -> dict[str, str]:
    """The survey's classes that a model counts, by id, each with its name in the model."""
    names = read_card(Choice(base)).classes if base else ()
    return {id: name for name in names if (id := survey.class_table.find(name))}


def labelled_photos(
    survey: Survey, base: str | None = None, examples_only: bool = False
) -> list[LabelledPhoto]:
    """A class of `base`, the model being adapted, goes by its name there, even if renamed.

    With `examples_only`, there are only the dots of other classes, and no area is complete.
    """
    known, folder = known_to(survey, base), survey.folder
    names = survey.class_table.names() | known
    sizes, dragged = object_sizes(survey), dot_sizes(survey)
    photos = sorted((survey.photos[id] for id in survey.log.photos()), key=lambda p: p.position)
    examples = [(photo, found) for photo in photos if (found := _example(survey, photo.id))]
    dotted = {dot.class_id for _, example in examples for dot in example.dots}
    labelled = []
    for photo, example in examples:
        dots = [dot for dot in example.dots if not (examples_only and dot.class_id in known)]
        vouched = [] if examples_only else example.vouched
        complete = tuple(dict.fromkeys(area for area, seen in vouched if seen >= dotted))
        widths = np.array([dragged.get(d.id, sizes.get(d.class_id, np.nan)) for d in dots])
        if complete or dots:
            labelled.append(
                LabelledPhoto(
                    folder / photo.path,
                    photo.path,
                    positions(dots),
                    tuple(names[dot.class_id] for dot in dots),
                    np.column_stack([widths, widths]),
                    complete,
                    example.ignored,
                )
            )
    if not any(photo.classes for photo in labelled):
        raise PromviewError("Nobody has placed or confirmed a dot in this survey yet.")
    return labelled


def scientific_names(survey: Survey) -> dict[str, str]:
    return {each.name: each.scientific_name for each in survey.classes if each.scientific_name}


def object_sizes(survey: Survey) -> dict[str, float]:
    """A typical object's width in pixels, by class id, where it has been measured."""
    return dict(survey.setting(_SIZES, {}))


def set_object_size(survey: Survey, class_id: str, size: float | None) -> None:
    others = {key: value for key, value in object_sizes(survey).items() if key != class_id}
    survey.set_setting(_SIZES, others | ({class_id: round(size, 1)} if size else {}))


def dot_sizes(survey: Survey) -> dict[str, float]:
    """The width that was dragged across each example, by its dot's id."""
    return dict(survey.setting(_DOT_SIZES, {}))


def set_dot_size(survey: Survey, dot_id: str, size: float) -> None:
    survey.set_setting(_DOT_SIZES, dot_sizes(survey) | {dot_id: round(size, 1)})


def _example(survey: Survey, photo: str) -> Example | None:
    # Dots do not belong to a picture that has changed under them.
    if (
        not any(survey.log.of_photo(photo, Change))
        or survey.photos[photo].file != FileStatus.PRESENT
    ):
        return None
    if (state := survey.state(photo)).excluded is not None:
        return None
    unsure = [flag.area for flag in state.flags.values()]
    dots = list(state.dots.own.values())
    xy = positions(dots)
    sure = state.whole_scope.contains(xy)
    for area in unsure:
        sure &= ~area.contains(xy)
    dots = [dots[index] for index in np.flatnonzero(sure)]
    vouched = [
        (part, frozenset(review.classes or ()))
        for review in state.reviews
        for part in _within(review.area, state.frame)
    ]
    if not dots and not vouched:
        return None
    return Example(dots, vouched, (*state.scope.excluded, *unsure))


def _within(area: Area, frame: Area | None) -> list[Area]:
    """The parts of an area inside the frame, beyond which nobody is asked to dot."""
    return [area] if frame is None or area == frame else area.intersection(frame)
