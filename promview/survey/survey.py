"""An open survey: reads photos' states, and commits each change as it is made."""

import json
import os
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, TypeVar

import msgspec

from promview.confidence.density import Density
from promview.models.cards.card import Card
from promview.models.counters.counter import Choice
from promview.photos.finding import is_photo
from promview.survey.counting.results import (
    candidate_ids,
    learnt_dots,
    model_dots,
    pack_learnt_density,
    unpack_density,
    unpack_proposal,
    unpack_refit,
)
from promview.survey.estimates import copies
from promview.survey.estimates.summary import summarise
from promview.survey.estimates.tally import tally
from promview.survey.review.decisions import (
    SHARING,
    Decision,
    DropClass,
    Replayed,
    SurveyClass,
    dropped_classes,
)
from promview.survey.review.scope import Masses, Share
from promview.survey.review.state import PhotoState
from promview.survey.statuses import FileStatus, PhotoStatus
from promview.survey.store.database import encode, explained
from promview.survey.store.file import Store
from promview.survey.store.log import Entry, new_id
from promview.survey.store.photo_table import Photo
from promview.survey.store.positions import Stage
from promview.survey.store.results import RunRow
from promview.survey.store.summaries import Summary, Tally

_STATES_KEPT = 32
# A change to more photos than this spends only so many seconds on their tallies; `refresh` goes on.
_DERIVED_AT_ONCE = 100
_REFRESH_WITH_CHANGE = 0.05
_SHARING_WITH_CHANGE = 0.02  # likewise, on the seams that any change to a flight may move

_Decision = TypeVar("_Decision", bound=Decision)
# The name that each field of a Choice is stored under.
_CHOICE = {"model": "model", "densities": "densities", "object_size": "object_size"}

# Called after each commit with the ids of the photos that changed; empty where none did.
Watcher = Callable[[set[str]], None]


@dataclass(frozen=True)
class Run:
    id: str
    choice: Choice
    card: Card
    classes: tuple[str, ...]  # the class id of each of the model's channels

    @classmethod
    def of(cls, row: RunRow) -> "Run":
        stored = json.loads(row.choice)
        choice = Choice(
            **{field: stored[name] for field, name in _CHOICE.items() if name in stored}
        )
        return cls(row.id, choice, Card.from_json(row.card), tuple(json.loads(row.classes)))

    def row(self) -> RunRow:
        choice = {_CHOICE[field]: value for field, value in vars(self.choice).items()}
        return RunRow(self.id, encode(choice), self.card.to_json(), encode(self.classes))


class Survey:
    """Use it on one thread. Get one from `files.opening`."""

    def __init__(self, path: Path, *, durable: bool = True) -> None:
        self.store = store = Store(path, durable=durable)
        self.closing = ExitStack()  # whatever must be released with the survey
        self.closing.callback(store.close)
        self.path, self.id, self.log, self.photos = path, store.id, store.log, store.photos
        self.class_table, self.summaries = store.classes, store.summaries
        self.home = path.resolve().parent  # for a snapshot, where its original lies
        self._folders: dict[tuple[Path, Path], Path] = {}
        self.backup_trouble: str | None = None  # set from any thread, for the window to show
        self._states: dict[str, PhotoState] = {}
        self._runs: dict[str, Run] = {}
        self._classes: list[SurveyClass] | None = None
        self._watchers: list[Watcher] = []
        self._step: str | None = None
        self._changed: set[str] = set()

    def close(self) -> None:
        self.closing.close()

    def __enter__(self) -> "Survey":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    # Settings, which are not logged

    def setting(self, name: str, default: Any = None) -> Any:
        return self.store.setting(name, default)

    def set_setting(self, name: str, value: Any) -> None:
        """On disk at once, or with the step that it is part of. Watchers are not told."""
        self.store.set_setting(name, value)

    @property
    def folder(self) -> Path:
        """Where the photos are: beside the file as they were, or else where they last were."""
        stored = self.setting("folder")
        beside = Path(os.path.normpath(self.path.parent / stored["relative"]))
        places = beside, last = beside, Path(stored["absolute"])
        if beside == last or not last.is_dir():
            return beside
        if places not in self._folders:
            # A copy of the whole folder never reads the original's photos. A copy of the file may.
            is_own = self.path.stem == "survey" and any(is_photo(f.name) for f in beside.glob("*"))
            names = (path for (path,) in self.photos.columns("path"))
            is_here = is_own or any((beside / path).exists() for path in names)
            self._folders[places] = beside if is_here else last
        return self._folders[places]

    @folder.setter
    def folder(self, folder: Path) -> None:
        self.set_setting("folder", folder_setting(folder, self.path))

    @property
    def reviewer(self) -> str:
        """Empty until someone gives a name."""
        return str(self.setting("reviewer") or "")

    # Reading

    def run(self, run_id: str | None = None) -> Run | None:
        """A model run; by default the latest, if there has been one."""
        run_id = run_id or self.setting("run")
        if run_id and run_id not in self._runs and (row := self.store.runs.get(run_id)):
            self._runs[run_id] = Run.of(row)
        return self._runs.get(run_id or "")

    def runs(self) -> list[Run]:
        return [Run.of(row) for row in self.store.runs.all()]

    @property
    def classes(self) -> list[SurveyClass]:
        """Kept between steps, as the window asks many times for each key."""
        if self._step or self._classes is None:
            run = self.run()
            dropped, known = self.dropped, run.classes if run else ()
            self._classes = [c for c in self.class_table.in_use(known) if c.id not in dropped]
        return list(self._classes)

    @property
    def dropped(self) -> frozenset[str]:
        """The ids of the classes that are not counted."""
        return dropped_classes(entry.decision for entry in self.log.live(DropClass))

    def state(self, photo_id: str) -> PhotoState:
        """The photo as it stands. Read it only, and ask again after a change."""
        with explained(self.path):
            state = self._states.pop(photo_id, None) or self._shared(
                photo_id, self._replay(photo_id)
            )
        self._states[photo_id] = state
        if len(self._states) > _STATES_KEPT:
            del self._states[next(iter(self._states))]
        return state

    def _shared(self, photo_id: str, state: PhotoState) -> PhotoState:
        packed = self.store.footprints.share(photo_id)
        return state.with_share(msgspec.json.decode(packed, type=Share) if packed else None)

    def _replay(self, photo_id: str) -> PhotoState:
        photo = self.photos[photo_id]
        size = (photo.width or 0, photo.height or 0)
        entries, coverage = self.log.of_photo(photo_id, Replayed), self.photos.coverage(photo_id)
        if not (photo.run and (run := self.run(photo.run))):
            return PhotoState(size, [], max(size) / 100, entries, coverage=coverage)
        proposal = frozen = unpack_proposal(self._result(photo_id, "proposal"))
        dots = frozen_dots = model_dots(photo_id, frozen, run.classes)
        classes, learnt = run.classes, None
        if refit := self.store.results.refit(photo_id):
            known, opinion = unpack_refit(refit)
            proposal = opinion.revise(frozen)
            if opinion.learnt.any():
                ids = candidate_ids(photo_id, frozen, run.classes, len(opinion.kind))
                classes, learnt, dots = known, opinion, learnt_dots(ids, opinion, proposal, known)
        reach = round(frozen.object_size / 2, 2)
        state = PhotoState(size, dots, reach, entries, proposal, classes, coverage)
        state.frozen, state.frozen_dots, state.learnt = frozen, frozen_dots, learnt
        return state

    def packed_density(self, photo_id: str) -> bytes | None:
        """For `results.unpack_density`, which may then run on another thread."""
        packed: bytes | None = self._result(photo_id, "density")
        if packed and (state := self.state(photo_id)).learnt and state.frozen:
            return pack_learnt_density(packed, state.frozen, state.learnt)
        return packed

    def density(self, photo_id: str) -> Density | None:
        packed = self.packed_density(photo_id)
        return unpack_density(packed) if packed else None

    def _result(self, photo_id: str, part: Literal["masses", "proposal", "density"]) -> Any:
        with explained(self.path):
            return self.store.results.part(photo_id, part)

    def tallies(self, photo_id: str) -> dict[str, Tally]:
        """By class id. A class that nobody has looked for or dotted here is absent."""
        if self.summaries.is_stale(photo_id):
            with self.step():
                self._derive(photo_id)
        return self.summaries.tallies(photo_id)

    def whole_tallies(self, photo_id: str) -> dict[str, Tally]:
        """As `tallies`, with the ground that other photos count."""
        own = self.tallies(photo_id)
        if not (own and self.store.footprints.share(photo_id)):
            return own
        whole = self.state(photo_id).as_whole()
        return tally(whole, self._masses(photo_id, whole, keep=False))

    def sums(self) -> dict[str, tuple[int, int]]:
        """The corrected count and the model's count over all photos, by class id."""
        return {class_id: row[:2] for class_id, row in self.summaries.sums().items()}

    # Changing

    def watch(self, watcher: Watcher) -> None:
        self._watchers.append(watcher)

    @contextmanager
    def step(self, continuing: str | None = None) -> Iterator[str]:
        """Everything inside is saved together or not at all, and undone together. Steps nest.

        A long job saves in slices that are undone as one, by `continuing` the step it began.
        """
        if self._step:
            yield self._step
            return
        self._step, self._changed = continuing or new_id(), set()
        try:
            with self.store.transaction():
                yield self._step
                self._derive_changed()
        except BaseException:
            self._states.clear()
            raise
        finally:
            self._step = self._classes = None
        changed = self._changed
        for watcher in self._watchers:
            watcher(changed)

    def record(
        self, decision: _Decision, photo_id: str | None = None, *, undoable: bool = True
    ) -> Entry[_Decision]:
        """Append a decision to the log. It is on disk when the outermost step ends."""
        with self.step() as step:
            entry = self.log.append(step, self.reviewer, photo_id, decision)
            if undoable and decision.undoable:
                self.log.allow_undo(step)
            if isinstance(decision, Replayed):
                state = self._states.get(photo_id or "")
                self.invalidate(photo_id)
                if photo_id and state:
                    state.apply(entry)
                    self._states[photo_id] = state
            elif isinstance(decision, SHARING):
                self.share_again([photo_id])
        return entry

    def share_again(self, photos: Iterable[str | None]) -> None:
        """Inside a step: say that these photos, or with None all, may now have other rivals."""
        self.store.footprints.set_back(photos, Stage.CLAIM)

    def invalidate(self, photo_id: str | None) -> None:
        """Inside a step: say that a photo's result or decisions changed, or every photo's."""
        if photo_id:
            self._states.pop(photo_id, None)
        else:
            self._states.clear()
        self._changed.update(self.summaries.mark_stale(photo_id))

    def update_photo(self, photo_id: str, **columns: Any) -> None:
        """Inside a step: change a photo's row, on which its former copies may depend too."""
        was = self.photos.value(photo_id, "sha256")
        self.photos.update(photo_id, **columns)
        self.invalidate(photo_id)
        if columns.get("sha256", was) != was:
            for copy in self.photos.with_content(was)[:1]:
                self.invalidate(copy.id)

    @property
    def stale(self) -> bool:
        """Whether sums, the queue and photos' rows still lag a large change, or a flight's."""
        return bool(self.summaries.next_stale() or self.store.footprints.next_waiting())

    def refresh(self, seconds: float = float("inf")) -> None:
        """Catch up with such a change, for about this long."""
        if self.stale:
            with self.step():
                self._derive_stale(seconds)

    def _derive_changed(self) -> None:
        if len(self._changed) > _DERIVED_AT_ONCE:
            self._derive_stale(_REFRESH_WITH_CHANGE)
            return
        for photo_id in list(self._changed):
            if self.summaries.is_stale(photo_id):
                self._derive(photo_id)
        deadline = time.monotonic() + _SHARING_WITH_CHANGE
        while time.monotonic() < deadline and self._share_next():
            pass

    def _derive_stale(self, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            if photo_id := self.summaries.next_stale():
                self._derive(photo_id)
            elif not self._share_next():
                return

    def _share_next(self) -> bool:
        """One small part of sharing out a flight's ground. False if there is none left."""
        if not (waiting := self.store.footprints.next_waiting()):
            return False
        from promview.survey.details.sharing import advance  # it needs shapely and scipy

        photo_id, stage = waiting
        if advance(self.store, photo_id, stage, lambda: self.state(photo_id)):
            self._states[photo_id] = self._shared(photo_id, self.state(photo_id))
            self._summarise(photo_id, self.photos.value(photo_id, "excluded"), is_shared=True)
        return True

    def _derive(self, photo_id: str) -> None:
        # So that a thousand copies of a file do not each go through all the others.
        if original := self.photos.original_of(photo_id):
            self._summarise(photo_id, copies.COPY_OF + original)
            return
        same = self.photos.with_content(self.photos.value(photo_id, "sha256"))
        reasons = copies.left_out(same, self.state, self.log)
        self._summarise(photo_id, reasons.get(photo_id))
        for copy in same:
            if copy.id != photo_id and copy.excluded != reasons[copy.id]:
                self._summarise(copy.id, reasons[copy.id])

    def _summarise(self, photo_id: str, left_out: str | None, is_shared: bool = False) -> None:
        photo, state = self.photos[photo_id], self.state(photo_id)
        if photo.file == FileStatus.MISSING and not state.touched:
            # It may have been saved again under another name, and nobody can check it now.
            summary = Summary(PhotoStatus.UNCOUNTED, left_out or state.excluded)
        else:
            summary = summarise(state, self._masses(photo_id, state))
            if left_out:
                summary = Summary(summary.status, left_out)
            if summary.status == PhotoStatus.UNCOUNTED and photo.error:
                summary.status = PhotoStatus.FAILED
        self.summaries.put(photo_id, summary)
        if not is_shared:
            self.share_again([photo_id])
        self._changed.add(photo_id)

    def why_no_count(self, photo: Photo) -> str | None:
        """For a photo that is not left out. None where it has a count."""
        if photo.status != PhotoStatus.UNCOUNTED:
            return None if photo.has_count else photo.error
        if photo.file == FileStatus.MISSING:
            return "The file is missing."
        return self.state(photo.id).why_no_ground or "The photo has not been counted yet."

    def _masses(self, photo_id: str, state: PhotoState, keep: bool = True) -> Masses | None:
        if state.proposal is None:
            return None
        if state.learnt and state.frozen:
            return state.scope.masses_of(*state.learnt.objects(state.frozen))
        known: dict[str, Masses] = json.loads(self.photos.value(photo_id, "masses") or "{}")
        known |= json.loads(self._result(photo_id, "masses"))
        key = state.scope.key
        if key not in known:
            known[key] = state.scope.masses(unpack_density(self._result(photo_id, "density")))
            if keep:
                self.photos.update(photo_id, masses=encode({key: known[key]}))
        return known[key]


def folder_setting(folder: Path, survey_file: Path) -> dict[str, str]:
    folder, home = folder.resolve(), survey_file.resolve().parent
    # No relative path leads from one Windows drive to another.
    relative = Path(os.path.relpath(folder, home)) if folder.drive == home.drive else folder
    return {"relative": relative.as_posix(), "absolute": str(folder)}
