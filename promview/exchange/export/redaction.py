"""What promview's files leave out: this computer's paths and, if asked, where the photos are.

No pattern can recognise every way of writing a place down. So under a protection, text that a
person typed is shown only if its kind is ticked.
"""

import math
import re
from collections import defaultdict
from functools import cached_property
from itertools import product
from pathlib import Path

from promview.documents import folded
from promview.files import data_folder
from promview.models.cards.catalogue import BUNDLED
from promview.photos.finding import natural_order
from promview.survey.details.fields import (
    AREAS,
    FRAME_SIZE,
    PLOT,
    SITE,
    STANDARD,
    VISIT,
    read_details,
    sides_in_metres,
)
from promview.survey.details.visits import calendar_order
from promview.survey.estimates.copies import OWN_REASONS
from promview.survey.files.protecting import protection_of
from promview.survey.protection import BLUR_DEGREES, Protection
from promview.survey.survey import Survey

Position = tuple[float, float]  # latitude, longitude

WITHHELD, UNTITLED = "[withheld]", "Survey"
FILE_NAMES, REASONS, MODELS, TITLE = "file-names", "reasons", "models", "title"
MEASURES = "measures"
_KINDS = {
    SITE: "Sites’ names",
    PLOT: "Plots’ names",
    VISIT: "Visits’ names",
    FILE_NAMES: "File and folder names",
    REASONS: "Reasons for leaving out",
    MODELS: "Names of your own models",
    MEASURES: "Names of groups, ratios and values",
    TITLE: "The title",
}
_METRES_PER_DEGREE = 111_700  # the most, at the poles
_DATE_OR_NUMBER = re.compile(r"\d\d?|(19|20)\d\d(-\d\d){0,2}")
_WORDS_AND_YEARS = re.compile(r"([^\d/]|(?<![\d.,])\b(19|20)\d\d\b(?![.,]?\s?\d))*")
_PATH_STARTS = (
    r"(?:[A-Za-z]:)?[\\/](?:home|Users)[\\/][^\\/\n]+",
    r"[A-Za-z]:(?=[\\/])|\\(?=\\)|~(?=/)|/[^\s/][^/\n]*(?=/[^/\n]+/)",
)


def text_kinds(survey: Survey) -> dict[str, str]:
    """The kinds of text that can be ticked, each with its label."""
    own = (field for field in read_details(survey).fields if field not in STANDARD)
    return _KINDS | {_kind(field): field for field in own}


def _kind(field: str) -> str:
    return field if field in STANDARD else f"field:{field}"


class Blur:
    """Positions as they may be published. Ask in the photos' order, for the same answers always."""

    def __init__(self, coordinates: str) -> None:
        self._exact, self._grid = coordinates == "exact", BLUR_DEGREES.get(coordinates)
        self._anchors: dict[tuple[int, int], Position] = {}

    @property
    def uncertainty(self) -> int | None:
        """Metres: the farthest that a blurred position can be from the true one."""
        if self._grid is None:
            return None
        return round(1.5 * math.sqrt(2) * self._grid * _METRES_PER_DEGREE)

    def position(self, latitude: float | None, longitude: float | None) -> Position | None:
        """The middle of a grid cell, so that no average of many gives the place away.

        Photos near an earlier one share its cell: a site split between two cells would lie on
        their border.
        """
        if latitude is None or longitude is None:
            return None
        if self._grid is None:
            return (latitude, longitude) if self._exact else None
        grid = self._grid
        row, column = math.floor(latitude / grid), math.floor(longitude / grid)
        for cell in product((row, row - 1, row + 1), (column, column - 1, column + 1)):
            anchor = self._anchors.get(cell)
            if anchor and max(abs(anchor[0] - latitude), abs(anchor[1] - longitude)) <= grid:
                row, column = cell
                break
        else:
            self._anchors[row, column] = latitude, longitude
        return min(round((row + 0.5) * grid, 3), 90), min(round((column + 0.5) * grid, 3), 180)


class Redaction:
    """Every position, and all typed text, passes through one of these on its way to a file."""

    def __init__(self, survey: Survey, protection: Protection | None = None) -> None:
        """By default under the survey's own protection."""
        self._survey = survey
        self.protection = protection or protection_of(survey)
        self.blur = Blur(self.protection.coordinates)
        self._stand_ins: dict[str, dict[str, str]] = defaultdict(dict)

    @cached_property
    def images(self) -> dict[str, str]:
        """Each photo's name by its path. A number is the photo's place in the survey's list."""
        names = {}
        for photo in self._survey.photos:
            folder, name = photo.path.rpartition("/")[0], f"[photo {photo.position + 1}]"
            name = f"{self._stand_in('folder', folder)}/{name}" if folder else name
            names[photo.path] = photo.path if self.protection.shows(FILE_NAMES) else name
        return names

    def text(self, kind: str, text: str) -> str:
        return self.without_paths(text) if self.protection.shows(kind) or not text else WITHHELD

    def reason(self, text: str) -> str:
        """Why something is left out. promview's own reasons end in another photo's name."""
        for own in OWN_REASONS:
            if text.startswith(own) and (name := self.images.get(text.removeprefix(own))):
                return own + name
        words = self.text(REASONS, text).split(" ")
        for start in range(min(len(words), 8)):
            if name := self.images.get(" ".join(words[start:])):
                return " ".join([*words[:start], name])
        return " ".join(words)

    def error(self, text: str) -> str:
        """Why a photo could not be counted, which may name its file."""
        shown = self.protection.shows(FILE_NAMES)
        return self.without_paths(text) if shown else "The photo could not be counted."

    def title(self, typed_now: str = "", saved: str = "") -> str:
        """A title that was typed for this very export needs no tick, unless it has figures."""
        folder = self._survey.folder
        # A home folder is named after the computer's login.
        title = typed_now or saved or (folder != Path.home() and folder.name) or UNTITLED
        if self.protection.shows(TITLE) or (typed_now and _WORDS_AND_YEARS.fullmatch(title)):
            return self.without_paths(title)
        return UNTITLED

    def model(self, name: str) -> str:
        """A taught model, or a folder of density maps, is often named after the site."""
        shown = self.protection.shows(MODELS) or name in self._bundled
        return name if shown else self._stand_in("model", name)

    def measure(self, part: str, text: str) -> str:
        """The `title` or the `unit` that a person gave to a measure."""
        if self.protection.shows(MEASURES) or not text:
            return self.without_paths(text)
        return self._stand_in("unit" if part == "unit" else "measure", text)

    def boundary(self, name: str) -> str:
        """A boundary is named after a place, as a plot is."""
        return (
            self.without_paths(name)
            if self.protection.shows(PLOT)
            else self._stand_in("boundary", name)
        )

    def shows_field(self, field: str) -> bool:
        return field in STANDARD or self.protection.shows(_kind(field))

    def detail(self, field: str, value: str) -> str:
        """The value of a field that `shows_field`."""
        harmless = field in AREAS or (field == VISIT and _DATE_OR_NUMBER.fullmatch(value))
        harmless = harmless or (field == FRAME_SIZE and sides_in_metres(value) is not None)
        if harmless or not value or self.protection.shows(_kind(field)):
            return self.without_paths(value)
        if not self._stand_ins[field]:
            self._number_in_order(field)
        return self._stand_in(field, folded(value))

    def _number_in_order(self, field: str) -> None:
        """So that [visit 1] comes before [visit 2]."""
        details = read_details(self._survey)
        texts = {values.get(field, "") for values in (details.common, *details.own.values())}
        when = calendar_order if field == VISIT else lambda text: ()
        for text in sorted(texts - {""}, key=lambda text: (when(text), natural_order(text))):
            self._stand_in(field, folded(text))

    def visit_label(self, label: str) -> str:
        """A total's label: a visit that `detail` has seen, or promview's own words."""
        stand_in = not _DATE_OR_NUMBER.fullmatch(label) and self._stand_ins[VISIT].get(
            folded(label)
        )
        return stand_in or self.without_paths(label)

    def without_paths(self, text: str) -> str:
        if "/" not in text and "\\" not in text:
            return text
        return self._folders.sub(lambda found: self._stand_in("withheld", found[0]), text)

    @cached_property
    def _folders(self) -> re.Pattern[str]:
        """An absolute path, up to its last separator."""
        known = (Path.home(), data_folder(), self._survey.folder, self._survey.folder.parent)
        spellings = {text for f in known if f != f.parent for text in (str(f), f.as_posix())}
        own = (rf"{re.escape(text)}\b" for text in sorted(spellings, key=len, reverse=True))
        return re.compile(
            rf"(?:(?<![\w./\\])|(?<=file://)|(?<=file:///))(?:{'|'.join([*own, *_PATH_STARTS])})"
            r"(?:[\\/][^\\/\n]+(?=[\\/]))*"
        )

    @cached_property
    def _bundled(self) -> set[str]:
        return {path.stem for path in BUNDLED.iterdir()}

    def _stand_in(self, noun: str, secret: str) -> str:
        """The same for the same text and different for another, so groups stay as they are."""
        known = self._stand_ins[noun]
        return known.setdefault(secret, f"[{noun} {len(known) + 1}]")
