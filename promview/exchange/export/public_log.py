"""Writes log.jsonl: the survey's log without what the export withholds.

An entry that changes is hashed afresh, and so are those after it. Its hash in the survey would let
a reader test guesses at a login name or a position.
"""

import re
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from promview.errors import PromviewError
from promview.exchange.export.redaction import FILE_NAMES, Redaction
from promview.survey.review.decisions import Change
from promview.survey.reviewers import UNNAMED, PublicNames
from promview.survey.store.database import encode
from promview.survey.store.log import digest_of
from promview.survey.survey import Survey

# The keys whose text is promview's own, or a class's name. Under a protection, text under any other
# key is withheld, so a new kind of decision is safe until it is listed here.
_NO_PLACE = frozenset(
    {"after", "before", "check", "checksum", "class_id", "classes", "colour", "coordinates"}
    | {"exclusion", "format", "id", "key", "name", "photos", "run", "scientific_name"}
    | {"scope", "spots", "step", "verdicts", "with"}
    | {"among", "kind", "per"}
)


def write_log(path: Path, survey: Survey, redaction: Redaction) -> tuple[int, str]:
    """Returns the number of entries, and the last one's hash."""
    hashes, head = {survey.id: survey.id}, survey.id  # the published hashes, by the survey's own
    name = PublicNames(survey)

    def public(value: Any, key: str = "") -> Any:
        if key == "values":
            shown = filter(redaction.shows_field, value)
            return {field: redaction.detail(field, value[field]) for field in shown}
        if key == "corners":  # of a boundary, whose shape could be found on a map
            return [] if redaction.protection.is_on else value
        if isinstance(value, dict):
            return {inner: public(item, inner) for inner, item in value.items()}
        if isinstance(value, list | tuple):
            return [public(item, key) for item in value]
        if not isinstance(value, str) or key in _NO_PLACE:
            return value
        match key:
            case "head":
                return hashes.get(value, value)
            case "reviewers":
                return name(value) or UNNAMED
            case "note":  # of a dispute: who saw which classes
                for login in sorted(name.withheld):
                    value = re.sub(rf"(?<!\S){re.escape(login)}(?=:| and )", UNNAMED, value)
                return value
            case "reason":
                return redaction.reason(value)
            case "title" | "unit":
                return redaction.measure(key, value)
            case "boundary":
                return redaction.boundary(value)
            case "model":
                return redaction.model(value)
        return redaction.text(FILE_NAMES if key == "files" else "", value)

    with path.open("w", encoding="ascii", newline="") as file:
        for number, entry in enumerate(survey.log.entries(), 1):
            digest = digest_of(entry.body)
            if entry.digest(digest) != entry.hash or entry.previous not in hashes:
                raise PromviewError(
                    f"The survey's log is damaged at entry {number}, so no export could be "
                    "verified. Restore the survey from a backup."
                )
            shown = replace(entry, who=name(entry.who), previous=hashes[entry.previous])
            if not entry.is_a(Change):
                shown = replace(shown, body=public(entry.body))
                digest = digest_of(shown.body)
            head = hashes[entry.hash] = shown.digest(digest)
            file.write(encode(shown.stored() | {"hash": head}) + "\n")
    return len(hashes) - 1, head
