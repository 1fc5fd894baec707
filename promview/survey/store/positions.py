"""Where photos lie on the ground, and which part of it each one counts."""

import sqlite3
from collections.abc import Iterable, Mapping
from enum import IntEnum
from typing import Any, NamedTuple

import msgspec

from promview.photos.placing.poses import Pose


class Stage(IntEnum):
    """What a footprint waits for. No stage begins until all are past the one before."""

    DONE = 0
    CLAIM = 1
    GROUND = 2
    SEAMS = 3


class Footprint(NamedTuple):
    """A row. `details.sharing` gives the rest their meaning."""

    photo: str
    claim: bytes | None
    ground: bytes | None
    dots: bytes | None
    hidden: bytes | None
    share: bytes | None


_ROW = ", ".join(f"that.{column}" for column in Footprint._fields)


class Footprints:
    """A photo loses its footprint when its file becomes another picture."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection

    def flights(self) -> dict[str, str]:
        """By photo id: a key that is the same for photos which were placed together."""
        return dict(self._db.execute("SELECT photo, flight FROM footprints"))

    def placed_by_tags(self) -> list[str]:
        """Those that no feature ties to the rest of their flight."""
        query = "SELECT photo FROM footprints WHERE placed_by = 'tags' AND share IS NOT NULL"
        return [photo for (photo,) in self._db.execute(query)]

    def in_metres(self) -> set[str]:
        """The photos, other than maps, whose flight has a place on the Earth."""
        query = "SELECT photo FROM footprints WHERE on_earth AND placed_by != 'map'"
        return {photo for (photo,) in self._db.execute(query)}

    def share(self, photo: str) -> bytes | None:
        row = self._db.execute("SELECT share FROM footprints WHERE photo = ?", (photo,)).fetchone()
        return row[0] if row else None

    def pose(self, photo: str) -> Pose | None:
        row = self._db.execute("SELECT pose FROM footprints WHERE photo = ?", (photo,)).fetchone()
        return msgspec.json.decode(row[0], type=Pose) if row else None

    def get(self, photo: str) -> Footprint | None:
        query = f"SELECT {_ROW} FROM footprints AS that WHERE photo = ?"
        row = self._db.execute(query, (photo,)).fetchone()
        return Footprint(*row) if row else None

    def around(self, photo: str) -> list[Footprint]:
        """The others of its flight that may overlap it."""
        rows = self._db.execute(
            f"SELECT {_ROW} FROM footprints AS own JOIN footprints AS that USING (flight)"
            " WHERE own.photo = ?1 AND that.photo != ?1 AND that.west < own.east"
            " AND that.east > own.west AND that.south < own.north AND that.north > own.south",
            (photo,),
        )
        return [Footprint(*row) for row in rows]

    @staticmethod
    def rows(flight: str, poses: Mapping[str, Pose]) -> list[tuple[Any, ...]]:
        """For `add`. Any thread may make them."""
        return [
            (photo, flight, *p.box, p.placed_by, bool(p.origin), msgspec.json.encode(p))
            for photo, p in poses.items()
        ]

    def add(self, rows: Iterable[tuple[Any, ...]]) -> None:
        self._db.executemany(
            "REPLACE INTO footprints (photo, flight, west, south, east, north, placed_by, on_earth,"
            " pose) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
            rows,
        )

    def remove(self, photos: Iterable[str]) -> None:
        self._db.executemany("DELETE FROM footprints WHERE photo = ?", ((p,) for p in photos))

    def update(self, photo: str, **columns: Any) -> None:
        assignments = ", ".join(f"{column} = ?" for column in columns)
        query = f"UPDATE footprints SET {assignments} WHERE photo = ?"
        self._db.execute(query, (*columns.values(), photo))

    def set_back(self, photos: Iterable[str | None], stage: Stage) -> None:
        """To this stage, unless they wait for an earlier one. None is every photo."""
        query = "UPDATE footprints SET stage = ?1 WHERE (stage = 0 OR stage > ?1)"
        for photo in photos:
            if photo:
                self._db.execute(f"{query} AND photo = ?2", (stage, photo))
            else:
                self._db.execute(query, (stage,))

    def next_waiting(self) -> tuple[str, Stage] | None:
        query = "SELECT photo, stage FROM footprints WHERE stage > 0 ORDER BY stage, west LIMIT 1"
        row = self._db.execute(query).fetchone()
        return (row[0], Stage(row[1])) if row else None
