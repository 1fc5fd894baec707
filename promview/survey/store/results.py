"""Model runs, and what they and the learner made of each photo."""

import sqlite3
from typing import Any, Literal, NamedTuple

_BEHIND = (
    "SELECT id, position FROM photos LEFT JOIN refits ON photo = id"
    " WHERE run = ? AND lesson IS NOT ?"
)


class RunRow(NamedTuple):
    """Backups' journals hold these too, as lists."""

    id: str
    choice: str  # this and the next two are JSON
    card: str
    classes: str


class Packed(NamedTuple):
    """One photo's result, as `counting.results` packs it."""

    masses: str  # JSON: by scope key, summed before the density was packed
    proposal: bytes
    density: bytes


class Runs:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection

    def all(self) -> list[RunRow]:
        return [RunRow(*row) for row in self._db.execute("SELECT * FROM runs")]

    def get(self, run: str) -> RunRow | None:
        row = self._db.execute("SELECT * FROM runs WHERE id = ?", (run,)).fetchone()
        return RunRow(*row) if row else None

    def add(self, run: RunRow) -> None:
        self._db.execute("INSERT OR IGNORE INTO runs VALUES (?, ?, ?, ?)", run)


class Results:
    """Reading gives what belongs to the run that stands for a photo, or None."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection

    def put(self, photo: str, run: str, packed: Packed, candidates: bytes | None = None) -> None:
        """Let a result stand for a photo. It is refused if one from this run does already."""
        place = self.last + 1
        # What this run made of a file that has since changed, or of another copy's file.
        self._db.execute("DELETE FROM results WHERE photo = ? AND run = ?", (photo, run))
        self._db.execute(
            "INSERT INTO results (rowid, photo, run, masses, proposal, density)"
            " VALUES (?, ?, ?, ?, ?, ?)",
            (place, photo, run, *packed),
        )
        self._db.execute(
            "UPDATE photos SET run = ?1, tried_run = ?1, error = NULL, masses = NULL WHERE id = ?2",
            (run, photo),
        )
        if candidates:
            self.put_candidates(photo, candidates)

    @property
    def last(self) -> int:
        """Grows with every result."""
        return int(self._db.execute("SELECT ifnull(max(rowid), 0) FROM results").fetchone()[0])

    def get(self, photo: str) -> Packed | None:
        row = self._standing(photo, "results.masses, proposal, density")
        return Packed(*row) if row else None

    def part(self, photo: str, name: Literal["masses", "proposal", "density"]) -> Any:
        row = self._standing(photo, f"results.{name}")
        return row[0] if row else None

    def put_candidates(self, photo: str, packed: bytes) -> None:
        self._db.execute("REPLACE INTO candidates VALUES (?, ?)", (photo, packed))

    def candidates(self, photo: str) -> bytes | None:
        row = self._db.execute("SELECT packed FROM candidates WHERE photo = ?", (photo,)).fetchone()
        return bytes(row[0]) if row else None

    def put_refit(self, photo: str, refit: tuple[str, bytes] | None) -> None:
        """With the lesson that it follows. Only the latest is kept: the log can remake others."""
        if refit:
            self._db.execute("REPLACE INTO refits VALUES (?, ?, ?)", (photo, *refit))
        else:
            self._db.execute("DELETE FROM refits WHERE photo = ?", (photo,))

    def refit(self, photo: str) -> bytes | None:
        row = self._db.execute("SELECT packed FROM refits WHERE photo = ?", (photo,)).fetchone()
        return bytes(row[0]) if row else None

    def refitted(self, but_of: str = "") -> list[str]:
        """The photos that have a refit, leaving out those of one run."""
        query = "SELECT id FROM refits JOIN photos ON photo = id WHERE run IS NOT ?"
        return [photo for (photo,) in self._db.execute(query, (but_of,))]

    def sample(self, run: str, most: int) -> list[str]:
        """Photos of a run, in a fair order that every copy of the survey shares: ids are hashes."""
        query = "SELECT id FROM photos WHERE run = ? ORDER BY id LIMIT ?"
        return [photo for (photo,) in self._db.execute(query, (run, most))]

    def behind(self, run: str, lesson: str, start: int, most: int) -> list[tuple[str, int]]:
        """The next photos of a run that do not follow this lesson, with their positions."""
        query = f"{_BEHIND} AND position >= ? ORDER BY position LIMIT ?"
        return self._db.execute(query, (run, lesson, start, most)).fetchall()

    def count_behind(self, run: str, lesson: str) -> int:
        query = f"SELECT count(*) FROM ({_BEHIND})"
        return int(self._db.execute(query, (run, lesson)).fetchone()[0])

    def is_behind(self, photo: str, run: str, lesson: str) -> bool:
        return bool(self._db.execute(f"{_BEHIND} AND id = ?", (run, lesson, photo)).fetchone())

    def _standing(self, photo: str, columns: str) -> Any:
        return self._db.execute(
            f"SELECT {columns} FROM photos JOIN results"
            " ON photo = id AND results.run = photos.run WHERE id = ?",
            (photo,),
        ).fetchone()
