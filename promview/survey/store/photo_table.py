"""The survey's list of photos."""

import builtins
import hashlib
import json
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum
from typing import Any, NamedTuple

from promview.errors import PromviewError
from promview.photos.coverage import Coverage
from promview.photos.georeference import Georeference
from promview.survey.statuses import FileStatus, PhotoStatus


@dataclass(frozen=True)
class Photo:
    id: str  # stays when the file is moved or renamed
    position: int  # in the photo list, from 0
    path: str  # relative to the survey's folder, with "/"
    sha256: str | None  # this and the next seven are None until the file has been read
    bytes: int | None
    modified_ns: int | None
    width: int | None
    height: int | None
    captured_at: str | None
    latitude: float | None
    longitude: float | None
    run: str | None  # the run whose dots stand; a recount that fails leaves the earlier one
    error: str | None  # why the last try to count it failed
    strangeness: float | None
    status: PhotoStatus
    excluded: str | None  # the reason, where the whole photo is left out
    count: int  # of all classes together
    open: int  # queued regions, by their state
    settled: int
    unsure: int
    file: FileStatus = FileStatus.PRESENT
    map: str | None = None  # a GeoTIFF's georeference, as JSON
    thumbnail: builtins.bytes | None = None  # to know the picture again in another file
    sidecars: str | None = None  # a checksum of the mask, world file and such beside it

    @property
    def georeference(self) -> Georeference | None:
        return Georeference(**json.loads(self.map)) if self.map else None

    @property
    def has_count(self) -> bool:
        return self.status not in _NO_COUNT and self.excluded is None


class Copy(NamedTuple):
    """One of the photos whose files are the same, or one picture in another encoding."""

    id: str
    path: str
    is_present: bool
    has_result: bool
    excluded: str | None
    has_decisions: bool
    sha256: str


class Only(Enum):
    """The sorts of photo that can be asked for."""

    READ = "sha256 IS NOT NULL"
    UNREAD = "sha256 IS NULL"
    PRESENT = "file = 'present'"
    FILE_TROUBLE = "file = 'altered' OR (file = 'missing' AND excluded IS NULL)"
    MISSING = "file = 'missing'"
    INCLUDED = "excluded IS NULL"
    MAPS = "map IS NOT NULL"
    LOCATED = "latitude IS NOT NULL"
    UNCOUNTED = "status = 'uncounted'"
    FAILED = "error IS NOT NULL"
    QUEUED = "open"
    UNSURE = "unsure"
    REVIEWED = "status IN ('partly reviewed', 'contested reviewed', 'fully reviewed')"
    UNFINISHED = "status != 'fully reviewed'"


_NO_COUNT = PhotoStatus.UNCOUNTED, PhotoStatus.FAILED
_HAS_DECISIONS = "EXISTS (SELECT 1 FROM log WHERE photo = photos.id AND action != 'details')"
_SAME_PICTURE = (
    "SELECT ?1 UNION SELECT sha256 FROM pictures"
    " WHERE picture = (SELECT picture FROM pictures WHERE sha256 = ?1)"
)
_STATUSES = {each.value: each for each in (*PhotoStatus, *FileStatus)}
_COLUMNS = (  # of Photo's fields, in order
    "id, position, path, sha256, bytes, modified_ns, width, height, captured_at, latitude,"
    " longitude, run, error, strangeness, status, excluded, count, open, settled, unsure, file, map"
)


class PhotoTable:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection
        self.is_format_1 = False  # which lacks the last two of Photo's fields

    def __len__(self) -> int:
        return int(
            self._db.execute("SELECT ifnull(max(position) + 1, 0) FROM photos").fetchone()[0]
        )

    def __iter__(self) -> Iterator[Photo]:
        for start in range(0, len(self), 500):
            yield from self.page(start, 500)

    def __getitem__(self, photo_id: str) -> Photo:
        if photo := self.get(photo_id):
            return photo
        raise KeyError(photo_id)

    def get(self, photo_id: str) -> Photo | None:
        return next(iter(self._select("id = ?", photo_id)), None)

    def page(self, start: int, length: int) -> list[Photo]:
        return self._select("position >= ? AND position < ?", start, start + length)

    def where(self, *sorts: Only) -> list[Photo]:
        """Those that are of all these sorts."""
        return self._select(_all_of(sorts))

    def count(self, *sorts: Only) -> int:
        query = f"SELECT count(*) FROM photos WHERE {_all_of(sorts)}"
        return int(self._db.execute(query).fetchone()[0])

    def with_content(self, sha256: str | None) -> list[Copy]:
        """The largest first."""
        rows = self._db.execute(
            "SELECT id, path, file = 'present', run IS NOT NULL, excluded,"
            f" {_HAS_DECISIONS}, sha256 FROM photos WHERE sha256 IN ({_SAME_PICTURE})"
            " ORDER BY width DESC, position",
            (sha256,),
        )
        return [Copy(*row) for row in rows]

    def pictures(self) -> dict[str, str]:
        """For each file that `join` was given, the checksum that stands for its picture."""
        return dict(self._db.execute("SELECT sha256, picture FROM pictures"))

    def join(self, checksums: Sequence[str]) -> list[str]:
        """Take these files for one picture. Returns its photos' ids, unless that was known."""
        known = [{row[0] for row in self._db.execute(_SAME_PICTURE, (one,))} for one in checksums]
        if (files := set[str]().union(*known)) == known[0]:
            return []
        rows = [(sha256, min(files)) for sha256 in files]
        self._db.executemany("REPLACE INTO pictures VALUES (?, ?)", rows)
        return [copy.id for copy in self.with_content(checksums[0])]

    def original_of(self, photo_id: str) -> str | None:
        """For a photo without decisions: the path of an earlier copy that is sure to count."""
        row = self._db.execute(
            "SELECT first.path FROM photos JOIN photos AS first USING (sha256)"
            f" WHERE photos.id = ? AND NOT {_HAS_DECISIONS} AND first.position < photos.position"
            " AND first.excluded IS NULL AND first.file = 'present' AND first.run IS NOT NULL"
            " AND NOT first.stale LIMIT 1",
            (photo_id,),
        ).fetchone()
        return str(row[0]) if row else None

    def not_counted_by(self, run: str | None, sort: Only) -> list[Photo]:
        return self._select(f"run IS NOT ? AND ({sort.value})", run)

    def any_untried_by(self, run: str) -> bool:
        # Spelt out, so that SQLite uses its index.
        untried = "tried_run IS NULL OR tried_run < ?1 OR tried_run > ?1"
        query = f"SELECT 1 FROM photos WHERE ({untried}) AND {Only.PRESENT.value} LIMIT 1"
        return bool(self._db.execute(query, (run,)).fetchone())

    def share_strange(self, run: str) -> float:
        query = "SELECT ifnull(avg(strangeness > 1), 0) FROM photos WHERE run = ?"
        return float(self._db.execute(query, (run,)).fetchone()[0])

    def columns(self, *names: str) -> list[Any]:
        """A tuple for every photo, which is far quicker than a Photo."""
        query = f"SELECT {', '.join(names)} FROM photos ORDER BY position"
        return self._db.execute(query).fetchall()

    def rows(self) -> list[dict[str, Any]]:
        """Every column of every photo, for another copy of the survey."""
        rows = self._db.execute("SELECT * FROM photos ORDER BY position")
        names = [column[0] for column in rows.description]
        return [dict(zip(names, row, strict=True)) for row in rows]

    def value(self, photo_id: str, column: str) -> Any:
        query = f"SELECT {column} FROM photos WHERE id = ?"
        return self._db.execute(query, (photo_id,)).fetchone()[0]

    def sample(self) -> list[Photo]:
        """A few photos that have been read, from all through the list."""
        return self._select("sha256 IS NOT NULL AND position % ? = 0", len(self) // 8 + 1)

    def coverage(self, photo_id: str) -> Coverage | None:
        """Where a mosaic holds data; None where all of a photo does."""
        packed = self.value(photo_id, "coverage")
        return Coverage.unpack(packed) if packed else None

    def add(self, paths: Iterable[str]) -> list[str]:
        """Append a photo for each path and return the ids, which every copy derives alike."""
        ids = []
        for position, path in enumerate(paths, len(self)):
            try:
                photo_id = _digest(path)
            except UnicodeEncodeError as error:
                raise PromviewError(
                    f"The name of {path!a} is not valid text. Rename the file and try again."
                ) from error
            while not self.insert(photo_id, position, path):
                photo_id = _digest(photo_id)
            ids.append(photo_id)
        return ids

    def insert(self, photo_id: str, position: int, path: str) -> bool:
        """False if the id is taken."""
        query = (
            "INSERT INTO photos (id, position, path) VALUES (?, ?, ?) ON CONFLICT (id) DO NOTHING"
        )
        return bool(self._db.execute(query, (photo_id, position, path)).rowcount)

    def update(self, photo_id: str, **columns: Any) -> None:
        assignments = ", ".join(f"{column} = ?" for column in columns)
        self._db.execute(
            f"UPDATE photos SET {assignments} WHERE id = ?", (*columns.values(), photo_id)
        )

    def _select(self, condition: str, *values: object) -> list[Photo]:
        later = "" if self.is_format_1 else ", thumbnail, sidecars"
        query = f"SELECT {_COLUMNS}{later} FROM photos WHERE {condition} ORDER BY position"
        rows = [list(row) for row in self._db.execute(query, values)]
        for row in rows:
            row[14], row[20] = _STATUSES[row[14]], _STATUSES[row[20]]
        return [Photo(*row) for row in rows]


def _all_of(sorts: Iterable[Only]) -> str:
    return " AND ".join(f"({sort.value})" for sort in sorts) or "1"


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]
