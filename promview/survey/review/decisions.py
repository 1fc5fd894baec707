"""Every kind of decision that the log can hold.

Each `tag` and `name` is the file format, and is hashed: it never changes, whatever the class or
field is called here. A field that is added later needs a default.
"""

from collections.abc import Iterable
from enum import StrEnum
from functools import cache, cached_property
from typing import ClassVar, NamedTuple

from msgspec import Struct, field

from promview.geometry import Area, Box, Point
from promview.survey.review.dots import Dot

Corners = tuple[Point, ...]


class Decision(Struct, frozen=True, omit_defaults=True, dict=True):
    undoable: ClassVar[bool] = True


class Event(Decision, frozen=True):
    """What has happened cannot be undone."""

    undoable = False


class Replayed(Decision, frozen=True):
    """Changes a photo's state."""


class Judgement(Replayed, frozen=True):
    """A person's word on the objects in an area."""

    corners: Corners = field(name="area")

    @cached_property
    def area(self) -> Area:
        return Area(self.corners)


class Change(Judgement, frozen=True):
    """The dots that a person took away, those they left, and the untouched ones around them."""

    complete: bool = field(name="complete")  # whether `after` is everything in the area
    before: list[Dot] = field(name="before")
    after: list[Dot] = field(name="after")
    nearby: list[Dot] = field(name="nearby")
    reach: float = field(name="reach")  # pixels within which two dots can be one object
    # Those that the person was looking for, where the change says that something is absent. Reviews
    # of format 1 did not say, so a log fills them in as it is read; see `Log.date_reviews`.
    classes: tuple[str, ...] | None = field(name="classes", default=None)

    def speaks_of(self, class_id: str) -> bool:
        return self.classes is None or class_id in self.classes


class Add(Change, frozen=True, tag="add"): ...


class Remove(Change, frozen=True, tag="remove"): ...


class Relabel(Change, frozen=True, tag="relabel"): ...


class Move(Change, frozen=True, tag="move"): ...


class Confirm(Change, frozen=True, tag="confirm"): ...


class ImportDots(Change, frozen=True, tag="import"): ...


class Review(Change, frozen=True):
    """Vouches that every object of these classes in the area has its dot."""

    keeps_unsure: bool = field(name="keeps_unsure", default=False)


class Settle(Review, frozen=True, tag="settle"): ...


class ReviewPhoto(Review, frozen=True, tag="review photo"):
    exclusions: tuple[str, ...] = field(name="exclusions", default=())  # which were not looked at


class Flag(Judgement, frozen=True):
    """Holds an area open until someone settles an area that holds `at`."""

    at: Point = field(name="at")
    classes: list[str] = field(name="classes")  # that it may hold
    note: str = field(name="note", default="")


class Unsure(Flag, frozen=True, tag="unsure"): ...


class Dispute(Flag, frozen=True, tag="dispute"):
    undoable = False


class Frame(Replayed, frozen=True, tag="frame"):
    """For one photo, or without one for all. None is the whole photo."""

    before: Corners | None = field(name="before")
    after: Corners | None = field(name="after")
    # Where given, a frame for all photos is only for those of this width and height.
    size: tuple[int, int] | None = field(name="size", default=None)
    # Otherwise, whether it is only for those that it lies on whole. Format 1 let it be clipped.
    must_fit: bool = field(name="must_fit", default=False)

    @cached_property
    def area(self) -> Area | None:
        return Area(self.after) if self.after else None


class DropClass(Replayed, frozen=True, tag="drop class"):
    """The survey does not count this class, anywhere. It is in no table, so never an absence."""

    class_id: str = field(name="class_id")
    dropped: bool = field(name="dropped")  # False takes it up again


class Exclude(Replayed, frozen=True, tag="exclude"):
    corners: Corners | None = field(name="area")  # None: the whole photo
    reason: str = field(name="reason")

    @cached_property
    def area(self) -> Area | None:
        return Area(self.corners) if self.corners else None


class Include(Replayed, frozen=True, tag="include"):
    exclusion: str = field(name="exclusion")  # the id of its entry


class SwitchLearning(Decision, frozen=True, tag="learning"):
    on: bool = field(name="on")


class Regroup(Decision, frozen=True):
    """Changes no dot, only which look-alikes are shown together. It is logged to be undone."""

    class_id: str = field(name="class_id")


class SplitGroup(Regroup, frozen=True, tag="split group"): ...


class JoinGroups(Regroup, frozen=True, tag="join groups"): ...


class SetDetails(Decision, frozen=True, tag="details"):
    values: dict[str, str] = field(name="values")  # empty text clears a field


class FolderRule(Decision, frozen=True, tag="folder rule"):
    levels: list[str] = field(name="levels")  # the field that each folder names, outermost first


class MeasureKind(StrEnum):
    CLASS = "class"
    GROUP = "group"
    RATIO = "ratio"
    SHARE = "share"
    VALUE = "value"  # a total of a value per object
    SPECIES = "species"


class DefineMeasure(Decision, frozen=True, tag="measure"):
    """Something to report that is made of classes. It replaces any earlier one with its id."""

    id: str = field(name="id")
    kind: MeasureKind = field(name="kind")
    title: str = field(name="title", default="")  # if empty, it is named after its classes
    classes: tuple[str, ...] = field(name="classes", default=())
    per: tuple[str, ...] = field(name="per", default=())  # the classes to divide by
    weights: tuple[float, ...] = field(name="weights", default=())  # each class's value per object
    unit: str = field(name="unit", default="")
    removed: bool = field(name="removed", default=False)


class KeepOverlap(Decision, frozen=True, tag="keep overlap"):
    """Both photos count in full. Only surveys of format 1 say so."""

    other_photo: str = field(name="with")


class ShareGround(Decision, frozen=True, tag="share ground"):
    once: bool = field(name="once")  # False: every photo counts in full


class Boundary(Decision, frozen=True, tag="boundary"):
    """It replaces any of its name. Each corner is a photo's id and a place beside that photo."""

    name: str = field(name="boundary")
    corners: tuple[tuple[str, float, float], ...] = field(name="corners")  # none: it is removed
    in_metres: bool = field(name="in_metres", default=False)  # or else in half widths of the photo


class ImportLabels(Decision, frozen=True, tag="labels imported"):
    files: list[str] = field(name="files")
    format: str = field(name="format")
    complete: bool = field(name="complete")


class SurveyClass(Struct, frozen=True):
    id: str = field(name="id")  # its first name, folded, so that two copies of a survey agree on it
    name: str = field(name="name")
    colour: str = field(name="colour")
    key: str = field(name="key")  # "" where the number keys have run out
    scientific_name: str = field(name="scientific_name")


class DefineClass(Event, frozen=True, tag="class"):
    before: SurveyClass | None = field(name="before")
    after: SurveyClass | None = field(name="after")


class Model(Struct, frozen=True):
    name: str = field(name="model")
    checksum: str = field(name="checksum")


class BeginRun(Event, frozen=True, tag="run"):
    run: str = field(name="run")
    before: Model | None = field(name="before")
    after: Model = field(name="after")
    object_size: float | None = field(name="object_size")


class SamePicture(Event, frozen=True, tag="same picture"):
    before: str | None = field(name="before")  # the files' checksums
    after: str = field(name="after")


class Protect(Event, frozen=True, tag="protect"):
    coordinates: str = field(name="coordinates")
    shown: tuple[str, ...] = field(name="shown")


class NameReviewer(Event, frozen=True, tag="reviewer named"):
    """The entry's `who` is a name that a person gave."""


class UndoOrRedo(Event, frozen=True):
    step: str = field(name="step")


class Undo(UndoOrRedo, frozen=True, tag="undo"): ...


class Redo(UndoOrRedo, frozen=True, tag="redo"): ...


class Merge(Event, frozen=True, tag="merge"):
    """Follows their last entry, and names ours, which joins the two chains."""

    head: str = field(name="head")
    reviewers: tuple[list[str], list[str]] = field(name="reviewers")
    # Our class, their class, and how many objects; None is "no object".
    verdicts: list[tuple[str | None, str | None, int]] = field(name="verdicts")
    disputes: int = field(name="disputes")


class Restore(Event, frozen=True, tag="restore"):
    lost: int = field(name="lost")  # entries


class SpotAim(Event, frozen=True, tag="spot aim"):
    class_id: str = field(name="class_id")
    precision: float = field(name="precision")


class SpotDraw(Event, frozen=True, tag="spot draw"):
    """A `sampling.history.Draw`, with its numbers in the order of `classes`."""

    follows: str | None = field(name="after")  # the id of the draw before it
    scope: str = field(name="scope")
    cell: int = field(name="cell")
    box: Box = field(name="box")
    probability: float = field(name="probability")
    place: float = field(name="place")
    open_cells: float = field(name="open_cells")
    classes: list[str] = field(name="classes")
    prediction: list[list[float]] = field(name="prediction")
    spread: list[float] = field(name="spread")
    unseen: list[float] = field(name="unseen")
    precision: dict[str, float] = field(name="precision")  # that earlier checks had reached
    shown: bool = field(name="shown", default=False)  # its dots; format 1 always hid them
    likely: float = field(name="likely", default=0.0)


class SpotPredictions(Event, frozen=True, tag="spot predictions"):
    check: str = field(name="check")
    # A line for each photo that changed: its id, scope, emphasis and sums. As text, ten thousand
    # photos are logged in a tenth of the time that as many lists take.
    photos: list[str] = field(name="photos")


class SecondLook(Event, frozen=True, tag="spot second look"):
    """A cell that was checked with its dots in sight is to be dotted blind."""

    check: str = field(name="check")
    among: list[str] = field(name="among")  # the checks that it was picked from, at random


class Spot(NamedTuple):
    """One object that the surveyor, the model or both see. Each class id is None for "nothing"."""

    x: float
    y: float
    blind: str | None  # what the surveyor dotted before seeing the model's dots
    model: str | None  # the dot that stood here
    answer: str | None
    decided: bool = True


class SpotWork(Decision, frozen=True):
    check: str = field(name="check")  # the id of its draw's entry, or its second look's
    spots: list[tuple[int, Spot]] = field(name="spots")  # those that changed, by their place


class SpotDotting(SpotWork, frozen=True, tag="spot dotting"): ...


class SpotComparing(SpotWork, frozen=True, tag="spot comparing"): ...


class SpotStatus(Decision, frozen=True):
    check: str = field(name="check")


class SpotDone(SpotStatus, frozen=True, tag="spot done"): ...


class SpotSkip(SpotStatus, frozen=True, tag="spot skip"): ...


class SpotResume(SpotStatus, frozen=True, tag="spot resume"): ...


SHARING = SetDetails, KeepOverlap, ShareGround  # these change which photos may share their ground


def dropped_classes(decisions: Iterable[Decision]) -> frozenset[str]:
    last = {each.class_id: each.dropped for each in decisions if isinstance(each, DropClass)}
    return frozenset(class_id for class_id, dropped in last.items() if dropped)


@cache
def actions(*kinds: type[Decision]) -> dict[str, type[Decision]]:
    """These kinds and all kinds of them, by the log's word for each."""
    found = {str(tag): kind for kind in kinds if (tag := kind.__struct_config__.tag)}
    for kind in kinds:
        found |= actions(*kind.__subclasses__())
    return found
