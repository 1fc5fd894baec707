"""What must be said beside a total about ground that several photos show."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import combinations

import numpy as np

from promview.photos.placing.poses import to_metres
from promview.photos.placing.shots import is_flown
from promview.survey.details import placing
from promview.survey.details.fields import all_details, placements
from promview.survey.review.decisions import (
    Exclude,
    Include,
    KeepOverlap,
    ReviewPhoto,
    SetDetails,
    ShareGround,
    UndoOrRedo,
)
from promview.survey.store.photo_table import Only, Photo
from promview.survey.survey import Survey
from promview.wording import counted

_NAMED = 12  # photos in one sentence


def revision(survey: Survey) -> object:
    """Something cheap that differs whenever a decision or a placing may change the `notes`."""
    bearing = Exclude, Include, SetDetails, ShareGround, ReviewPhoto, UndoOrRedo
    return survey.log.count(*bearing), survey.setting(placing.PLACED)


def notes(survey: Survey, name: Callable[[str], str] = lambda path: path) -> list[str]:
    """Where ground may count twice. `name` gives what a photo's path may be shown as."""
    photos = {p.id: p for p in survey.photos.where(Only.INCLUDED, Only.READ) if p.has_count}
    flights, found = survey.store.footprints.flights(), survey.setting(placing.PLACED, {}).values()
    if any(not entry.decision.once for entry in survey.log.latest(1, ShareGround)):
        return ["Every photo counts in full, so shared ground counts more than once."] * bool(
            flights
        )
    kept = {p for e in survey.log.live(KeepOverlap) for p in (e.photo, e.decision.other_photo)}
    copies = Counter(photo.sha256 for photo in photos.values() if photo.id not in flights)

    def said(ids: Sequence[str], what: str, fewest: int = 1) -> Iterator[str]:
        some = sorted((photos[i] for i in ids if i in photos), key=lambda photo: photo.position)
        if len(some) >= fewest:
            names = ", ".join(name(photo.path) for photo in some[:_NAMED])
            more = f" and {len(some) - _NAMED:,} more" * (len(some) > _NAMED)
            yield f"{counted(len(some), 'photo')} {what}: {names}{more}."

    todo = [o for o in placing.waiting(survey) or () if is_flown(o.shots(survey.folder))]
    repeats = [[i for i in ids if i in photos and i not in kept] for _, ids in found]
    return [
        *said(
            [p.id for outing in todo for files in outing.pictures for p in files],
            "of a flight have yet to be placed, so their shared ground may count more than once",
            2,
        ),
        *said(
            [i for unplaced, _ in found for i in unplaced],
            "should overlap others but could not be placed, so some ground may count twice",
        ),
        *said(survey.store.footprints.placed_by_tags(), "could be placed only roughly, by GPS"),
        *said(
            [i for ids in repeats if ids[1:] for i in ids], "repeat a view, and each counts in full"
        ),
        *said(
            [i for i, photo in photos.items() if copies[photo.sha256] > 1 and i not in kept],
            "are copies that were reviewed differently, and each counts until you leave it out",
        ),
        *said(
            _flown_again(survey, photos, flights),
            "begin flights over the same ground on different days, which are added up. Type a "
            "visit for each, or one for all",
        ),
    ]


def _flown_again(survey: Survey, photos: dict[str, Photo], flights: dict[str, str]) -> list[str]:
    """The first photo of each flight that overlaps another one in the same total."""
    from scipy.spatial import KDTree

    members: dict[str, list[Photo]] = defaultdict(list)
    for photo in photos.values():
        if photo.id in flights and photo.latitude is not None:
            members[flights[photo.id]].append(photo)
    if len(members) < 2:
        return []
    details, found = all_details(survey), set()
    places = placements((p.id, details[p.id], p.captured_at) for p in photos.values())
    for first, second in combinations(members.values(), 2):
        a, b = places[first[0].id], places[second[0].id]
        pose = survey.store.footprints.pose(first[0].id)
        if (
            a.visit != b.visit
            and (a.site, a.plot, a.round) == (b.site, b.plot, b.round)
            and pose
            and pose.origin
        ):
            here, there = (
                to_metres(np.array([(p.longitude, p.latitude) for p in some]), pose.origin)
                for some in (first, second)
            )
            if KDTree(here).query(there)[0].min() < pose.pixel * min(pose.size):
                found |= {first[0].id, second[0].id}
    return list(found)
