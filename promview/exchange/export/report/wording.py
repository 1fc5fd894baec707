"""The report's sentences. Each says only what the export's tables bear out."""

import math
from collections.abc import Collection

from promview.exchange.export.report.findings import Findings
from promview.wording import counted

COUNTED_TWICE = "Some photos were found to show the same ground, and it is still counted twice."


def percent(part: int, whole: int) -> str:
    """Rounded down, so that 100% means all."""
    if not whole:
        return "–"
    return "<1%" if 0 < 100 * part < whole else f"{math.floor(100 * part / whole)}%"


def period(days: Collection[str]) -> str:
    return " to ".join(sorted({min(days), max(days)})) if days else ""


def not_looked_for(findings: Findings) -> list[str]:
    return [
        f"Neither a model nor a person looked for {name} in {counted(photos, 'photo')}, "
        "which its total lacks. Spot checks cannot estimate such a total."
        for name, photos in findings.lacking.items()
    ]


def gaps(findings: Findings) -> list[str]:
    """What the totals lack, and what they hold that is no longer there to see."""
    notes = not_looked_for(findings)
    if left_out := findings.left_out:
        notes.append(f"Photos that are in no total: {len(left_out):,}, such as {left_out[0][0]}.")
    if missing := findings.missing:
        notes.append(
            f"Reviewed photos whose counts stand, though their files are missing: "
            f"{len(missing):,}, such as {missing[0]}."
        )
    return notes


def cautions(findings: Findings) -> list[str]:
    """What a reader must know before using the totals."""
    about, total = findings.about, findings.total
    notes = [
        "Totals cover the photographed area inside the count frames. They are not population "
        "estimates, and ground in two photos counts once only where they were placed together.",
        "Each table says what its intervals cover. All assume that the reviewer is right.",
    ]
    if any(row["estimate"] is None and row["photos"] for row in findings.whole):
        notes.insert(
            0,
            "A count without an interval has not been tested against enough random spot checks. "
            "What the model never saw is missing from it, by an unknown amount.",
        )
    if about.ground_counted_twice:
        notes[:0] = about.overlap_notes or [COUNTED_TWICE]
    notes[:0] = [run.scale for run in about.runs if run.scale and findings.run_ids[run.id]]
    # A few of any model's own photos look unfamiliar to it.
    if findings.unfamiliar > findings.photos / 4:
        notes.insert(
            0,
            f"Photos that are unlike those the model was trained on: {findings.unfamiliar:,} of "
            f"{findings.photos:,}. Its dots there may be far from the truth.",
        )
    notes += gaps(findings) + about.answer_notes
    if total("unsure"):
        notes.append(
            "Some areas are still marked unsure or disputed. Their dots count as they stand."
        )
    if about.coordinates == "none":
        notes.append("Coordinates are left out of this export.")
    elif metres := about.blurred_within_m:
        notes.append(
            f"Coordinates are blurred: a true position may be {metres / 1000:.1f} km away."
        )
    if about.coordinates != "exact":
        notes.append("Names in square brackets stand in for those that could give the place away.")
    return notes
