"""A connection to a survey file. Only this package ever sees it."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, Self

import msgspec

from promview.errors import PromviewError
from promview.survey.store.class_table import ClassTable
from promview.survey.store.database import DamagedSurveyError, encode, explained
from promview.survey.store.log import Log
from promview.survey.store.photo_table import PhotoTable
from promview.survey.store.positions import Footprints
from promview.survey.store.results import Results, Runs
from promview.survey.store.schema import FORMATS
from promview.survey.store.summaries import Summaries

FORMAT_VERSION = len(FORMATS)
_APPLICATION_ID = 0x50524F4D  # "PROM"
_PAGES_AT_ONCE = 1024  # the survey cannot be written while these are copied


class Store:
    """The tables of an existing file. One of an older format is read-only until `migrate`."""

    def __init__(self, path: Path, *, durable: bool = True) -> None:
        """A file that will be thrown away need not be `durable`, and is much quicker."""
        if not path.is_file():
            raise PromviewError(f"There is no survey file at {path}.")
        self.path = path
        with explained(path):
            self._db = db = sqlite3.connect(path, isolation_level=None, timeout=30)
            try:
                self._check_format()
                # SQLite's default rollback journal, not WAL: a survey stays one file, safe to copy.
                # On macOS only fullfsync gets past the drive's own cache.
                db.execute(f"PRAGMA synchronous = {'EXTRA' if durable else 'OFF'}")
                db.execute("PRAGMA fullfsync = ON")
                db.execute(f"PRAGMA query_only = {self.version < FORMAT_VERSION}")
                self.id = self._read_id()
            except BaseException:
                db.close()
                raise
        self.log = Log(db, self.id)
        self.photos = PhotoTable(db)
        self.photos.is_format_1 = self.version == 1
        self.classes = ClassTable(db)
        self.runs = Runs(db)
        self.results = Results(db)
        self.summaries = Summaries(db)
        self.footprints = Footprints(db)

    def close(self) -> None:
        self._db.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def version(self) -> int:
        return int(self._db.execute("PRAGMA user_version").fetchone()[0])

    def _check_format(self) -> None:
        name = self.path.name
        if self._db.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION_ID:
            raise DamagedSurveyError(f"{name} is not a promview survey, or it is damaged.")
        if self.version > FORMAT_VERSION:
            raise PromviewError(
                f"{name} was saved by a newer promview (survey format {self.version}; this one "
                f"reads up to {FORMAT_VERSION}). Update promview to open it. "
                "The file was not changed."
            )

    def _read_id(self) -> str:
        # As bytes, so that garbled text is found here and not in SQLite's own decoding.
        query = "SELECT CAST(value AS BLOB) FROM settings WHERE name = 'id'"
        try:
            return msgspec.json.decode(self._db.execute(query).fetchone()[0], type=str)
        except (TypeError, ValueError, msgspec.DecodeError) as error:
            raise DamagedSurveyError(f"{self.path.name} is damaged.") from error

    def migrate(self) -> None:
        """Bring the file to today's format, wholly or not at all."""
        if (version := self.version) == FORMAT_VERSION:
            return
        self._db.execute("PRAGMA query_only = OFF")
        with self.transaction(_steps_from(version)):
            self.log.date_reviews()
        self.photos.is_format_1 = False

    @contextmanager
    def transaction(self, script: str = "") -> Iterator[None]:
        try:
            with explained(self.path):
                self._db.executescript(f"BEGIN IMMEDIATE; {script}")
                yield
                self._db.execute("COMMIT")
        except BaseException:
            self._db.rollback()
            raise

    def setting(self, name: str, default: Any = None) -> Any:
        row = self._db.execute("SELECT value FROM settings WHERE name = ?", (name,)).fetchone()
        return json.loads(row[0]) if row else default

    def set_setting(self, name: str, value: Any) -> None:
        with explained(self.path):
            self._db.execute("REPLACE INTO settings VALUES (?, ?)", (name, encode(value)))

    def check_sound(self) -> None:
        """Read every page of the file, and raise DamagedSurveyError unless all are in order."""
        _check_sound(self._db, self.path)

    def copy_to(self, path: Path) -> None:
        """The file as it stands, in its own format, even while it is open elsewhere."""
        with self._target(path) as target:
            self._db.backup(target)

    def back_up_to(self, path: Path) -> None:
        """Copy between the survey's own writes, and check the copy. May raise InterruptedError."""
        left = float("inf")

        def give_way(status: int, remaining: int, _total: int) -> None:
            nonlocal left
            # A change to the survey makes SQLite start again, and counting could do so for ever.
            if status == sqlite3.SQLITE_OK:
                if remaining >= left:
                    raise InterruptedError
                left = remaining

        with self._target(path) as target:
            self._db.backup(target, pages=_PAGES_AT_ONCE, progress=give_way, sleep=0.01)
            _check_sound(target, self.path)

    @contextmanager
    def _target(self, path: Path) -> Iterator[sqlite3.Connection]:
        with explained(self.path), closing(sqlite3.connect(path)) as target:
            target.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")
            yield target


def create(path: Path, settings: dict[str, Any]) -> None:
    with explained(path), closing(sqlite3.connect(path)) as connection:
        connection.executescript(
            "PRAGMA page_size = 1024;"  # each table and index takes a page, however small
            f"PRAGMA application_id = {_APPLICATION_ID}; BEGIN; {_steps_from(0)}"
        )
        connection.executemany(
            "INSERT INTO settings VALUES (?, ?)", [(k, encode(v)) for k, v in settings.items()]
        )
        connection.commit()


def _steps_from(version: int) -> str:
    return f"{''.join(FORMATS[version:])} PRAGMA user_version = {FORMAT_VERSION};"


def _check_sound(connection: sqlite3.Connection, path: Path) -> None:
    with explained(path):
        if connection.execute("PRAGMA quick_check(1)").fetchone()[0] != "ok":
            raise DamagedSurveyError(f"{path.name} is damaged.")
