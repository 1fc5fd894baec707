"""One line of a benchmark's table."""

from typing import NamedTuple


class Row(NamedTuple):
    work: str
    ours: float
    baseline: float
    ratio: float  # ours over the baseline
    target: float  # the most that the ratio should be
    unit: str = "ms"

    def __str__(self) -> str:
        return (
            f"{self.work}: {self.ours:.1f} {self.unit}, baseline {self.baseline:.1f}, "
            f"ratio {self.ratio:.2f}, target at most {self.target:.2f}"
        )


def compared(work: str, ours: float, baseline: float, target: float, unit: str = "ms") -> Row:
    """Times are given in seconds."""
    scale = 1000 if unit == "ms" else 1
    return Row(work, ours * scale, baseline * scale, ours / baseline, target, unit)
