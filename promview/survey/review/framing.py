"""Going through the photos with the frame that was found in each, for a person to accept."""

from pathlib import Path

from promview.errors import PromviewError
from promview.events import Event
from promview.geometry import Area
from promview.photos.quadrats.found import FoundFrame
from promview.photos.quadrats.perspective import is_convex_four
from promview.survey.details import quadrats
from promview.survey.review.decisions import Frame, Judgement
from promview.survey.review.navigator import Navigator
from promview.survey.survey import Survey
from promview.wording import counted

_TRIED = 5  # photos, which show whether a survey has frames
_AHEAD = 3  # photos searched before they are come to
_DECLINED = "frames declined"  # the survey's setting


class Framing:
    """Search the photo that is `wanted`, on any thread, and report it with `searched`."""

    def __init__(self, survey: Survey, navigator: Navigator) -> None:
        self._survey, self._navigator = survey, navigator
        self.updated: Event[()] = Event()
        self.noticed: Event[()] = Event()  # once, if the photos turn out to have frames
        self.said: Event[str] = Event()
        self.active = False
        self.is_accepting_all = False
        self._found: dict[str, FoundFrame | None] = {}
        self._waiting: dict[str, str] = {}  # the path of each photo still to be settled, by id
        self._step: str | None = None  # of accepting all
        self._trials: dict[str, str] = {}
        if not (survey.log.latest(1, Frame) or survey.setting(_DECLINED)):
            spread = range(0, len(survey.photos), len(survey.photos) // _TRIED + 1)
            some = (photo for start in spread for photo in survey.photos.page(start, 1))
            self._trials = {photo.id: photo.path for photo in some if photo.map is None}
        navigator.moved.connect(self._moved)

    @property
    def left(self) -> int:
        return len(self._waiting)

    @property
    def is_first_thing(self) -> bool:
        """Whether nothing has been reviewed, so that beginning interrupts nobody."""
        return not (self._navigator.region or self._survey.log.latest(1, Judgement, Frame))

    @property
    def is_searching(self) -> bool:
        return self._own is None and self._navigator.photo not in self._found

    @property
    def proposal(self) -> Area | None:
        """For the photo in view: the frame that it was given, or else the one found."""
        photo = self._navigator.photo
        found = self._found.get(photo)
        return self._own or (quadrats.outline(self._survey, photo, found) if found else None)

    @property
    def is_guessed(self) -> bool:
        """Whether a side of the proposal lies wholly beyond the photo."""
        found = self._found.get(self._navigator.photo)
        return bool(self._own is None and found and not found.seen.all())

    @property
    def _own(self) -> Area | None:
        return None if self._navigator.photo in self._waiting else self._navigator.state.frame

    def wanted(self) -> tuple[str, Path] | None:
        paths = self._trials
        if self.active:
            photo = self._survey.photos[self._navigator.photo]
            ahead = self.left if self.is_accepting_all else _AHEAD
            paths = {photo.id: photo.path} | dict(list(self._waiting.items())[:ahead])
        unsearched = (each for each in paths if each not in self._found)
        return next(((each, self._survey.folder / paths[each]) for each in unsearched), None)

    def searched(self, photo: str, found: FoundFrame | None) -> None:
        self._found[photo] = found
        # One photo among several may only look framed, as by a car park's lines.
        framed = sum(each is not None for each in self._found.values())
        if self._trials and framed > (len(self._trials) > 2):
            self._trials = {}
            self.noticed.emit()
        elif self.active:
            self.updated.emit()

    def begin(self) -> None:
        self._trials = {}
        self._navigator.show_photo(self._navigator.photo)
        self.active = True
        self.catch_up()

    def catch_up(self) -> None:
        """With an undo, or with frames that were set in another way."""
        if self.active:
            self.is_accepting_all = False
            self._waiting = {photo.id: photo.path for photo in quadrats.unframed(self._survey)}
            self.updated.emit()

    def end(self) -> None:
        if self.active:
            self.active = self.is_accepting_all = False
            self.updated.emit()

    def decline(self) -> None:
        """Frames are then not offered again unasked."""
        self._survey.set_setting(_DECLINED, True)
        self.end()

    def accept(self, frame: Area | None) -> None:
        """For the photo in view. With None, all of it counts."""
        if frame and len(frame.corners) == 4 and not is_convex_four(frame):
            raise PromviewError("The frame’s sides cross or fold in. Drag each corner to its own.")
        if frame is None or frame != self._own:
            quadrats.accept(self._survey, self._navigator.photo, frame)
        self.skip()

    def skip(self) -> None:
        self._waiting.pop(self._navigator.photo, None)
        self._go_on()

    def accept_all(self) -> None:
        """Those that are whole, as one step to undo. Call `accept_next` until it has no more."""
        self.is_accepting_all, self._step = True, None
        self.updated.emit()

    def accept_next(self) -> bool:
        """False where it must wait for a search, or has finished."""
        if not self.is_accepting_all:
            return False
        for photo in self._waiting:
            if photo not in self._found:
                return False
            if (found := self._found[photo]) and found.is_whole:
                with self._survey.step(self._step) as self._step:
                    quadrats.accept(self._survey, photo, found.area())
                del self._waiting[photo]
                self.updated.emit()
                return True
        self.is_accepting_all = False
        self._go_on()
        return False

    def _go_on(self) -> None:
        if self._waiting:
            self._navigator.show_photo(next(iter(self._waiting)))
            return
        self.end()
        lacking = len(quadrats.unframed(self._survey))
        skipped = f"You skipped {counted(lacking, 'photo')}. Press Q to go back to that."
        self.said.emit(skipped if lacking else "Every photo’s frame is settled.")

    def _moved(self) -> None:
        if self._navigator.region:
            self.end()
        elif self.active:
            self.updated.emit()
