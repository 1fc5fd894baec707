"""What a model says about itself. Reading a card needs no torch."""

import json
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import msgspec

from promview.confidence.class_score import Score
from promview.errors import PromviewError


@dataclass(frozen=True)
class Card:
    """Every field is plain JSON, so a survey can keep the card of each model that counted it."""

    name: str
    classes: tuple[str, ...]
    checksum: str  # SHA-256 of the weights
    summary: str = ""  # what it knows, in a sentence
    cautions: tuple[str, ...] = ()
    scientific_names: dict[str, str] = field(default_factory=dict)
    unit: str = ""  # what the dots are, in the plural: "flower heads"
    architecture: str = ""
    # The working scales, as promview.models.cards.scale.Scale reads them.
    scale: dict[str, Any] = field(default_factory=dict)
    pooling: dict[str, Any] = field(default_factory=dict)  # promview.models.counters.votes.Pooling
    trained_on: str = ""
    credits: tuple[str, ...] = ()
    recipe: str = ""  # the command that makes it again
    # Written and read by promview.confidence: raw or filtered dots, queue weights, intervals.
    calibration: dict[str, Any] = field(default_factory=dict)
    # What its training photos are like: in colour and grain (cards.familiarity), under "backbone"
    # in what they show (cards.resemblance), and under "sizes" in scale (counters.gauge).
    # "photos" marks some that taught it (counters.scale_finding).
    familiarity: dict[str, Any] = field(default_factory=dict)
    # Measured figures by name, and under "measured_on" the photos that they come from.
    accuracy: dict[str, Any] = field(default_factory=dict)
    # Where it adds to another model: promview.models.counters.blended.Base.
    base: dict[str, Any] = field(default_factory=dict)

    @property
    def scores(self) -> dict[str, Score]:
        """By class, where they were measured."""
        return {
            name: Score(own["true"], own["count"], own["right"])
            for name, own in self.accuracy.get("classes", {}).items()
            if "right" in own
        }

    @property
    def accuracy_in_words(self) -> str:
        measured = self.accuracy
        if measured.get("mae_count") is None:
            return "Not measured."
        text = f"Mean absolute error {measured['mae_count']:.3f} for a class in a photo"
        if measured.get("relative_error") is not None:
            text += f"; the errors add up to {measured['relative_error']:.1%} of the true total"
        if "measured_on" in measured:
            text += f". Measured on {measured['measured_on']}"
        return f"{text}."

    def is_same_model(self, other: "Card") -> bool:
        """A later copy of a model's card may describe it better, or give other intervals."""

        def essence(card: Card) -> Card:
            dots = {k: v for k, v in card.calibration.items() if k not in ("intervals", "scenes")}
            return replace(
                card, cautions=(), credits=(), familiarity={}, accuracy={}, calibration=dots
            )

        return essence(self) == essence(other)

    def to_json(self) -> str:
        return json.dumps(asdict(self), ensure_ascii=False)

    @classmethod
    def from_json(cls, text: str) -> "Card":
        """Read a card, passing over any field that a later version has added."""
        try:
            card = msgspec.convert(json.loads(text), cls)
        except (ValueError, RecursionError) as error:
            raise PromviewError(f"The model's card is damaged: {error}.") from error
        if not card.classes or len(set(card.classes)) < len(card.classes):
            raise PromviewError("The model's card must name each of its classes once.")
        return card
