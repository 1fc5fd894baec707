"""Which of a survey's photos are placed together, and keeping their places up to date."""

import dataclasses
import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from promview.documents import folded
from promview.errors import PromviewError
from promview.photos.placing.shots import Shot, is_flown
from promview.photos.reading import read_info
from promview.survey.details.fields import PLOT, SITE, VISIT, read_details
from promview.survey.files import saved_twice
from promview.survey.files.photo_files import describe, file_facts
from promview.survey.statuses import FileStatus
from promview.survey.store.log import digest_of
from promview.survey.store.photo_table import Only, Photo
from promview.survey.store.positions import Footprints
from promview.survey.survey import Survey

PLACED = "placed"  # the setting: by each outing's key, the ids of its unplaced and repeated photos
_NIGHT = 3 * 3600  # seconds; a shorter pause over midnight starts no new day
_ALWAYS = 4  # so many outings are all tried

Progress = Callable[[int, int], object]


@dataclass(frozen=True)
class Outing:
    """Photos that may show one piece of ground at one time. They are in order of time."""

    pictures: list[list[Photo]]  # each with its copies

    @property
    def key(self) -> str:
        return digest_of([[p.id, p.sha256, p.map] for files in self.pictures for p in files])[:16]

    def shots(self, folder: Path) -> list[Shot]:
        return [_shot(files[0], folder) for files in self.pictures]


@dataclass
class Placing:
    """What `search` found. `rows` are for the table of footprints."""

    outings: dict[str, list[list[str]]] = field(default_factory=dict)
    rows: list[tuple[Any, ...]] = field(default_factory=list)


def outings(survey: Survey) -> list[Outing]:
    """Other sites, plots and visits are never placed together. Nor are other days, unless one
    visit is typed for them, nor the folders of photos that have no date."""
    details, same = read_details(survey), survey.photos.pictures()
    groups: dict[tuple[object, ...], dict[str | None, list[Photo]]] = defaultdict(dict)
    for photo in sorted(_dated(survey.photos.where(Only.READ)), key=lambda p: p.captured_at or ""):
        site, plot, visit = (folded(details.of(photo.id).get(f, "")) for f in (SITE, PLOT, VISIT))
        folder = None if visit or photo.captured_at else photo.path.rpartition("/")[0]
        files = groups[visit, site, plot, folder, bool(photo.map)]
        files.setdefault(same.get(photo.sha256 or "", photo.sha256), []).append(photo)
    found = (
        Outing(part)
        for (visit, *_), files in groups.items()
        for part in ([list(files.values())] if visit else _days(list(files.values())))
    )
    return [outing for outing in found if len(outing.pictures) > 1]


def _dated(photos: list[Photo]) -> Iterator[Photo]:
    """A photo that has lost its tags takes its time from its neighbour in the folder."""
    times = {p.path.rpartition("/")[0]: p.captured_at for p in reversed(photos) if p.captured_at}
    for photo in photos:
        if photo.captured_at:
            times[photo.path.rpartition("/")[0]] = photo.captured_at
        time = times.get(photo.path.rpartition("/")[0])
        yield photo if time == photo.captured_at else dataclasses.replace(photo, captured_at=time)


def _days(pictures: list[list[Photo]]) -> Iterator[list[list[Photo]]]:
    start = 0
    for index, ((before, *_), (after, *_)) in enumerate(pairwise(pictures), 1):
        if (before.captured_at or "")[:10] != (after.captured_at or "")[:10] and (
            _shot(after, Path()).seconds - _shot(before, Path()).seconds > _NIGHT
        ):
            yield pictures[start:index]
            start = index
    yield pictures[start:]


def _shot(photo: Photo, folder: Path) -> Shot:
    position = None if photo.latitude is None else (photo.longitude or 0, photo.latitude)
    size = photo.width or 1, photo.height or 1
    return Shot(folder / photo.path, size, photo.captured_at, position)


def waiting(survey: Survey) -> list[Outing] | None:
    """The outings that have yet to be placed. None where what is stored is up to date."""
    done, wanted = survey.setting(PLACED, {}), {each.key: each for each in outings(survey)}
    return None if done.keys() == wanted.keys() else [wanted[k] for k in wanted if k not in done]


def search(todo: Sequence[Outing], folder: Path, progress: Progress = lambda *_: None) -> Placing:
    """Reads the photos' files and not the survey, so any thread will do.

    Of many outings that no drone's tags mark out, a sample is tried, and the rest only if
    something in it overlaps.
    """
    found, total, done = Placing(), sum(len(each.pictures) for each in todo), 0
    stride = 1 if len(todo) <= _ALWAYS else math.ceil(math.sqrt(len(todo)))
    sample, flown = range(0, len(todo), stride), [is_flown(each.shots(folder)) for each in todo]
    overlaps = False
    for number in sorted(range(len(todo)), key=lambda n: n not in sample):
        outing = todo[number]
        if not any(
            p.file == FileStatus.PRESENT and (folder / p.path).exists() for p, *_ in outing.pictures
        ):
            continue
        found.outings[outing.key] = [[], []]
        if number in sample or flown[number] or overlaps or outing.pictures[0][0].map:
            before = len(found.rows)
            _place(outing, folder, found, lambda read, done=done: progress(done + read, total))  # type: ignore[misc]
            overlaps |= len(found.rows) > before and not flown[number]
        done += len(outing.pictures)
    return found


def _place(outing: Outing, folder: Path, found: Placing, progress: Callable[[int], object]) -> None:
    from promview.photos.placing import flights, maps

    shots, key = outing.shots(folder), outing.key
    places = [place for photo, *_ in outing.pictures if (place := photo.georeference)]
    placed = maps.place(shots, places) if places else flights.place(shots, progress)
    for number, flight in enumerate(placed.flights):
        poses = {
            photo.id: replace(pose, size=_shot(photo, folder).size)
            for index, pose in flight.items()
            for photo in outing.pictures[index]
        }
        found.rows += Footprints.rows(f"{key}-{number}", poses)
    found.outings[key] = [
        [photo.id for index in some for photo in outing.pictures[index]]
        for some in (placed.unplaced, placed.repeated)
    ]


def store(survey: Survey, found: Placing, current: Sequence[str]) -> None:
    """`current` are the keys of all outings, as they were when the search began."""
    known = survey.setting(PLACED, {}) | found.outings
    kept = {key: known[key] for key in current if key in known}
    table = survey.store.footprints
    with survey.step():
        gone = [p for p, flight in table.flights().items() if flight.split("-")[0] not in kept]
        table.remove(gone)
        table.add(found.rows)
        for photo in gone:
            survey.invalidate(photo)
        survey.set_setting(PLACED, kept)


def unread(survey: Survey) -> list[Photo]:
    """Those that no model is about to read."""
    return [] if survey.run() else survey.photos.where(Only.UNREAD, Only.PRESENT)


def middle_photos(survey: Survey) -> list[Photo]:
    return survey.photos.page(max(len(survey.photos) // 2 - 4, 0), 8)


def flight_facts(
    photos: Sequence[Photo], sample: Sequence[Photo], folder: Path, progress: Progress
) -> dict[str, dict[str, Any]]:
    """The facts of unread photos, by id, if the sample is a drone's. Any thread will do.

    Whoever dots a flight by hand must see from the start which ground each photo counts.
    """
    shots, facts = [], {}
    for photo in sample if photos else ():
        with suppress(PromviewError):
            info = read_info(path := folder / photo.path)
            position = None if info.latitude is None else (info.longitude or 0, info.latitude)
            shots.append(Shot(path, (info.width, info.height), info.captured_at, position))
    for photo in photos if is_flown(shots) else ():
        progress(0, len(photos))
        with suppress(PromviewError):
            facts[photo.id] = file_facts(folder, photo.path)
    return facts


def read_in(survey: Survey, facts: dict[str, dict[str, Any]]) -> None:
    if facts:
        with survey.step():
            for photo, each in facts.items():
                describe(survey, photo, each)


def place_survey(survey: Survey, progress: Progress = lambda *_: None) -> None:
    """Place what has not been placed, and share the ground out. The window does so on a thread."""
    read_in(survey, flight_facts(unread(survey), middle_photos(survey), survey.folder, progress))
    if waiting(survey) is not None:
        present, known = survey.photos.where(Only.READ, Only.PRESENT), survey.photos.pictures()
        saved_twice.store(survey, saved_twice.search(present, survey.folder, known))
        found = search(waiting(survey) or [], survey.folder, progress)
        store(survey, found, [each.key for each in outings(survey)])
    survey.refresh()
