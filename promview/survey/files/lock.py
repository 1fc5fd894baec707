"""One writer to a survey at a time."""

import os
import sys
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from promview.errors import PromviewError


class ReadOnlySurveyError(PromviewError):
    """Decisions could not be saved to this file, so a copy is the way on."""


def is_writable(path: Path) -> bool:
    """An administrator could write past the permissions, but should not."""
    if sys.platform == "win32" and path.is_dir():
        # There a folder's flags say nothing: Pictures is "read-only", and a locked card is not.
        trial = os.O_CREAT | os.O_EXCL | os.O_TEMPORARY
        try:
            os.close(os.open(path / f".{uuid.uuid4().hex[:8]}", trial))
        except OSError:
            return False
        return True
    return os.access(path, os.W_OK) and bool(path.stat().st_mode & 0o222)


@contextmanager
def locked(file: Path) -> Iterator[None]:
    """The system releases the lock when the process ends, however it ends."""
    if not is_writable(file.parent) or (file.exists() and not is_writable(file)):
        raise ReadOnlySurveyError(
            f"{file.name} is read-only, so decisions could not be saved. Unlock its card or "
            "drive, or copy the survey to a folder of your own and open the copy."
        )
    lock = FileLock(file.with_name(f".{file.name}.lock"), timeout=0, thread_local=False)
    try:
        lock.acquire()
    except Timeout as error:
        raise PromviewError(
            f"{file.name} is already open in another promview window. Close it there first."
        ) from error
    except OSError as error:
        raise PromviewError(f"Cannot open {file.name}: {error.strerror}.") from error
    try:
        yield
    finally:
        lock.release()
