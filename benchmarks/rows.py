"""One line of the benchmark's table, in Markdown."""

from typing import NamedTuple

HEADER = "| work | promview | baseline | result | target | met |\n" + "| --- " * 6 + "|"


class Row(NamedTuple):
    work: str
    ours: float
    baseline: float
    target: float  # the most that ours should be, as a multiple of the baseline
    unit: str

    def __str__(self) -> str:
        ratio = self.ours / self.baseline
        if self.target < 1:
            result = f"{1 / ratio:.1f} times faster", f"{1 / self.target:.0f}"
        else:
            result = f"{ratio:.2f} times", f"at most {self.target:g}"
        figures = (f"{x:,.{int(x < 100)}f} {self.unit}" for x in (self.ours, self.baseline))
        met = "yes" if ratio <= self.target else "**no**"
        return f"| {' | '.join([self.work, *figures, *result, met])} |"


def compared(work: str, ours: float, baseline: float, target: float, unit: str = "ms") -> Row:
    """Times are given in seconds."""
    scale = 1000 if unit == "ms" else 1
    return Row(work, ours * scale, baseline * scale, target, unit)
