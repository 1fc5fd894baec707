"""A photo's counts by class, and how far its review has come."""

from collections import Counter, defaultdict
from itertools import compress

import numpy as np

from promview.confidence.doubt import open_doubt
from promview.survey.review.dots import Dot, positions
from promview.survey.review.scope import Masses, Scope
from promview.survey.review.state import PhotoState
from promview.survey.statuses import PhotoStatus
from promview.survey.store.summaries import Tally


def count_dots(state: PhotoState) -> dict[str, Tally]:
    """The counts and their corrections, which follow from dots and decisions alone."""
    dots, scope = state.dots, state.scope
    tallies: dict[str, Tally] = defaultdict(Tally)
    inside = scope.contains(dots.model_xy)
    proposed, standing = (
        np.bincount(dots.model_class[among], minlength=len(dots.model_class_ids)).tolist()
        for among in (inside, inside & dots.untouched)
    )
    for class_id, model_count, count in zip(dots.model_class_ids, proposed, standing, strict=True):
        if model_count:
            tallies[class_id] = Tally(count=count, model_count=model_count)
    if state.frozen_dots is not dots.model:
        frozen = compress(state.frozen_dots, scope.contains(positions(state.frozen_dots)))
        before = Counter(dot.class_id for dot in frozen)
        for class_id in {*before, *tallies}:
            tallies[class_id].learnt = tallies[class_id].model_count - before[class_id]

    pairs = dots.pairs()
    paired = [dot for pair in pairs for dot in pair if dot]
    counted: set[Dot | None] = {paired[i] for i in scope.contains(positions(paired)).nonzero()[0]}
    unsure = {dot.id for flag in state.counted_flags.values() for dot in dots.inside(flag.area)}
    for pair in pairs:
        was, now = (dot if dot in counted else None for dot in pair)
        if now:
            tallies[now.class_id].count += 1
            tallies[now.class_id].confirmed += now.id not in unsure
        if was and now and was.class_id != now.class_id:
            tallies[was.class_id].relabelled_out += 1
            tallies[now.class_id].relabelled_in += 1
        elif was and not now:
            tallies[was.class_id].removed += 1
        elif now and not was:
            tallies[now.class_id].added += 1
    return dict(tallies)


def looked_for(state: PhotoState) -> dict[str, Tally]:
    """As `count_dots`, for just the classes that have a count: those that the model knows, that a
    full review looked for, or that a person has dotted inside the frame."""
    reviewed = {each for review in state.full_reviews for each in review.classes or ()}
    tallies = {each: Tally() for each in (*state.model_classes, *sorted(reviewed))}
    if state.share:  # so that a class has a count on its own ground whenever the whole photo has
        tallies |= {each: Tally() for each in count_dots(state.as_whole())}
    tallies |= count_dots(state)
    for class_id, row in tallies.items():
        row.vouched = state.is_vouched(class_id)
        row.unsure = sum(class_id in flag.classes for flag in state.counted_flags.values())
    return tallies


def tally(state: PhotoState, masses: Masses | None) -> dict[str, Tally]:
    """By class id, with all that the model's density adds."""
    tallies = looked_for(state)
    if state.proposal and masses:
        unsettled = state.region_states["open"] | state.region_states["flagged"]
        contested = state.proposal.contested[unsettled].sum(axis=0)
        scope = state.scope
        inside = None if scope == Scope() else scope.contains
        more, fewer = open_doubt(state.proposal, state.region_states["vouched"], inside)
        area = scope.size(state.size) / state.proposal.object_size**2
        for channel, class_id in enumerate(state.model_classes):
            row = tallies[class_id]
            row.raw, row.filtered = masses[0][channel], masses[1][channel]
            row.contested_open = int(contested[channel])
            row.more, row.fewer, row.area = float(more[channel]), float(fewer[channel]), area
        if state.fully_reviewed:
            more, fewer = open_doubt(state.proposal, np.zeros_like(unsettled), inside)
            for class_id, up, down in zip(state.model_classes, more, fewer, strict=True):
                tallies[class_id].model_more = float(up)
                tallies[class_id].model_fewer = float(down)
    return tallies


def review_status(state: PhotoState) -> PhotoStatus:
    """UNCOUNTED where neither a model nor a person has a count."""
    flags = state.counted_flags
    if state.why_no_ground:
        return PhotoStatus.UNCOUNTED
    if state.fully_reviewed:
        return PhotoStatus.PARTLY_REVIEWED if flags else PhotoStatus.FULLY_REVIEWED
    if state.full_reviews:  # of fewer classes than it has now
        return PhotoStatus.PARTLY_REVIEWED
    if state.proposal is None:
        return PhotoStatus.UNCOUNTED
    if not state.touched:
        return PhotoStatus.UNREVIEWED
    contested = state.proposal.contested.any(axis=1)
    masks = state.region_states
    done = (contested & masks["settled"]).any() and not (contested & masks["open"]).any()
    return PhotoStatus.CONTESTED_REVIEWED if done and not flags else PhotoStatus.PARTLY_REVIEWED
