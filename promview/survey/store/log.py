"""The append-only log of decisions.

Each entry holds the hash of the one before it, so two copies of a survey fork into two chains,
and a merge can join them again. Entries that are undone together share a step.
"""

import hashlib
import json
import sqlite3
import uuid
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from functools import cached_property
from typing import Any, Generic, TypeVar, cast

import msgspec
from msgspec import Struct, field
from msgspec.structs import replace

from promview.survey.review.decisions import (
    BeginRun,
    Change,
    Decision,
    DefineClass,
    Merge,
    Review,
    Undo,
    UndoOrRedo,
    actions,
)
from promview.survey.store.database import DamagedSurveyError, encode

Kind = TypeVar("Kind", bound=Decision, covariant=True)
Row = dict[str, Any]  # of the log, by column, with the body as text

_COLUMNS = "id, step, at, who, action, photo, body, previous, hash"
_LIVE = "NOT EXISTS (SELECT 1 FROM steps WHERE steps.id = step AND state IN ('undone', 'dropped'))"


class Entry(Struct, Generic[Kind], dict=True, forbid_unknown_fields=True):
    id: str = field(name="id")
    step: str = field(name="step")
    at: str = field(name="at")  # UTC, ISO 8601
    who: str = field(name="who")
    action: str = field(name="action")
    photo: str | None = field(name="photo")  # None where the entry is about the whole survey
    body: dict[str, Any] = field(name="body")  # exactly as hashed; read `decision` instead
    previous: str = field(name="previous")  # the hash that it follows; at first, the survey's id
    hash: str = field(name="hash")

    @cached_property
    def decision(self) -> Kind:
        try:
            return cast(Kind, msgspec.convert(self.body, actions(Decision)[self.action]))
        except (KeyError, msgspec.ValidationError) as error:
            raise DamagedSurveyError(f"The log’s entry {self.id} is damaged ({error}).") from error

    def is_a(self, *kinds: type[Decision]) -> bool:
        return self.action in actions(*kinds)

    def digest(self, body_digest: str | None = None) -> str:
        """What `hash` must be. An export that withholds a body gives its digest instead."""
        head = [self.id, self.step, self.at, self.who, self.action, self.photo, self.previous]
        return digest_of([*head, body_digest or digest_of(self.body)])

    def stored(self) -> dict[str, Any]:
        return dict(zip(self.__struct_encode_fields__, msgspec.structs.astuple(self), strict=True))


def read_entry(stored: Any) -> Entry[Decision]:
    """The reverse of `Entry.stored`. Raises msgspec.ValidationError."""
    return msgspec.convert(stored, Entry)


def of_kind(entries: Iterable[Entry[Decision]], *kinds: type[Kind]) -> Iterator[Entry[Kind]]:
    return (cast("Entry[Kind]", entry) for entry in entries if entry.is_a(*kinds))


def digest_of(value: Any) -> str:
    return hashlib.sha256(encode(value).encode()).hexdigest()


def new_id() -> str:
    return uuid.uuid4().hex[-16:]


def undone_steps(entries: Iterable[Entry[Decision]]) -> set[str]:
    """The steps that are not in force, worked out from the entries alone."""
    last = {entry.decision.step: entry for entry in of_kind(entries, UndoOrRedo)}
    return {step for step, entry in last.items() if entry.is_a(Undo)}


def classes_at_reviews(
    entries: Iterable[Entry[Decision]], runs: Mapping[str, Sequence[str]]
) -> Iterator[tuple[str, list[str]]]:
    """Each review that names no classes, by id, with those that its copy of the survey had then:
    the latest model's, those that people had defined, and those with dots.

    `runs` gives each run's class ids.
    """
    nothing: tuple[Sequence[str], frozenset[str]] = (), frozenset()
    after = {"": nothing}  # each entry, by its hash: the model's classes, and the others
    for entry in entries:
        model, own = after.get(entry.previous, nothing)
        match entry.decision if entry.is_a(BeginRun, DefineClass, Merge, Change) else None:
            case BeginRun(run=run):
                model = runs.get(run, ())
            case DefineClass(before=was, after=now):
                own = own | {now.id} if now else own - {was.id if was else ""}
            case Merge(head=head):
                our_model, ours = after.get(head, nothing)
                model, own = our_model or model, own | ours
            case Change(after=dots) as change:
                own = own | new if (new := {dot.class_id for dot in dots} - own) else own
                if isinstance(change, Review) and "classes" not in entry.body:
                    yield entry.id, sorted(own.union(model))
        after[entry.hash] = model, own


class Log:
    """A step's state is `done` or `undone` while undo or redo can reach it, and `dropped` once it
    is undone for good. A step without a state is in force and cannot be undone."""

    def __init__(self, connection: sqlite3.Connection, survey_id: str) -> None:
        self._db = connection
        self._survey_id = survey_id

    @property
    def head(self) -> str:
        """The last entry's hash, which depends on every entry."""
        return self._one("SELECT hash FROM log ORDER BY position DESC") or self._survey_id

    def append(self, step: str, who: str, photo: str | None, decision: Kind) -> Entry[Kind]:  # type: ignore[misc]
        now = datetime.now(UTC).isoformat(timespec="milliseconds")
        body = msgspec.to_builtins(decision, enc_hook=lambda scalar: scalar.item())  # numpy's
        action = body.pop("type")
        entry: Entry[Kind] = Entry(new_id(), step, now, who, action, photo, body, self.head, "")
        entry.hash = entry.digest()
        _ = entry.decision  # nothing is logged that could not be read back
        self.insert(entry)
        return entry

    def insert(self, entry: Entry[Decision]) -> None:
        """Store an entry as it is, whichever copy of the survey made it."""
        self._db.execute(
            f"INSERT INTO log ({_COLUMNS}) VALUES"
            " (:id, :step, :at, :who, :action, :photo, :body, :previous, :hash)",
            entry.stored() | {"body": encode(entry.body)},
        )

    def date_reviews(self) -> None:
        """Work out which classes the reviews of format 1 looked for, without changing them."""
        rows = self._db.execute("SELECT id, classes FROM runs")
        found = classes_at_reviews(self.entries(), {id: json.loads(ids) for id, ids in rows})
        self._db.executemany(
            "INSERT OR IGNORE INTO review_classes VALUES (?, ?)",
            [(entry, encode(classes)) for entry, classes in found],
        )

    # Reading, always in the log's order

    def entries(self) -> Iterator[Entry[Decision]]:
        """Every entry, undone ones too."""
        return self._select("1")

    def live(self, *kinds: type[Kind]) -> Iterator[Entry[Kind]]:
        """The entries of these kinds that are in force."""
        return self._select(f"{_among(kinds)} AND {_LIVE}")

    def of_photo(self, photo: str, *kinds: type[Kind]) -> Iterator[Entry[Kind]]:
        """Those that bear on a photo, as a frame or a detail for all photos does."""
        bears = "(photo = ? OR (photo IS NULL AND action IN ('frame', 'details', 'drop class')))"
        # The unary plus keeps SQLite from walking all of the survey's entries of these kinds.
        return self._select(f"{bears} AND +{_among(kinds)} AND {_LIVE}", photo)

    def latest(self, most: int, *kinds: type[Kind]) -> list[Entry[Kind]]:
        """The last of these kinds that are in force."""
        return list(self._select(f"position IN (SELECT position {_latest(kinds, most)})"))

    def latest_photos(self, most: int, run: str, *kinds: type[Decision]) -> list[str]:
        """The photos of a run that hold the last answers: an entry's dots, or else the entry."""
        answers = "max(json_array_length(body, '$.after'), 1) AS answers"
        query = (
            "SELECT id FROM photos WHERE run = ? AND id IN (SELECT photo FROM (SELECT photo,"
            " sum(answers) OVER (ORDER BY position DESC) - answers AS later"
            f" FROM (SELECT photo, position, {answers} {_latest(kinds, most)}))"
            f" WHERE later < {most:d})"
        )
        return [photo for (photo,) in self._db.execute(query, (run,))]

    def of_step(self, step: str) -> list[Entry[Decision]]:
        return list(self._select("step = ?", step))

    def count(self, *kinds: type[Decision]) -> int:
        """Undone ones too."""
        return int(self._one(f"SELECT count(*) FROM log WHERE {_among(kinds)}"))

    def last_but(self, *kinds: type[Decision]) -> str | None:
        """The id of the last entry of any other kind."""
        query = f"SELECT id FROM log WHERE NOT {_among(kinds)} ORDER BY position DESC"
        return cast(str | None, self._one(query))

    def photos(self) -> set[str]:
        """Those that any entry is about."""
        rows = self._db.execute("SELECT DISTINCT photo FROM log WHERE photo IS NOT NULL")
        return {photo for (photo,) in rows}

    def times(self) -> list[tuple[str, str, str]]:
        """Every entry's id, reviewer and time, earliest first."""
        return self._db.execute("SELECT id, who, at FROM log ORDER BY at").fetchall()

    def hash_at(self, position: int) -> str | None:
        return cast(str | None, self._one("SELECT hash FROM log WHERE position = ?", position))

    def rows_after(self, position: int) -> list[Row]:
        rows = self._db.execute("SELECT * FROM log WHERE position > ?", (position,))
        names = [column[0] for column in rows.description]
        return [dict(zip(names, row, strict=True)) for row in rows]

    # The history of undo and redo

    def allow_undo(self, step: str) -> None:
        """Put a new step on top of the history, which ends the chance to redo."""
        self.end_redo()
        self._db.execute("INSERT OR IGNORE INTO steps (id, state) VALUES (?, 'done')", (step,))

    def end_undo(self) -> None:
        self._db.execute("DELETE FROM steps WHERE state = 'done'")

    def end_redo(self) -> None:
        self._db.execute("UPDATE steps SET state = 'dropped' WHERE state = 'undone'")

    def set_undone(self, step: str, undone: bool) -> None:
        state = "undone" if undone else "done"
        self._db.execute("UPDATE steps SET state = ? WHERE id = ?", (state, step))

    def close_step(self, step: str, undone: bool) -> None:
        """Leave a step undone or in force for good."""
        self._db.execute("DELETE FROM steps WHERE id = ?", (step,))
        if undone:
            self._db.execute("INSERT INTO steps (id, state) VALUES (?, 'dropped')", (step,))

    def step_to_undo(self) -> str | None:
        query = "SELECT id FROM steps WHERE state = 'done' ORDER BY position DESC"
        return cast(str | None, self._one(query))

    def step_to_redo(self) -> str | None:
        query = "SELECT id FROM steps WHERE state = 'undone' ORDER BY position"
        return cast(str | None, self._one(query))

    def _one(self, query: str, *values: object) -> Any:
        row = self._db.execute(f"{query} LIMIT 1", values).fetchone()
        return row[0] if row else None

    def _select(self, where: str, *values: str) -> Iterator[Entry[Any]]:
        rows = self._db.execute(
            f"SELECT {_COLUMNS}, classes FROM log LEFT JOIN review_classes ON entry = id"
            f" WHERE {where} ORDER BY position",
            values,
        )
        for id, step, at, who, action, photo, body, previous, hash, classes in rows:
            entry: Entry[Any]
            entry = Entry(id, step, at, who, action, photo, json.loads(body), previous, hash)
            if classes:
                entry.decision = replace(entry.decision, classes=tuple(json.loads(classes)))
            yield entry


def _latest(kinds: tuple[type[Decision], ...], most: int) -> str:
    # Walking back from the end finds a common kind at once. A rare one is found by its index.
    plus = "+" * (len(actions(*kinds)) > 1)
    return f"FROM log WHERE {plus}{_among(kinds)} AND {_LIVE} ORDER BY position DESC LIMIT {most:d}"


def _among(kinds: tuple[type[Decision], ...]) -> str:
    return f"action IN ({', '.join(map(repr, actions(*kinds)))})"
