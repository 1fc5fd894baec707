"""Getting a class's groups ready, and keeping them up to date, with the slow parts elsewhere."""

from collections.abc import Callable
from functools import partial
from typing import Any

from promview.arrays import Floats
from promview.events import Event
from promview.survey.groups.groups import Groups
from promview.survey.groups.members import Members, Standing, sort_members, standing_in
from promview.survey.survey import Survey

# Gives a Survey to its first argument, on any thread, and the result to its second.
Read = Callable[[Callable[[Survey], Any], Callable[[Any], object]], object]


class Sorting:
    """Call `poll` now and then. What it puts in `to_describe`, learning describes and takes out."""

    def __init__(
        self, survey: Survey, class_id: str, read: Read, to_describe: dict[str, Floats]
    ) -> None:
        self._survey, self.class_id = survey, class_id
        self._read, self._to_describe = read, to_describe
        self.updated: Event[()] = Event()
        self.groups: Groups | None = None
        self._reading = False
        self._asked = 0  # photos that were to be described
        self._changed: set[str] = set()
        self._counted = self._counting

    @property
    def _counting(self) -> object:
        return self._survey.setting("run"), self._survey.store.results.last

    @property
    def is_outdated(self) -> bool:
        """Whether photos have been counted since."""
        return self._counted != self._counting

    @property
    def progress(self) -> str:
        if self._asked and self._to_describe:
            done = max(self._asked - len(self._to_describe), 0)
            return f"Looking closely at each one: {done:,} of {self._asked:,} photos…"
        return "Sorting them by their looks…"

    @property
    def busy(self) -> bool:
        return self._reading or self.groups is None or bool(self._changed)

    def note(self, photos: set[str]) -> None:
        """These have changed."""
        self._changed |= photos

    def poll(self) -> None:
        if self._reading:
            return
        if self.groups is None and not self._to_describe:
            self._reading, self._changed = True, set()
            work = partial(sort_members, class_id=self.class_id, in_any_case=bool(self._asked))
            self._read(work, self._sorted)
        elif self.groups and self._changed:
            photos, self._changed = sorted(self._changed & self.groups.photos), set()
            self._reading = True
            self._read(partial(standing_in, photos=photos), self._followed)

    def _sorted(self, members: Members) -> None:
        self._reading = False
        if members.undescribed and not self._asked:
            self._asked = len(members.undescribed)
            self._to_describe.update(members.undescribed)
        else:
            self.groups = Groups(self._survey, self.class_id, members)
        self.updated.emit()

    def _followed(self, standing: Standing) -> None:
        self._reading = False
        if self.groups:  # but not with a photo that has changed again meanwhile
            self.groups.follow({p: dots for p, dots in standing.items() if p not in self._changed})
        self.updated.emit()
