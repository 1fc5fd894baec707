"""Reads an export's log.jsonl, and says the same for people in decisions.csv."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import BinaryIO

from msgspec import ValidationError
from msgspec.structs import replace

from promview.documents import MEGABYTE
from promview.exchange.export.package import LOG, Columns, Disagreement, Row, short_lines
from promview.geometry import Box
from promview.survey.review.decisions import (
    BeginRun,
    Change,
    Decision,
    DefineClass,
    DefineMeasure,
    DropClass,
    Exclude,
    Frame,
    Judgement,
    Merge,
    Protect,
    Replayed,
    Restore,
    SecondLook,
    SetDetails,
    SpotDraw,
    SwitchLearning,
    UndoOrRedo,
    actions,
)
from promview.survey.review.dots import Dot
from promview.survey.store.database import DamagedSurveyError
from promview.survey.store.log import (
    Entry,
    Kind,
    classes_at_reviews,
    of_kind,
    read_entry,
    undone_steps,
)

COLUMNS: Columns = {
    "number": ("integer", "The entry's line in log.jsonl, which holds it in full."),
    "at": ("string", "When the decision was made, in UTC."),
    "who": ("string", "The reviewer's name, as they gave it. Empty if they gave none."),
    "action": ("string", "What was done."),
    "image": ("string", "The photo. Empty for a decision about the whole survey."),
    "before": ("string", "The dots that the decision found, by class."),
    "after": ("string", "The dots that it left in their place."),
    "left": ("number", "The bounds of the area that was looked at, in upright pixels."),
    "top": ("number", "See left."),
    "right": ("number", "See left."),
    "bottom": ("number", "See left."),
    "note": ("string", "The reason or the values that were given."),
    "in_force": ("string", "no if the decision was undone, otherwise yes."),
    "step": ("string", "Shared by entries that were made, and are undone, together."),
    "previous": ("string", "The hash of the entry that this one follows."),
    "hash": ("string", "SHA-256 of this entry, which takes in previous."),
}
_LONGEST_ENTRY = 200 * MEGABYTE  # a review of a million dots at once
_LONGEST_NOTE = 2000


class ExportedLog:
    """Reads log.jsonl, holding on to no more than where each entry lies."""

    def __init__(self, file: BinaryIO, survey_id: str) -> None:
        """Raises at the first entry that is not as it was made."""
        self._file = file
        self._offsets: dict[str, list[int]] = defaultdict(list)
        self._changes: list[tuple[str, str]] = []  # each one's id and step
        self.length = self.withheld = 0
        self._classes: dict[str, list[str]] = {}  # by the id of a review that names none
        self._gaps: set[str] = set()  # hashes that a merge joins, and that are not here
        self._ends = {survey_id}  # the hashes that no later entry takes in
        known, turns, offset = {survey_id}, [], 0
        for self.length, line in enumerate(short_lines(file, LOG, _LONGEST_ENTRY), 1):
            where = f"{LOG}, entry {self.length}"
            try:
                entry, withheld = _parse(line)
                intact = entry.digest(withheld) == entry.hash
            except (
                ValueError,
                TypeError,
                AttributeError,
                RecursionError,
                ValidationError,
            ) as error:
                raise Disagreement(f"{where}, cannot be read.") from error
            where += f" ({entry.action!s:.40} by {entry.who!s:.80})"
            if not intact or (withheld and entry.is_a(Change)):
                raise Disagreement(f"{where}, has been altered: it does not match its hash.")
            follows = {entry.previous}
            try:
                if isinstance(entry.decision, Merge):
                    follows.add(entry.decision.head)
            except DamagedSurveyError as error:
                raise Disagreement(f"{where}, cannot be read.") from error
            if entry.previous not in known or entry.hash in known:
                raise Disagreement(
                    f"{where}, breaks the chain: an entry before it was altered, removed or moved."
                )
            self._gaps |= follows - known
            known.add(entry.hash)
            self._ends = self._ends - follows | {entry.hash}
            self.withheld += bool(withheld)
            if entry.is_a(Change):
                self._changes.append((entry.id, entry.step))
            if entry.is_a(UndoOrRedo):
                turns.append(entry)
            by_photo = entry.photo if entry.is_a(Replayed) else None
            self._offsets[by_photo or entry.action].append(offset)
            offset += len(line)
        self.undone = undone_steps(turns)

    @property
    def restored(self) -> bool:
        """Whether the survey was rebuilt after damage, which can lose the end of any branch."""
        return any(action in self._offsets for action in actions(Restore))

    @property
    def last_change(self) -> str | None:
        """The id of the last change to any dots that is in force."""
        return next((id for id, step in reversed(self._changes) if step not in self.undone), None)

    def ends_with(self, head: str) -> bool:
        """Whether this one hash takes in every entry."""
        return head in self._ends and (self.restored or (len(self._ends) == 1 and not self._gaps))

    def __iter__(self) -> Iterator[Entry[Decision]]:
        self._file.seek(0)
        return (_parse(line)[0] for line in self._file)

    def live(self, kind: type[Kind]) -> Iterator[Entry[Kind]]:
        """The entries in force, in order, of a kind that changes no one photo's state."""
        return of_kind(self._in_force(*actions(kind)), kind)

    def date_reviews(self, runs: Mapping[str, Sequence[str]]) -> None:
        """As a survey's log does for reviews of format 1. `runs` gives each run's class ids."""
        self._classes = dict(classes_at_reviews(self, runs))

    def of_photo(self, photo: str) -> Iterator[Entry[Decision]]:
        return self._in_force(photo, *actions(Frame, DropClass))

    def _in_force(self, *subjects: str) -> Iterator[Entry[Decision]]:
        """An entry that changes one photo's state is under its id, and any other its action."""
        for offset in sorted(at for subject in subjects for at in self._offsets.get(subject, ())):
            self._file.seek(offset)
            entry = _parse(self._file.readline())[0]
            if entry.id in self._classes:
                entry.decision = replace(entry.decision, classes=tuple(self._classes[entry.id]))
            if entry.step not in self.undone:
                yield entry


def _parse(line: bytes) -> tuple[Entry[Decision], str | None]:
    """Format 1 gave the digest of an entry's whole body where it withheld some of it."""
    fields = json.loads(line)
    withheld = fields.pop("withheld", None)
    return read_entry(fields), withheld


def decision_rows(
    log: ExportedLog, images: Mapping[str, str], class_names: Mapping[str, str]
) -> Iterator[Row]:
    """`images` and `class_names` are by id."""
    for number, entry in enumerate(log, 1):
        decision = entry.decision
        row = dict.fromkeys(COLUMNS) | {
            "number": number,
            "at": entry.at,
            "who": entry.who,
            "action": entry.action,
            "image": images.get(entry.photo or ""),
            "note": _note(decision)[:_LONGEST_NOTE],
            "in_force": "no" if entry.step in log.undone else "yes",
            "step": entry.step,
            "previous": entry.previous,
            "hash": entry.hash,
        }
        if isinstance(decision, Change):
            row["before"] = _by_class(decision.before, class_names)
            row["after"] = _by_class(decision.after, class_names)
        if box := _box(decision):
            edges = (round(float(edge), 2) for edge in box)
            row |= dict(zip(("left", "top", "right", "bottom"), edges, strict=True))
        yield row


def _box(decision: Decision) -> Box | None:
    if isinstance(decision, Judgement | Frame | Exclude) and decision.area:
        return decision.area.box
    return decision.box if isinstance(decision, SpotDraw) else None


def _by_class(dots: Sequence[Dot], names: Mapping[str, str]) -> str:
    counts = Counter(dot.class_id for dot in dots)
    return "; ".join(f"{counts[each]} {names.get(each, each)}" for each in sorted(counts))


def _note(decision: Decision) -> str:
    match decision:
        case Exclude():
            return decision.reason
        case SetDetails():
            return "; ".join(f"{field}: {text}" for field, text in decision.values.items())
        case BeginRun():
            return f"model {decision.after.name}"
        case DefineClass():
            return " becomes ".join(c.name for c in (decision.before, decision.after) if c)
        case DefineMeasure():
            parts = decision.title, " + ".join(decision.classes), " + ".join(decision.per)
            said = "removed" if decision.removed else "; ".join(filter(None, parts))
            return f"{decision.kind}: {said}"
        case DropClass():
            return f"{decision.class_id} is {'no longer' if decision.dropped else 'again'} counted"
        case SwitchLearning():
            return "on" if decision.on else "off"
        case Restore():
            return f"entries lost: {decision.lost}"
        case Protect():
            return f"coordinates: {decision.coordinates}"
        case UndoOrRedo():
            return f"step {decision.step}"
        case SpotDraw():
            return f"probability {decision.probability:.6g}" + "; dots shown" * decision.shown
        case SecondLook():
            return f"one of {len(decision.among)} checks, with its dots hidden"
    return ""
