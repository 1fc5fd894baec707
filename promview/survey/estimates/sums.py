"""Which photos each total is over, which it lacks, and its dots."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from promview.arrays import Bools, Floats
from promview.survey.details import fields, visits
from promview.survey.details.fields import Placement
from promview.survey.statuses import FileStatus
from promview.survey.store.photo_table import Photo
from promview.survey.survey import Survey


@dataclass(frozen=True)
class Sum:
    """One class in some photos."""

    count: int | None  # None where none of them has one
    photos: list[Photo]  # those that have
    uncounted: int  # the rest
    is_exact: bool  # a person went over all that was counted


def in_rounds_of(
    places: Mapping[str, Placement], others: Mapping[str, Placement]
) -> dict[str, Placement]:
    """Photos that totals lack, in the rounds that the counted ones make, or else after those."""
    rounds = {place.visit: place.round for place in places.values()}
    repeated = max(rounds.values(), default=1) > 1
    return {
        key: replace(
            place, round=rounds.setdefault(place.visit, len(rounds) + 1) if repeated else 1
        )
        for key, place in others.items()
    }


class Sums:
    """A reading of the survey, which must not be `stale`. It holds on to nothing in the file."""

    def __init__(self, survey: Survey) -> None:
        photos, self.details = list(survey.photos), fields.all_details(survey)
        included = [photo for photo in photos if photo.excluded is None]
        # Nobody chose to leave these out, so the totals lack them.
        altered = [p for p in photos if p.excluded is not None and p.file == FileStatus.ALTERED]
        self.photos = included + altered
        self.places, apart = (
            fields.placements((p.id, self.details[p.id], p.captured_at) for p in some)
            for some in (included, altered)
        )
        self.repeated = any(place.round > 1 for place in self.places.values())
        self.places |= in_rounds_of(self.places, apart)
        self._counts = {row[:2]: row[2:] for row in survey.summaries.counts()}

    def of(self, photos: Sequence[Photo], class_id: str) -> Sum:
        counted = [p for p in photos if p.has_count and (p.id, class_id) in self._counts]
        rows = [self._counts[photo.id, class_id] for photo in counted]
        count = sum(count for count, _ in rows) if rows else None
        is_exact = bool(rows) and all(exact for _, exact in rows)
        return Sum(count, counted, len(photos) - len(counted), is_exact)

    def table(self, classes: Sequence[str]) -> tuple[Floats, Bools]:
        """[photos, classes] the dots, with NaN for no count, and whether each count is exact."""
        none = np.nan, False
        cells = [
            self._counts.get((photo.id, each), none) if photo.has_count else none
            for photo in self.photos
            for each in classes
        ]
        both = np.array(cells, float).reshape(len(self.photos), len(classes), 2)
        return both[..., 0], both[..., 1] > 0

    def visit(self, photos: Iterable[Photo]) -> str:
        """The label of some photos of one round; empty unless plots were visited again."""
        return visits.label({self.places[p.id].visit for p in photos}) if self.repeated else ""

    def by_visit(self, below: str = "") -> dict[str, list[Photo]]:
        """The photos that may be added up, under each label. `below` is how their paths begin."""
        rounds = defaultdict(list)
        for photo in self.photos:
            if photo.path.startswith(below):
                rounds[self.places[photo.id].round].append(photo)
        return {self.visit(photos): photos for _, photos in sorted(rounds.items())}
