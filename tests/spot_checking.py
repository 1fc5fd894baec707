"""A scripted reviewer's answer to a spot check, whether its dots are shown or not."""

import numpy as np

from promview.geometry import match
from promview.survey.spot_checks import checks


def answer_with(survey, check, marks):
    """Make these (x, y, class id) the cell's dots. Any outside it are passed over."""
    marks = [mark for mark in marks if check.area.contains(np.array([mark[:2]])).all()]
    spots = checks.work(survey, check).spots
    places, given = (np.reshape([each[:2] for each in some], (-1, 2)) for some in (spots, marks))
    pairs = dict(zip(*match(places, given, survey.state(check.photo).dots.reach), strict=True))
    for place, spot in enumerate(spots):
        if spot.answer != (wanted := marks[pairs[place]][2] if place in pairs else None):
            checks.decide(survey, check, place, wanted)
    for number, (x, y, class_id) in enumerate(marks):
        if number not in pairs.values():
            checks.add(survey, check, (x, y), class_id)
    for place in (work := checks.compare(survey, check)).differences:
        checks.decide(survey, check, place, work.spots[place].blind)
    checks.finish(survey, check)


def as_they_stand(survey, check):
    return [(dot.x, dot.y, dot.class_id) for dot in checks.standing(survey, check)]
