"""Counting a survey's photos: from file to stored dots and regions."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from promview.confidence.regions import propose
from promview.errors import PromviewError
from promview.models.cards.catalogue import open_counter
from promview.models.counters.counter import Choice, Counter
from promview.models.counters.scale_finding import find_scales, scaled
from promview.photos.reading import read_info
from promview.photos.thumbnails import thumbnail
from promview.survey.counting import scales
from promview.survey.counting.results import Result
from promview.survey.counting.runs import Job, Outcome, begin_run, jobs, latest_choice, store
from promview.survey.files import saved_twice
from promview.survey.files.photo_files import file_facts
from promview.survey.learning.descriptions import describe_first
from promview.survey.store.photo_table import Only
from promview.survey.survey import Survey

_PHOTOS_AT_ONCE = 2  # one is decoded or cut into regions while the other is in the network
_ALONE_ABOVE = 100_000_000  # pixels; two mosaics at once would double the memory


def with_scales(
    counter: Counter, folder: Path, todo: Sequence[Job], usual: float = 1.0
) -> tuple[list[Job], scales.Scales]:
    """The jobs, each with a scale, and the scales that had to be found."""
    new = [job for job in todo if job.scale is None]
    read = find_scales(counter, [folder / job.path for job in new], usual)
    found = dict(zip((job.photo for job in new), read, strict=True))
    return [replace(job, scale=job.scale or found[job.photo]) for job in todo], found


def count_photo(counter: Counter, folder: Path, job: Job) -> Outcome:
    try:
        facts = file_facts(folder, job.path, with_thumbnail=False)
        density = scaled(counter, job.scale).density(folder, job.path)
        facts["thumbnail"] = thumbnail(folder / job.path)  # of the pixels that were just read
        proposal = propose(density, counter.card.calibration)
        result = Result.pack(density, proposal, job.scope)
        # Another tool's maps need no torch, so they wait to be described until learning asks.
        if job.described and counter.card.architecture:
            described = describe_first(folder / job.path, density, proposal, counter.card)
            result = replace(result, candidates=described)
        return Outcome(job.photo, facts, result)
    except PromviewError as error:
        return Outcome(job.photo, error=str(error))
    except MemoryError:
        return Outcome(job.photo, error=f"There is not enough memory to count {job.path}.")


def count_photos(counter: Counter, folder: Path, todo: Iterable[Job]) -> Iterator[Outcome]:
    """Each photo's outcome, in order. A photo that fails does not stop the others."""
    with ThreadPoolExecutor(_PHOTOS_AT_ONCE) as pool:
        running: deque[Future[Outcome]] = deque()
        for job in todo:
            running.append(pool.submit(count_photo, counter, folder, job))
            ahead = 0 if _is_huge(folder / job.path) else _PHOTOS_AT_ONCE
            while len(running) > ahead:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()


def _is_huge(path: Path) -> bool:
    try:
        info = read_info(path)
    except PromviewError:
        return False
    return info.width * info.height > _ALONE_ABOVE


def count_survey(
    survey: Survey,
    choice: Choice | None = None,
    progress: Callable[[int, int], None] = lambda done, total: None,
    counter: Counter | None = None,
    described: bool = True,
) -> None:
    """Count every photo with `choice`, or (with None) those that the latest run has not counted.

    `counter` is the opened choice, for a caller that has it already.
    """
    counter = counter or open_counter(choice or latest_choice(survey))
    todo = [replace(job, described=described) for job in jobs(survey, again=choice is not None)]
    run = begin_run(survey, choice, counter.card)
    progress(0, len(todo))
    todo, found = with_scales(counter, survey.folder, todo, scales.usual_factor(survey))
    scales.keep(survey, found)
    for done, outcome in enumerate(count_photos(counter, survey.folder, todo), 1):
        store(survey, run, outcome)
        progress(done, len(todo))
    photos, known = survey.photos.where(Only.PRESENT), survey.photos.pictures()
    saved_twice.store(survey, saved_twice.search(photos, survey.folder, known))
