"""Which photos were taken together, so that a model is likely to fail on them together."""

import re
from collections.abc import Sequence

import numpy as np

from promview.arrays import Ints
from promview.survey.details import fields
from promview.survey.store.photo_table import Photo
from promview.survey.survey import Survey

_NUMBERING = re.compile(r"\d*\.\w+$")


def sites_and_visits(survey: Survey, photos: Sequence[Photo]) -> tuple[Ints, Ints]:
    """[P] a number for each visit to a site, and the round that the visit is in.

    Without a site, photos go by their folder and the name before their number.
    """
    details = fields.read_details(survey)
    places = fields.placements((each.id, details.of(each.id), each.captured_at) for each in photos)
    numbers: dict[tuple[str, int], int] = {}
    keys = [(places[p.id].site or _NUMBERING.sub("", p.path), places[p.id].round) for p in photos]
    sites = [numbers.setdefault(key, len(numbers)) for key in keys]
    return np.array(sites, int), np.array([visit for _, visit in keys], int)
