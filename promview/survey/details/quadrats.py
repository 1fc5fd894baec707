"""A quadrat's frame in each photo: which photos lack one, and what its size makes of it."""

import numpy as np

from promview.geometry import Area, Point
from promview.photos.quadrats.found import FoundFrame
from promview.photos.quadrats.perspective import pixel_widths
from promview.survey.details.fields import (
    AREA,
    FRAME_SIZE,
    details_of,
    frame_area,
    set_details,
    sides_in_metres,
)
from promview.survey.review import decide
from promview.survey.review.decisions import Frame
from promview.survey.store.photo_table import Only, Photo
from promview.survey.survey import Survey

# Why a photo is left out by a search that nobody watched. A frame lifts these.
NO_FRAME = "No frame was found in this photo."
SIDE_UNSEEN = "A side of the frame lies beyond this photo."


def unframed(survey: Survey) -> list[Photo]:
    """Those that may show a quadrat, and whose own frame nobody has settled."""
    settled: set[str] = set()
    for entry in survey.log.live(Frame):
        if entry.photo:
            settled.add(entry.photo)
        else:
            settled.clear()
    return [
        photo
        for photo in survey.photos.where(Only.PRESENT)
        if photo.id not in settled
        and photo.map is None
        and photo.excluded in (None, NO_FRAME, SIDE_UNSEEN)
    ]


def set_size(survey: Survey, typed: str) -> None:
    """For all photos, in place of any area that was typed for all."""
    set_details(survey, {None: {FRAME_SIZE: typed} | ({AREA: ""} if typed.strip() else {})})


def outline(survey: Survey, photo: str, found: FoundFrame) -> Area:
    sides = sides_in_metres(details_of(survey, photo).get(FRAME_SIZE, "")) or (1, 1)
    return found.area(max(sides) / min(sides))


def accept(survey: Survey, photo: str, frame: Area | None) -> None:
    """With None, all of the photo counts."""
    with survey.step():
        decide.set_frame(survey, photo, frame)
        for key, exclusion in list(survey.state(photo).exclusions.items()):
            if exclusion.reason in (NO_FRAME, SIDE_UNSEEN):
                decide.include(survey, photo, key)


def accept_unseen(survey: Survey, photo: str, found: FoundFrame | None) -> None:
    """With nobody to look, a photo is left out unless all four sides show."""
    if found and found.seen.all():
        accept(survey, photo, outline(survey, photo, found))
    elif survey.photos[photo].excluded is None:
        decide.exclude(survey, photo, None, SIDE_UNSEEN if found else NO_FRAME)


def pixel_width(survey: Survey, photo: str, at: Point) -> float | None:
    """Millimetres of ground to a pixel, at a place in a frame whose size is known."""
    frame, xy = survey.state(photo).frame, np.array([at])
    if frame and frame.contains(xy)[0] and (area := frame_area(details_of(survey, photo), True)):
        return float(pixel_widths(frame, area, xy)[0])
    return None


def measures(survey: Survey, photo: str, frame: Area) -> str:
    """Its area and scale in words, or nothing without a size."""
    if not (area := frame_area(details_of(survey, photo), True)):
        return ""
    widths = pixel_widths(frame, area, np.array(frame.corners))
    span = " to ".join(dict.fromkeys(f"{each:.2g}" for each in (widths.min(), widths.max())))
    return f"{area:g} m². A pixel is {span} mm on the ground."
