"""A pasted species list, from which a group's name is completed."""

import csv
import re
import unicodedata

from promview.documents import folded, one_line
from promview.errors import PromviewError
from promview.survey.survey import Survey

LONGEST_LIST = 2_000_000  # letters: a country's whole flora is a tenth of that
LONGEST_NAME = 80
_LIST = "species list"  # the survey's setting
_BULLET = re.compile(r"^(?:[-•*–·]|\d+[.)]) +")
# Headings of columns, without any "name".
_SCIENTIFIC = {"scientific", "latin", "taxon", "botanical", "binomial"}
_COMMON = {"common", "english", "vernacular"}
_EITHER = {"", "species", "plant", "flower"}

Species = tuple[str, str]  # its name, and its scientific name or nothing


def read_list(text: str) -> list[Species]:
    """A name on each line, names between commas, or cells from a spreadsheet.

    Without headings, every cell with letters in it is a name of its own.
    """
    if len(text) > LONGEST_LIST:
        raise PromviewError(f"The list is longer than {LONGEST_LIST:,} letters.")
    lines = unicodedata.normalize("NFC", text).replace("\ufeff", "").splitlines(keepends=True)
    lines = [line for line in lines if not re.fullmatch("sep=.", line.rstrip("\r\n"))]
    separator = max("\t;|,", key=lambda each: (sum(each in line for line in lines), each != ","))
    try:
        rows = [
            [_BULLET.sub("", one_line(cell)) for cell in row]
            for row in csv.reader(lines, delimiter=separator, skipinitialspace=True)
        ]
    except csv.Error as error:
        raise PromviewError("The list has a quotation mark that is never closed.") from error
    found: dict[str, Species] = {}
    headed = _under_headings(rows)
    cells = [(cell, "") for row in rows for cell in row] if headed is None else headed
    for name, scientific_name in cells:
        if len(name) > LONGEST_NAME:
            raise PromviewError(f"“{name[:40]}…” is too long for a name. Put one on each line.")
        if sum(map(str.isalpha, name)) > 1 or not name.isascii():
            found.setdefault(folded(name), (name, scientific_name))
    return list(found.values())


def _under_headings(rows: list[list[str]]) -> list[Species] | None:
    for number, row in enumerate(rows[:20]):
        keys = [re.sub(r"names?|[\W_]", "", folded(cell)) if cell else None for cell in row]
        common, scientific, either = (
            [column for column, key in enumerate(keys) if key in kind]
            for kind in (_COMMON, _SCIENTIFIC, _EITHER)
        )
        if not (names := [*common, *either, *scientific]):
            continue
        scientific = scientific or (either if common else [])
        below = (each + [""] * len(row) for each in rows[number + 1 :] if each != row)
        return [
            (
                next(filter(None, (each[c] for c in names)), ""),
                each[scientific[0]] if scientific else "",
            )
            for each in below
        ]
    return None


def listed(survey: Survey) -> list[Species]:
    return [(name, scientific_name) for name, scientific_name in survey.setting(_LIST, [])]


def keep_list(survey: Survey, species: list[Species]) -> None:
    survey.set_setting(_LIST, species)


def as_text(species: list[Species]) -> str:
    """What `read_list` reads as the same list."""
    rows = [("Name", "Scientific name"), *species] if species else []
    return "\n".join("\t".join(row) for row in rows)


def completions(survey: Survey) -> list[str]:
    """The survey's classes, then the list's names of both kinds."""
    names = [each.name for each in survey.classes]
    names += [name for both in listed(survey) for name in both if name]
    return list({folded(name): name for name in reversed(names)}.values())[::-1]


def look_up(survey: Survey, typed: str) -> Species:
    """As the list has it, so that either of a species' names gives one class."""
    return next(
        (s for s in listed(survey) if folded(typed) in map(folded, filter(None, s))), (typed, "")
    )
