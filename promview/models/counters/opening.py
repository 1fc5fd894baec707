"""From one of promview's own model files to its counter."""

from pathlib import Path

import msgspec
import numpy as np

from promview.errors import PromviewError
from promview.models.cards import model_file
from promview.models.cards.card import Card
from promview.models.cards.model_file import Weights
from promview.models.cards.scale import Scale
from promview.models.counters import namer, network
from promview.models.counters.blended import Base, BlendedCounter, ModelCounter
from promview.models.counters.network_counter import NetworkCounter
from promview.models.counters.tiling import NetworkVoter

BASE = "base."  # starts the names of a base model's weights


def open_model(path: Path, object_size: float | None = None) -> ModelCounter:
    card, weights = model_file.read(path)
    try:
        return counter_of(card, weights, object_size)
    except LookupError as error:
        raise PromviewError(
            f"{path} was made by another version of promview. Update promview."
        ) from error
    except (TypeError, ValueError) as error:
        raise PromviewError(f"{path} is damaged: {error}.") from error


def counter_of(card: Card, weights: Weights, object_size: float | None = None) -> ModelCounter:
    if not all(np.isfinite(values).all() for values in weights.values()):
        raise ValueError("some of its weights are not numbers")
    if card.architecture in (network.ARCHITECTURE, namer.ARCHITECTURE):
        classes, names = len(card.classes), card.architecture == namer.ARCHITECTURE
        voter = NetworkVoter(network.Network.of(weights, classes), Scale(**card.scale).mirrored)
        own_namer = namer.Namer.of(weights, classes) if names else None
        return NetworkCounter(card, voter, object_size, own_namer)

    from promview.models.learning import subject  # a bundled model need not wait for this

    if card.architecture != subject.ARCHITECTURE:
        raise LookupError(card.architecture)
    own = NetworkCounter(card, subject.Subject.of(weights, len(card.classes)), object_size)
    if not card.base:
        return own
    base = msgspec.convert(card.base, Base)
    if not len(base.trust) == len(base.card.classes) <= len(card.classes):
        raise ValueError("its base does not fit its card")
    theirs = {name.removeprefix(BASE): v for name, v in weights.items() if name.startswith(BASE)}
    return BlendedCounter(
        own, counter_of(base.card, theirs, object_size or base.object_size), base.trust
    )
