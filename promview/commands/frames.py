"""`count --find-frames` and `--frame-size`"""

from argparse import Namespace

from promview.commands import terminal
from promview.errors import PromviewError
from promview.photos.quadrats.finding import find_frame
from promview.survey.details import quadrats
from promview.survey.details.fields import FRAME_SIZE, clean
from promview.survey.survey import Survey


def check(options: Namespace) -> None:
    if options.find_frames and options.frame:
        raise PromviewError("Give either --frame or --find-frames.")
    clean(FRAME_SIZE, options.frame_size or "")


def apply(survey: Survey, options: Namespace) -> None:
    """A frame that was settled before, as by a person, stays."""
    if options.frame_size:
        quadrats.set_size(survey, options.frame_size)
    photos, cut = quadrats.unframed(survey) if options.find_frames else [], []
    with terminal.photo_bar("Finding frames") as progress, survey.step():
        for done, photo in enumerate(photos, 1):
            try:
                found = find_frame(survey.folder / photo.path)
            except PromviewError:  # counting will name the cause
                continue
            quadrats.accept_unseen(survey, photo.id, found)
            if found and found.seen.all() and not found.is_whole:
                cut.append(photo.path)
            progress(done, len(photos))
    for path in cut:
        terminal.warn(f"{path}: the photo’s edge cuts the frame, so only part of it is counted.")
