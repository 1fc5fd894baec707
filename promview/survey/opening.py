"""Finding, creating and opening survey files."""

import hashlib
import os
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from promview.errors import PromviewError
from promview.files import data_folder, replacing
from promview.photos.finding import find_photos
from promview.survey import database
from promview.survey.database import SUFFIX
from promview.survey.log import new_id
from promview.survey.survey import Survey, folder_setting


def survey_file(path: Path) -> Path:
    """The survey file that a path stands for, whether or not it exists yet.

    A folder's survey lies in it, so that they move together. That of a read-only folder, such as
    a locked card, lies in the user's own promview folder.
    """
    if not path.is_dir():
        return path
    folder = path.resolve()
    inside = folder / f"survey{SUFFIX}"
    name = f"{folder.name}-{hashlib.sha256(os.fsencode(folder)).hexdigest()[:8]}{SUFFIX}"
    elsewhere = data_folder() / "surveys" / name
    others = sorted(file for file in folder.glob(f"[!.]*{SUFFIX}") if file.is_file())
    if elsewhere.exists():
        return elsewhere
    if inside in others or len(others) == 1:
        return inside if inside in others else others[0]
    if others:
        names = ", ".join(file.name for file in others)
        raise PromviewError(f"{folder.name} holds several surveys ({names}). Open one of them.")
    return inside if is_writable(folder) else elsewhere


def is_writable(path: Path) -> bool:
    """An administrator could write past the permissions, but should not."""
    return os.access(path, os.W_OK) and bool(path.stat().st_mode & 0o222)


def open_survey(path: Path) -> Survey:
    """Open a survey file or a folder's survey for review. A folder without one gets one."""
    file = survey_file(path)
    if path.is_dir() and not file.exists():
        return create_survey(path, file)
    survey = Survey(file.resolve())
    try:
        _lock(survey)
    except BaseException:
        survey.close()
        raise
    return survey


def create_survey(folder: Path, file: Path) -> Survey:
    """Start a survey of the photos in a folder. Nothing is counted yet."""
    if file.exists():
        raise PromviewError(f"{file} exists already.")
    paths = find_photos(folder)
    if not paths:
        raise PromviewError(f"There are no photos in {folder}.")
    with replacing(file) as scratch:
        database.create(scratch, {"id": new_id(), "folder": folder_setting(folder, file)})
        with Survey(scratch) as survey, survey.step():
            survey.photos.add(paths)
    return open_survey(file)


def _lock(survey: Survey) -> None:
    """The system releases the lock when the process ends, however it ends."""
    file = survey.path
    if not (is_writable(file) and is_writable(file.parent)):
        raise PromviewError(
            f"{file.name} is read-only, so decisions could not be saved. Unlock its card or "
            "drive, or copy the survey to a folder of your own and open the copy."
        )
    lock = FileLock(file.with_name(f".{file.name}.lock"), timeout=0, thread_local=False)
    try:
        survey.closing.enter_context(lock)
    except Timeout as error:
        raise PromviewError(
            f"{file.name} is already open in another promview window. Close it there first."
        ) from error
    except OSError as error:
        raise PromviewError(f"Cannot open {file.name}: {error.strerror}.") from error


@contextmanager
def snapshot(path: Path) -> Iterator[Survey]:
    """A private, up-to-date copy of a survey, even of one that is open elsewhere.

    Call it on the thread that will read it. Changes to the copy are thrown away.
    """
    with tempfile.TemporaryDirectory(prefix="promview-") as scratch:
        with Survey(survey_file(path).resolve()) as original:
            copy, folder = Path(scratch, original.path.name), original.folder
            with database.explained(original.path), closing(sqlite3.connect(copy)) as target:
                target.execute("PRAGMA synchronous = OFF")
                original.db.backup(target)
        with Survey(copy) as survey, database.explained(copy):
            survey.db.execute("PRAGMA synchronous = OFF")
            survey.folder = folder
            survey.refresh()
            yield survey
