"""What a reviewer can decide. Each call is on disk when it returns.

Calls inside one `with survey.step():` are saved and undone together.
"""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import partial
from itertools import compress
from typing import TypeVar

import numpy as np

from promview.errors import PromviewError
from promview.geometry import Area, Point, match
from promview.survey.files.photo_files import describe
from promview.survey.review.decisions import (
    SHARING,
    Add,
    Change,
    Confirm,
    Corners,
    Decision,
    DefineClass,
    DropClass,
    Exclude,
    Frame,
    ImportDots,
    Include,
    Move,
    Redo,
    Relabel,
    Remove,
    Replayed,
    Review,
    ReviewPhoto,
    Settle,
    SurveyClass,
    Undo,
    UndoOrRedo,
    Unsure,
)
from promview.survey.review.dots import Dot, positions
from promview.survey.review.state import PhotoState, on_photo
from promview.survey.store.log import Entry, new_id
from promview.survey.survey import Survey

Mark = tuple[float, float, str]  # x, y, class id

_Change = TypeVar("_Change", bound=Change)
_REAL_SHARE = 0.1  # of an unsure area's mass, for a class's interval to stay open


def add_dot(survey: Survey, photo: str, x: float, y: float, class_id: str) -> Dot:
    return add_dots(survey, photo, [(x, y, class_id)])[0]


def add_dots(survey: Survey, photo: str, marks: Iterable[Mark]) -> list[Dot]:
    dots = _new_dots(survey, photo, marks)
    if dots:
        _edit(survey, photo, Add, [], dots)
    return dots


def import_dots(survey: Survey, photo: str, marks: Iterable[Mark], in_place_of: list[Dot]) -> None:
    """One decision for them all, since replaying each one looks through the photo's dots."""
    if dots := _new_dots(survey, photo, marks):
        _edit(survey, photo, ImportDots, in_place_of, dots)


def remove_dot(survey: Survey, photo: str, dot_id: str) -> None:
    dot = _dot(survey, photo, dot_id)
    _edit(survey, photo, partial(Remove, classes=_classes(survey, [dot])), [dot], [])


def relabel_dot(survey: Survey, photo: str, dot_id: str, class_id: str) -> None:
    """Giving a dot the class that it has confirms it."""
    dot = _dot(survey, photo, dot_id)
    _require_classes(survey, [class_id])
    if class_id == dot.class_id:
        _edit(survey, photo, Confirm, [dot], [dot])
    else:
        _edit(survey, photo, Relabel, [dot], [dot._replace(class_id=class_id, origin="person")])


def move_dot(survey: Survey, photo: str, dot_id: str, x: float, y: float) -> None:
    dot = _dot(survey, photo, dot_id)
    (moved,) = _new_dots(survey, photo, [(x, y, dot.class_id)])
    _edit(survey, photo, Move, [dot], [moved._replace(id=dot.id)])


def settle(
    survey: Survey,
    photo: str,
    area: Area,
    marks: Iterable[Mark] | None = None,
    *,
    keeps_unsure: bool = False,
) -> Entry[Review]:
    """Vouch for everything in an area: its dots as they stand, or those of `marks` inside it."""
    return _review(survey, photo, partial(Settle, keeps_unsure=keeps_unsure), area, marks)


def review_photo(
    survey: Survey,
    photo: str,
    marks: Iterable[Mark] | None = None,
    classes: Collection[str] | None = None,
) -> Entry[Review]:
    """Mark everything inside the frame as reviewed, with its dots as they stand or with `marks`.

    Without `marks`, that is only the photo's own ground. Unsure areas stay unsure unless `marks`
    replace the dots. With `classes`, only those were looked for: see `replaced_by`.
    """
    state = _state(survey, photo)
    exclusions = tuple(key for key, exclusion in state.exclusions.items() if exclusion.area)
    keeps_unsure = marks is None or leaves_unsure(state, classes)
    kind = partial(ReviewPhoto, keeps_unsure=keeps_unsure, exclusions=exclusions)
    area = state.frame or state.whole
    return _review(
        survey, photo, kind, area if marks is not None else state.own_part(area), marks, classes
    )


def leaves_unsure(state: PhotoState, classes: Collection[str] | None) -> bool:
    """Whether an unsure area may hold something other than these classes."""
    unsure = {each for flag in state.flags.values() for each in flag.classes} - state.dropped
    return classes is not None and not unsure.issubset(classes)


def replaced_by(
    marks: Sequence[Mark], classes: Collection[str], dots: Sequence[Dot], reach: float
) -> list[Dot]:
    """The dots of these classes, and any other on an object that only a mark gives one of them."""
    own = [dot for dot in dots if dot.class_id in classes]
    others = [dot for dot in dots if dot.class_id not in classes]
    xy = np.array([mark[:2] for mark in marks]).reshape(-1, 2)
    spare = np.delete(xy, match(positions(own), xy, reach)[1], axis=0) if others else xy[:0]
    return own + [others[index] for index in match(positions(others), spare, reach)[0]]


def _review(
    survey: Survey,
    photo: str,
    kind: Callable[..., Review],
    area: Area,
    marks: Iterable[Mark] | None,
    classes: Collection[str] | None = None,
) -> Entry[Review]:
    dots = _state(survey, photo).dots
    before = after = dots.inside(area)
    if marks is not None:
        given = _new_dots(survey, photo, marks)
        after = [given[i] for i in np.flatnonzero(area.contains(positions(given)))]
        if classes is not None:
            before = replaced_by([dot[1:4] for dot in after], classes, before, dots.reach)
        # A mark on an object that has a dot carries that dot's id on.
        for old, new in zip(*match(positions(before), positions(after), dots.reach), strict=True):
            unchanged = before[old][1:4] == after[new][1:4]
            after[new] = before[old] if unchanged else after[new]._replace(id=before[old].id)
    looked_for = _classes(survey, after) if classes is None else tuple(sorted(classes))
    kind = partial(kind, classes=looked_for)
    return _change(survey, photo, kind, area, True, before, after)


def _classes(survey: Survey, dots: list[Dot]) -> tuple[str, ...]:
    return tuple(sorted({each.id for each in survey.classes} | {dot.class_id for dot in dots}))


def mark_unsure(survey: Survey, photo: str, area: Area, at: Point | None = None) -> Entry[Unsure]:
    """Leave an area open. Settling any area that holds `at`, a place inside it, closes it."""
    state = _state(survey, photo)
    mass = state.mass_in(area)
    classes = {dot.class_id for dot in state.dots.inside(area)}
    classes |= set(compress(state.model_classes, mass > _REAL_SHARE * mass.sum()))
    possible = sorted(classes or (each.id for each in survey.classes))
    return survey.record(Unsure(area.corners, at or area.inner_point(), possible), photo)


def set_frame(
    survey: Survey, photo: str | None, frame: Area | None, size: tuple[int, int] | None = None
) -> None:
    """Count only inside `frame`, or everywhere, in one photo or (with None) in all of them.

    A frame for all is for the photos of `size` or, without one, for those that it lies on. The
    others have no count until they get a frame.
    """
    if frame and not frame.size > 0:
        raise PromviewError("The frame has no area. Draw it again.")
    on = _state(survey, photo).size if photo and frame else size
    if frame and on and not on_photo(frame, on):
        raise PromviewError(f"The frame lies outside the {on[0]} × {on[1]} photo.")
    before = survey.state(photo).frame if photo else common_frame(survey)
    must_fit = bool(frame and not on)
    survey.record(
        Frame(_corners(before), _corners(frame), size if frame else None, must_fit), photo
    )


def common_frame(survey: Survey) -> Area | None:
    """The frame that was last set for all photos."""
    frames = [entry for entry in survey.log.live(Frame) if entry.photo is None]
    return frames[-1].decision.area if frames else None


def exclude(survey: Survey, photo: str, area: Area | None, reason: str) -> Entry[Exclude]:
    """Leave an area, or (with None) the whole photo, out of every count."""
    if not reason.strip():
        raise PromviewError("Give a reason for leaving this out; it goes into the export.")
    return survey.record(Exclude(_corners(area), reason.strip()), photo)


def include(survey: Survey, photo: str, exclusion: str) -> None:
    """Lift an exclusion, named by its key in PhotoState.exclusions."""
    survey.record(Include(exclusion), photo)


def define_class(
    survey: Survey,
    name: str,
    colour: str = "",
    key: str = "",
    scientific_name: str = "",
    class_id: str | None = None,
) -> str:
    """Add a class, or change the one with `class_id`. Returns its id."""
    name, table = " ".join(name.split()), survey.class_table
    if not name:
        raise PromviewError("A class needs a name.")
    if colour and not re.fullmatch("#[0-9a-fA-F]{6}", colour):
        raise PromviewError(f"{colour} is not a colour such as #56b4e9.")
    in_use = {each.id: each for each in survey.classes}
    if any(c.name.casefold() == name.casefold() and c.id != class_id for c in in_use.values()):
        raise PromviewError(f"There is a class called {name} already.")
    if class_id and table.find(name) in survey.dropped - {class_id}:
        raise PromviewError(f"{name} is the name of a class that was dropped. Choose another.")
    if class_id is None:
        dormant = table.find(name)
        class_id = dormant if dormant and dormant not in in_use else table.new_id(name)
    defined = SurveyClass(class_id, name, colour, key, scientific_name.strip())
    with survey.step():
        table.put(defined)
        survey.record(DefineClass(in_use.get(class_id), defined))
        if class_id in survey.dropped:
            survey.record(DropClass(class_id, False))
    return class_id


def drop_class(survey: Survey, class_id: str) -> None:
    """Stop counting a class. Undoing that, or defining it again, brings its dots back."""
    _require_classes(survey, [class_id])
    survey.record(DropClass(class_id, True))


def undo(survey: Survey) -> list[Entry[Decision]]:
    """Take back the latest step, and return its entries; none where there is nothing to undo."""
    return _undo_or_redo(survey, survey.log.step_to_undo(), Undo)


def redo(survey: Survey) -> list[Entry[Decision]]:
    return _undo_or_redo(survey, survey.log.step_to_redo(), Redo)


def _undo_or_redo(
    survey: Survey, step: str | None, kind: type[UndoOrRedo]
) -> list[Entry[Decision]]:
    if step is None:
        return []
    entries = survey.log.of_step(step)
    with survey.step():
        survey.record(kind(step))
        survey.log.set_undone(step, kind is Undo)
        for photo in {entry.photo for entry in entries if entry.is_a(Replayed)}:
            survey.invalidate(photo)
        survey.share_again(entry.photo for entry in entries if entry.is_a(*SHARING))
    return entries


def _corners(area: Area | None) -> Corners | None:
    return area.corners if area else None


def _state(survey: Survey, photo: str) -> PhotoState:
    """A decision is about one picture, so a photo that no model has read is read first."""
    if survey.photos[photo].sha256 is None:
        describe(survey, photo)
    return survey.state(photo)


def _dot(survey: Survey, photo: str, dot_id: str) -> Dot:
    dot = survey.state(photo).dots.get(dot_id)
    if dot is None:
        raise PromviewError("That dot is no longer there.")
    return dot


def _require_classes(survey: Survey, class_ids: Iterable[str]) -> None:
    if unknown := set(class_ids) - (survey.class_table.names().keys() - survey.dropped):
        raise PromviewError(f"The survey has no class called {min(unknown)}.")


def _new_dots(survey: Survey, photo: str, marks: Iterable[Mark]) -> list[Dot]:
    width, height = _state(survey, photo).size
    dots = []
    for x, y, class_id in marks:
        if not (0 <= x <= width and 0 <= y <= height):
            raise PromviewError(f"({x:g}, {y:g}) is outside the {width} × {height} photo.")
        # The right and bottom edges belong to no area, so a dot on one moves just inside.
        x, y = min(float(x), width - 0.001), min(float(y), height - 0.001)
        dots.append(Dot(new_id(), x, y, class_id, "person", True))
    _require_classes(survey, (dot.class_id for dot in dots))
    return dots


def _edit(
    survey: Survey, photo: str, kind: Callable[..., Change], before: list[Dot], after: list[Dot]
) -> None:
    xy, reach = positions([*before, *after]), survey.state(photo).dots.reach
    corner, extent = xy.min(axis=0) - reach / 2, np.ptp(xy, axis=0) + reach
    area = Area.rectangle(*corner.round(2), *extent.round(2))
    _change(survey, photo, kind, area, False, before, after)


def _change(
    survey: Survey,
    photo: str,
    kind: Callable[..., _Change],
    area: Area,
    complete: bool,
    before: list[Dot],
    after: list[Dot],
) -> Entry[_Change]:
    dots = survey.state(photo).dots
    taken = {dot.id for dot in before}
    nearby = [dot for dot in dots.around(area.box, 2 * dots.reach) if dot.id not in taken]
    checked = [dot._replace(checked=True) for dot in after]
    return survey.record(kind(area.corners, complete, before, checked, nearby, dots.reach), photo)
