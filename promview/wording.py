"""Numbers as text, alike in the window, the report and the terminal."""

import math
from collections.abc import Sequence

NONE = "–"
MEAN_DECIMALS = 2  # of a mean per plot, or a count per m²
_SLACK = 1e-6


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def number(value: float | None, decimals: int = 0) -> str:
    return NONE if value is None else f"{value:,.{decimals}f}"


def outwards(low: float, high: float, decimals: int = 0) -> tuple[float, float]:
    """An interval's ends, rounded so that it never looks tighter than it is."""
    if low == high:
        return round(low, decimals), round(high, decimals)
    scale = 10**decimals
    return math.floor(low * scale + _SLACK) / scale, math.ceil(high * scale - _SLACK) / scale


def interval(low: float | None, high: float | None, decimals: int = 0) -> str:
    if low is None or high is None:
        return NONE
    return "–".join(dict.fromkeys(number(end, decimals) for end in outwards(low, high, decimals)))


def precision(share: float) -> str:
    """As a percentage, rounded up."""
    decimals = 1 if share < 0.2 else 0
    return number(math.ceil(share * 10 ** (decimals + 2) - _SLACK) / 10**decimals, decimals) + "%"


def time_left(seconds: float) -> str:
    if seconds < 55:
        return f"about {max(5, round(seconds / 5) * 5)} seconds left"
    minutes = round(seconds / 60)
    if minutes < 90:
        return f"about {minutes} min left"
    return f"about {minutes // 60} h {minutes % 60} min left"
