"""Turning a trained network into a model file, calibrated and scored on photos it never saw."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path

from network.weighing import fit_pooling

from promview.confidence.calibration import calibrate
from promview.confidence.scoring import accuracy
from promview.models.cards import familiarity, model_file
from promview.models.cards.card import Card
from promview.models.cards.scale import Scale
from promview.models.counters.namer import ARCHITECTURE as NAMED
from promview.models.counters.namer import Namer
from promview.models.counters.network import ARCHITECTURE, Network
from promview.models.counters.network_counter import NetworkCounter, Sighting
from promview.models.counters.tiling import NetworkVoter
from promview.models.counters.votes import Pooling
from promview.models.learning.patches import naming
from promview.photos.labels import LabelledPhoto


def sightings(
    counter: NetworkCounter, photos: Sequence[LabelledPhoto]
) -> list[tuple[Sighting, LabelledPhoto]]:
    seen = []
    for photo in photos:
        with naming(photo):
            seen.append((counter.look(photo.path), photo))
    return seen


def with_familiarity(card: Card, trained_on: Sequence[LabelledPhoto], most: int = 300) -> Card:
    """The card, knowing what its training photos look like."""
    scale = Scale(**card.scale)
    sample = trained_on[:: 1 + len(trained_on) // (most + 1)]
    return replace(
        card, familiarity=familiarity.fit(familiarity.view(p.path, scale) for p in sample)
    )


def freeze(
    network: Network,
    card: Card,
    path: Path,
    calibration: Sequence[LabelledPhoto],
    test: Sequence[LabelledPhoto] = (),
    *,
    intervals: bool = True,
    namer: Namer | None = None,
) -> Card:
    """Write the model, and return its finished card.

    Pooling, dots and intervals are fitted on `calibration`. The card's accuracy comes from
    `test`, or from `calibration` where there is none. Photos whose names differ only in a last
    number are one scene. What the card's own calibration already sets is kept.
    """
    weights = network.weights()
    card = replace(card, architecture=NAMED if namer else ARCHITECTURE)
    if calibration:
        voter = NetworkVoter(Network.of(weights, len(card.classes)), Scale(**card.scale).mirrored)
        counter = NetworkCounter(card, voter)
        seen = sightings(counter, calibration)
        pooling = fit_pooling(seen, card.classes, Pooling(**card.pooling))
        examples = [(one.found(pooling, namer).density(), photo) for one, photo in seen]
        scenes = [photo.path.stem.rstrip("0123456789") for photo in calibration if intervals]
        fitted = calibrate(examples, card.classes, scenes=scenes) | card.calibration
        if test:
            seen = sightings(counter, test)
            examples = [(one.found(pooling, namer).density(), photo) for one, photo in seen]
        measured = card.accuracy | accuracy(examples, card.classes, fitted)
        card = replace(card, pooling=asdict(pooling), calibration=fitted, accuracy=measured)
    return model_file.write(path, card, weights | (namer.weights() if namer else {}))
