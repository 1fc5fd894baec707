"""How a density is turned into dots and a queue. The defaults suit a counter never calibrated."""

from dataclasses import dataclass, fields
from typing import Any


@dataclass(frozen=True)
class Tuning:
    """Each field is the entry of the same name in a card's `calibration`."""

    dots_from: str = "raw"  # or "filtered"
    # The part of an object's mass that earns a dot.
    threshold: float = 0.5
    # The blur before valleys are looked for, in widths of the smallest class.
    blur: float = 0.08
    # Neighbours pool their mass before rounding if the pass between them reaches this share of
    # the lower peak.
    pooling: float = 0.4
    # Each class's width, in typical objects. None: all alike.
    class_sizes: list[float] | None = None
    # Expected errors for each unit of each of queue.SIGNS. None: queue.USUAL_WEIGHTS.
    queue_weights: dict[str, float] | None = None
    # Regions that expect fewer errors than this for each dot of effort are not queued.
    queue_floor: float = 0.15

    @classmethod
    def of(cls, calibration: dict[str, Any]) -> "Tuning":
        return cls(**{f.name: calibration[f.name] for f in fields(cls) if f.name in calibration})
