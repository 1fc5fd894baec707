"""The steps that bring a survey's photos up to date with its answers.

Each step reads or writes the survey briefly, and yields the slow work as a task for a Worker.
"""

from collections.abc import Callable, Generator, Mapping
from operator import methodcaller
from typing import Any

from promview.arrays import Floats
from promview.confidence.learning.opinion import Opinion
from promview.confidence.proposal import Proposal
from promview.events import Event
from promview.survey.counting.results import pack_refit, unpack_refit
from promview.survey.learning import switch
from promview.survey.learning.answers import Reviewed
from promview.survey.learning.bundles import Bundle, Undescribed
from promview.survey.learning.descriptions import Describing, crop_reach
from promview.survey.learning.followed import Changed, differences
from promview.survey.learning.hand import Hand
from promview.survey.review import queue
from promview.survey.review.decisions import BeginRun, Change, Merge, Replayed, Restore
from promview.survey.statuses import FileStatus
from promview.survey.store.log import digest_of
from promview.survey.survey import Run, Survey

Task = Callable[[Any], Any]  # of a Worker
Steps = Generator[Task, Any, Any]

_SAMPLED = 48  # photos
_LATEST = 3000  # answers, whose photos are learnt from
_STUDIED_AT_ONCE, _JUDGED_AT_ONCE = 8, 2
_STUDYING = "Learning from the review"
_NEXT_REGIONS = 12  # whose photos go before the others


class Refitting:
    """Use it with one Worker, from its start."""

    def __init__(self, survey: Survey, in_hand: Callable[[], Hand] = Hand) -> None:
        self._survey, self._in_hand = survey, in_hand
        self._results = survey.store.results
        self.changed: Event[list[Changed]] = Event()
        self._run = self._fitted = ""
        self._trusted = self._writing = False
        self._studied: set[str] = set()
        self._unreadable: set[str] = set()
        self._held: dict[str, object] = {}  # photos that wait, with the lesson and what was held
        self._position = 0  # in the photo list. Each lesson goes on from the last one's.
        self._tidied: str | None = None  # the run that alone has refits
        self._lesson: str | None = None
        self.progress = 0.0, _STUDYING  # the share that is done, and the step in hand
        survey.watch(self._survey_changed)

    def _survey_changed(self, photos: set[str]) -> None:
        if not self._writing:
            self._studied -= photos
            self._lesson = None

    @property
    def lesson(self) -> str:
        """Names all that a refit depends on. Empty where there is to be none."""
        if self._lesson is None:
            survey, run, self._lesson = self._survey, self._survey.run(), ""
            if run and switch.is_on(survey) and (sample := self._results.sample(run.id, _SAMPLED)):
                last = survey.log.latest(1, Replayed, Merge, Restore)
                self._lesson = digest_of([run.id, sample, [entry.id for entry in last]])[:16]
        return self._lesson

    def steps(self, dots_only: bool = False, wanted: dict[str, Floats] | None = None) -> Steps:
        """Ends when all is done, or when the lesson changes. `dots_only` neglects the queue.

        Places that are `wanted`, by photo, are described first and taken out of it.
        """
        while wanted:
            (photo, xy), lesson = next(iter(wanted.items())), self.lesson
            yield from self._describe(photo, Undescribed(xy), lesson)
            if self.lesson == lesson:
                wanted.pop(photo, None)
        lesson, run = self.lesson, self._survey.run()
        kept = run.id if run and lesson else ""
        if self._tidied != kept:
            self._tidied = kept
            self._forget(self._results.refitted(but_of=kept))
        if not (run and lesson):
            return
        judged, behind = 0, self._results.count_behind(run.id, lesson)
        while self.lesson == lesson and not wanted:
            hand = self._in_hand()
            if not (photos := self._next(run, hand)):
                return
            if self._fitted != lesson:
                yield from self._fit(run, lesson)
            elif dots_only and not self._trusted:
                self._forget([p for p in self._results.refitted() if has_learnt(self._survey, p)])
                return
            else:
                self.progress = _part(1, judged, behind, "Applying what was learnt")
                judged += len(photos)
                yield from self._judge(photos, lesson, photos == [hand.photo])

    def _next(self, run: Run, hand: Hand) -> list[str]:
        """The photo in view, or else those of the next regions, or else the next in the list."""
        lesson, results = self.lesson, self._results
        waiting = {p for p, held in self._held.items() if held == (lesson, hand.held.get(p, []))}
        if (
            hand.photo
            and hand.photo not in waiting
            and results.is_behind(hand.photo, run.id, lesson)
        ):
            return [hand.photo]
        soon = dict.fromkeys(each.photo for each in queue.head(self._survey, _NEXT_REGIONS))
        photos = [p for p in soon if p not in waiting and results.is_behind(p, run.id, lesson)]
        for start in (self._position, 0):
            if not photos:
                found = results.behind(run.id, lesson, start, _JUDGED_AT_ONCE + len(waiting))
                photos = [photo for photo, _ in found if photo not in waiting]
                self._position = found[0][1] if found else 0
        return photos[:_JUDGED_AT_ONCE]

    def _fit(self, run: Run, lesson: str) -> Steps:
        survey = self._survey
        if self._run != run.id:
            self._run, self._studied = run.id, set()
            began = (e.at for e in survey.log.live(BeginRun) if e.decision.run == run.id)
            yield methodcaller("begin", run, next(began, ""))
        sampled = self._results.sample(run.id, _SAMPLED)
        answered = survey.log.latest_photos(_LATEST, run.id, Change)
        wanted = dict.fromkeys([*sampled, *answered])
        self._studied &= wanted.keys()
        while self.lesson == lesson:
            self.progress = _part(0, len(self._studied), len(wanted), _STUDYING)
            if not (photos := [p for p in wanted if p not in self._studied][:_STUDIED_AT_ONCE]):
                known = list(survey.class_table.names())
                self._trusted = yield methodcaller(
                    "fit", sampled, len(survey.photos), answered, known
                )
                self._fitted = lesson
                return
            self._studied.update(photos)
            replies = yield methodcaller("study", list(map(self._bundle, photos)))
            lacking = {p: reply for p, reply in zip(photos, replies, strict=True) if reply}
            self._studied -= lacking.keys()
            for photo, reply in lacking.items():
                yield from self._describe(photo, reply, lesson)

    def _judge(self, photos: list[str], lesson: str, in_view: bool) -> Steps:
        # The photo in view is described ahead, so that its look-alikes can follow at once.
        replies = yield methodcaller("judge", list(map(self._bundle, photos)), in_view)
        judged = dict(zip(photos, replies, strict=True))
        if self.lesson == lesson:
            self._store({p: r for p, r in judged.items() if isinstance(r, tuple)}, lesson)
        for photo, reply in judged.items():
            if not isinstance(reply, tuple):
                yield from self._describe(photo, reply, lesson)

    def _describe(self, photo: str, lacking: Undescribed, lesson: str) -> Steps:
        bundle, reply = self._bundle(photo), True
        density, places = self._results.part(photo, "density"), map(tuple, lacking.xy.tolist())
        stored = bundle.proposal, density, bundle.descriptions, tuple(places)
        run = self._survey.run(self._survey.photos[photo].run)
        while reply is True and self.lesson == lesson and bundle.path and run:
            reply = yield Describing(bundle.path, *stored, crop_reach(run.card))
        if reply is False:
            self._unreadable.add(photo)
        elif isinstance(reply, bytes) and self._results.part(photo, "proposal") == bundle.proposal:
            with self._survey.store.transaction():
                self._results.put_candidates(photo, reply)

    def _bundle(self, key: str) -> Bundle:
        survey, photo = self._survey, self._survey.photos[key]
        readable = photo.file == FileStatus.PRESENT and key not in self._unreadable
        return Bundle(
            key,
            survey.folder / photo.path if readable else None,
            (photo.width or 0, photo.height or 0),
            self._results.part(key, "proposal"),
            self._results.candidates(key),
            Reviewed.of(survey.state(key)),
        )

    def _store(self, judged: dict[str, tuple[tuple[str, ...], Opinion]], lesson: str) -> None:
        hand, refits = self._in_hand(), {}
        for photo, (classes, opinion) in judged.items():
            frozen = self._survey.state(photo).frozen
            if frozen is None or self._survey.photos[photo].run != self._run:
                continue
            self._held.pop(photo, None)
            if (held := hand.regions(photo, frozen)).any():
                self._held[photo] = lesson, hand.held[photo]
                classes, opinion = self._keeping(photo, frozen, classes, opinion, held)
            refits[photo] = "" if held.any() else lesson, pack_refit(classes, opinion)
        self._write(refits)

    def _keeping(
        self, photo: str, frozen: Proposal, classes: tuple[str, ...], opinion: Opinion, held: Any
    ) -> tuple[tuple[str, ...], Opinion]:
        packed = self._results.refit(photo)
        known, earlier = unpack_refit(packed) if packed else ((), Opinion.of_finder(frozen))
        if classes[: len(known)] != known:  # a class has gone, so all of the photo must wait
            return known, earlier
        return classes, opinion.keeping(earlier, frozen, held)

    def _forget(self, photos: list[str]) -> None:
        self._write(dict.fromkeys(photos))

    def _write(self, refits: Mapping[str, tuple[str, bytes] | None]) -> None:
        if not refits:
            return
        survey = self._survey
        before = {photo: survey.state(photo) for photo in list(refits)[:_JUDGED_AT_ONCE]}
        self._writing = True
        try:
            with survey.step():
                for photo, refit in refits.items():
                    self._results.put_refit(photo, refit)
                    survey.invalidate(photo)
        finally:
            self._writing = False
        if all(refits.values()):
            found = [c for p, was in before.items() for c in differences(p, was, survey.state(p))]
            self.changed.emit(found)


def has_learnt(survey: Survey, photo: str) -> bool:
    refit = survey.store.results.refit(photo)
    return bool(refit and unpack_refit(refit)[1].learnt.any())


def _part(half: int, done: int, photos: int, doing: str) -> tuple[float, str]:
    done = min(done, photos)
    return (half + done / max(photos, 1)) / 2, f"{doing}: {done:,} of {photos:,} photos"
