"""Teaching that starts from another model, which keeps counting the classes that it counts well."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from statistics import median_low

import numpy as np

from promview.confidence.class_score import Score
from promview.confidence.truth import Truth
from promview.models.cards.card import Card
from promview.models.cards.scale import Scale
from promview.models.counters.blended import Base, ModelCounter
from promview.models.counters.scale_finding import find_scales
from promview.models.counters.votes import Pooled
from promview.models.learning.choosing import evenly
from promview.models.learning.patches import naming, size_of
from promview.models.learning.scenes import box_size
from promview.photos.labels import LabelledPhoto

_FEWEST_LABELS = 8  # of a class, to take it from the base
_OFF_SCALE = 1.6
_PHOTOS_SEARCHED = 6
_MOST_RIVALS = 3  # of a class in a photo
_SURE = 0.8


def base_size(base: ModelCounter, photos: Sequence[LabelledPhoto]) -> float | None:
    """The object size to give the base, if the labelled photos are not at its scale."""
    if labelled := _labelled_size(base.card, photos):
        return labelled
    dotted = evenly([photo for photo in photos if photo.classes], _PHOTOS_SEARCHED)
    scales = find_scales(base, [photo.path for photo in dotted])
    if not all(scale.is_sure for scale in scales):  # the rest of the survey may tell
        every = find_scales(base, [photo.path for photo in photos])
        scales = [scale for scale, photo in zip(every, photos, strict=True) if photo.classes]
    factor, scale = median_low(each.factor for each in scales), Scale(**base.card.scale)
    return None if factor == 1 else factor * scale.object_size / scale.zoom_for(size_of(dotted[0]))


def _labelled_size(base: Card, photos: Sequence[LabelledPhoto]) -> float | None:
    """The labelled size of the base's classes, if it is far from what the base expects."""
    scale, sizes, seen = Scale(**base.scale), [], []
    for photo in evenly([photo for photo in photos if photo.classes], 100):
        own = box_size(photo.sizes[np.isin(photo.classes, base.classes)])
        sizes += own.tolist()
        seen += (own * scale.zoom_for(size_of(photo)) / scale.object_size).tolist()
    if len(sizes) < _FEWEST_LABELS or 1 / _OFF_SCALE < np.median(seen) < _OFF_SCALE:
        return None
    return None if scale.levels > 1 and np.median(seen) > 1 else float(np.median(sizes))


def with_rivals(photos: Sequence[LabelledPhoto], base: ModelCounter) -> list[LabelledPhoto]:
    """Adds a few objects that the base is sure of, so that the new classes are told from them.

    A class that the base gives to any of the new classes' labels is left out: some of its objects
    are then the new class's.
    """
    classes, dotted = base.card.classes, [photo for photo in photos if photo.classes]
    searched = evenly(dotted, _PHOTOS_SEARCHED)
    confused, rivals = np.zeros(len(classes), bool), {}
    for photo in searched:
        with naming(photo):
            blobs = base.find(photo.path).blobs
        found = Pooled(blobs.xy, blobs.size, blobs.mass.sum(axis=1), blobs.mass).objects()
        kinds = found.parts.argmax(axis=1)
        on = np.linalg.norm(found.xy[:, None] - photo.xy, axis=2) < box_size(photo.sizes) / 2
        confused[kinds[on[:, ~np.isin(photo.classes, classes)].any(axis=1)]] = True
        free = ~on.any(axis=1) & ~Truth(photo, (), None).inside(found.xy)
        free &= found.parts.max(axis=1) > _SURE
        rivals[photo] = found, [np.flatnonzero(free & (kinds == c)) for c in range(len(classes))]

    def joined(photo: LabelledPhoto) -> LabelledPhoto:
        found, by_class = rivals[photo]
        taken = [(c, i) for c in np.flatnonzero(~confused) for i in by_class[c][:_MOST_RIVALS]]
        rows = [row for _, row in taken]
        return replace(
            photo,
            xy=np.vstack([photo.xy, found.xy[rows]]),
            classes=(*photo.classes, *(classes[c] for c, _ in taken)),
            sizes=np.vstack([photo.sizes, np.repeat(found.size[rows, None], 2, axis=1)]),
        )

    return [joined(photo) if photo in rivals else photo for photo in photos]


def with_base(card: Card, base: Base) -> Card:
    """The classes that the base still counts alone keep its photo intervals."""
    theirs = base.card.calibration.get("intervals", {})
    alone = (name for name, trust in zip(base.card.classes, base.trust, strict=True) if trust == 1)
    kept = {name: theirs[name] for name in alone if name in theirs}
    scenes = base.card.calibration.get("scenes", 0)
    calibration = card.calibration | ({"intervals": kept, "scenes": scenes} if kept else {})
    return replace(card, base=asdict(base), calibration=calibration)


def trust_in(base: Score, taught: Score) -> float:
    """From both scores for a class on the labels that teach, which flatter the taught model."""
    if base.objects < _FEWEST_LABELS:
        return 1.0
    lead = (taught.f1 or 0) - (base.f1 or 0)
    return 1.0 if lead < 0.05 else 0.5 if lead < 0.2 else 0.0
