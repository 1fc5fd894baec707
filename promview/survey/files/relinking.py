"""Bringing a survey up to date with its folder, or with the place that the folder has moved to."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from promview.errors import PromviewError
from promview.survey.details.fields import read_details, set_details
from promview.survey.details.folder_names import follow_rule
from promview.survey.details.placing import place_survey
from promview.survey.files.folder_changes import (
    Changes,
    Facts,
    Seen,
    compare,
    holds_any,
    is_as_recorded,
    search,
)
from promview.survey.files.opening import snapshot
from promview.survey.files.photo_files import FACTS, file_facts
from promview.survey.learning.catching_up import Progress, catch_up
from promview.survey.review.decisions import Exclude, Include, Replayed, SamePicture
from promview.survey.statuses import FileStatus
from promview.survey.store.photo_table import Photo
from promview.survey.survey import Survey

ALTERED = "The file was altered after it was reviewed."
_FOLDERS_TRIED = 200
_OF_RESULT = "run", "tried_run", "error", "strangeness", "masses"


class FolderLostError(PromviewError):
    """The survey's photos are not where they were."""


def rescan(survey: Survey, folder: Path | None = None) -> Counter[str]:
    """Take up what has changed in the survey's folder, which may now be `folder`. See `apply`."""
    return apply(survey, compare(list(survey.photos), folder or survey.folder))


@contextmanager
def as_it_stands(
    path: Path, progress: Progress | None = None, *, learnt: bool = True
) -> Iterator[Survey]:
    """A `snapshot` that knows which photos were added, altered or deleted since it was last open,
    and is `learnt` from all of its answers. That may take minutes, which `progress` is told of.

    With its photos out of reach, it is as it was then.
    """
    with snapshot(path) as survey:
        with suppress(PromviewError):
            rescan(survey)
            place_survey(
                survey, lambda done, of: progress and progress(done / of, "Placing the photos")
            )
        if learnt:
            catch_up(survey, dots_only=True, progress=progress)
        survey.refresh()
        yield survey


def relink(survey: Survey, place: Path) -> Counter[str]:
    """Find the photos in or below another folder. If none is there, nothing changes."""
    return apply(survey, search(list(survey.photos), place))


def apply(survey: Survey, changes: Changes) -> Counter[str]:
    """Save the changes, all or none, and count the photos that are newly `added`, `renamed`,
    `missing`, `back`, `altered` (reviewed, so left out until someone decides) or `changed`
    (not reviewed, so simply to be counted again)."""
    is_home = changes.folder.resolve() == survey.home
    if not changes.recognised and not (is_home and (changes.found or changes.altered)):
        raise FolderLostError(f"None of the survey’s photos is in {changes.folder}.")
    news: Counter[str] = Counter()
    has_moved = changes.folder.resolve() != survey.folder.resolve()
    if changes.is_quiet and not has_moved:
        return news
    with survey.step():
        if has_moved:
            survey.invalidate(next(iter(changes.found), None))  # so that watchers look again
            survey.folder = changes.folder
        missing, photos = set(changes.missing), list(survey.photos)
        taken = {file.path for file in (*changes.found.values(), *changes.altered.values())}
        for photo in photos:
            if file := changes.found.get(photo.id):
                news.update(_found(survey, photo, file))
                if facts := changes.remapped.get(photo.id):
                    news.update(_remapped(survey, photo, facts))
            elif photo.id in changes.resaved and _is_reviewed(survey, photo):
                path = changes.altered[photo.id].path
                keep_decisions(survey, photo.id, changes.resaved[photo.id] | {"path": path})
                news["renamed"] += 1
            elif file := changes.altered.get(photo.id):
                news.update(_altered(survey, photo, file))
            elif photo.id in missing:
                news.update(_missing(survey, photo, photo.path in taken))
        for photo_id in survey.photos.add(changes.added):
            survey.invalidate(photo_id)
            news["added"] += 1
        follow_rule(survey, {photo.id: photo.path for photo in photos})
    return news


def describe_news(news: Counter[str]) -> str:
    """What `apply` did, in a sentence; empty where it did nothing."""
    words = {
        "added": "added",
        "renamed": "found under a new name",
        "back": "back",
        "changed": "changed and to be counted again",
        "remapped": "with a new mask or place",
        "altered": "altered since review and left out",
        "missing": "missing",
    }
    parts = [f"{news[kind]:,} {text}" for kind, text in words.items() if news[kind]]
    return f"Photos: {', '.join(parts)}." if parts else ""


def likely_folder(survey_file: Path, last: Path, sample: list[Photo]) -> Path | None:
    """Look for the photos beside the survey, beside their old place, and on other drives."""
    places = [survey_file.parent]
    for parent in (survey_file.parent, survey_file.parent.parent, *last.parents[:3]):
        with suppress(OSError):
            tail = last.relative_to(parent).parts[1:] if last.is_relative_to(parent) else ()
            siblings = sorted(parent.iterdir())[:_FOLDERS_TRIED]
            places += [sibling.joinpath(*tail) for sibling in siblings]
    if last.drive:
        places += [Path(f"{letter}:/", *last.parts[1:]) for letter in "DEFGHIJK"]
    return next((place for place in dict.fromkeys(places) if holds_any(place, sample)), None)


def altered_facts(folder: Path, photo: Photo) -> Facts:
    """Read an altered file for `keep_decisions`, on any thread."""
    facts = file_facts(folder, photo.path)
    if (facts["width"], facts["height"]) != (photo.width, photo.height):
        raise PromviewError(
            f"{photo.path} is now {facts['width']} × {facts['height']} pixels and was "
            f"{photo.width} × {photo.height}, so its dots would not fit. Start it afresh, or put "
            "the original back."
        )
    return facts


def keep_decisions(survey: Survey, photo_id: str, facts: Facts) -> None:
    """Say that an altered file still shows the same picture, as after tagging or brightening."""
    photo = survey.photos[photo_id]
    with survey.step():
        survey.record(SamePicture(photo.sha256, facts["sha256"]), photo_id)
        _lift(survey, photo)
        survey.update_photo(photo.id, **facts)


def start_afresh(survey: Survey, photo_id: str) -> str:
    """Count an altered file as a new photo, and return its id. The old one stays, left out."""
    photo = survey.photos[photo_id]
    with survey.step():
        survey.update_photo(photo.id, file=FileStatus.REPLACED, path=_former_name(photo))
        (new,) = survey.photos.add([photo.path])
        survey.invalidate(new)
        set_details(survey, {new: read_details(survey).own.get(photo_id, {})})
    return new


def _found(survey: Survey, photo: Photo, file: Seen) -> list[str]:
    if is_as_recorded(photo, file):
        return []
    columns: dict[str, Any] = file._asdict() | {"file": FileStatus.PRESENT}
    if photo.error and (photo.file != FileStatus.PRESENT or photo.sha256 is None):
        columns |= {"tried_run": photo.run, "error": None}  # copied again, so worth another try
    if photo.file == FileStatus.ALTERED:
        _lift(survey, photo)
    if photo.file == FileStatus.PRESENT and photo.path == file.path and "error" not in columns:
        survey.photos.update(photo.id, **columns)
        return []
    survey.update_photo(photo.id, **columns)
    return ["back"] if photo.file != FileStatus.PRESENT else ["renamed"] * (photo.path != file.path)


def _missing(survey: Survey, photo: Photo, name_is_taken: bool) -> list[str]:
    if name_is_taken:
        survey.update_photo(photo.id, path=_former_name(photo))
    if photo.file != FileStatus.PRESENT:
        return []
    survey.update_photo(photo.id, file=FileStatus.MISSING)
    return ["missing"]


def _former_name(photo: Photo) -> str:
    return f"{photo.path} (before {photo.id[:6]})"


def _remapped(survey: Survey, photo: Photo, facts: Facts) -> list[str]:
    """The pixels are the same, so decisions stay. Under another mask the model counts again."""
    remasked = facts["coverage"] != survey.photos.value(photo.id, "coverage")
    again = dict.fromkeys(_OF_RESULT) if remasked else {}
    survey.update_photo(photo.id, **facts | again)
    return ["remapped"] * (remasked or facts["map"] != photo.map)


def _is_reviewed(survey: Survey, photo: Photo) -> bool:
    return any(entry.photo for entry in survey.log.of_photo(photo.id, Replayed))


def _altered(survey: Survey, photo: Photo, file: Seen) -> list[str]:
    # A restore or a merge may bring the word that this is the same picture, without its facts.
    if same := {entry.decision.after for entry in survey.log.of_photo(photo.id, SamePicture)}:
        with suppress(PromviewError):
            if (facts := file_facts(survey.folder, file.path))["sha256"] in same:
                _lift(survey, photo)
                survey.update_photo(photo.id, path=file.path, **facts)
                return []
    if photo.file == FileStatus.ALTERED:
        survey.photos.update(photo.id, path=file.path)
        return []
    if _is_reviewed(survey, photo):
        survey.record(Exclude(None, ALTERED), photo.id, undoable=False)
        survey.update_photo(photo.id, file=FileStatus.ALTERED, path=file.path)
        return ["altered"]
    forgotten = dict.fromkeys([*FACTS, *_OF_RESULT])
    survey.update_photo(photo.id, **forgotten | {"file": FileStatus.PRESENT, "path": file.path})
    return ["changed"]


def _lift(survey: Survey, photo: Photo) -> None:
    for key, exclusion in list(survey.state(photo.id).exclusions.items()):
        if exclusion.reason == ALTERED:
            survey.record(Include(key), photo.id, undoable=False)
