"""The spot checks' frame, design and estimator, in words fit for a paper."""

import numpy as np

from promview.confidence.sampling.estimate import FEWEST_FOR_INTERVAL
from promview.survey.spot_checks.sample import Sample
from promview.wording import counted


def methods(sample: Sample) -> list[str]:
    """Paragraphs. There are none until the checks give an estimate."""
    answered = np.isfinite(sample.found).any(axis=1)
    if answered.sum() < FEWEST_FOR_INTERVAL:
        return []
    return [" ".join(_design(sample, int(answered.sum()))), " ".join(_estimator(sample))]


def _design(sample: Sample, checked: int) -> list[str]:
    looks, cells = sample.looks, len(sample.table.open)
    shown = int(looks.shown[np.isfinite(sample.found).any(axis=1)].sum())
    again, differing = int((looks.chance > 0).sum()), int(looks.overlooked.any(axis=1).sum())
    sentences = [
        f"The sampling frame was {counted(cells, 'cell')}, each about eight objects wide, which "
        f"tiled the counted ground of {counted(int(sample.table.present.sum()), 'photo')}.",
        f"We checked {checked:,} ({checked / max(cells, checked):.1%}), drawn one at a time "
        "without replacement, spread evenly along the photos, with known probabilities that rose "
        "with the expected counting error and were nowhere zero.",
    ]
    if shown:
        sentences.append(
            "They also rose in photos unlike the model’s training photos and where image features "
            "suggested objects without a dot, and had a floor for each site and for cells without "
            f"dots. In {counted(shown, 'cell')} the reviewer corrected the dots that stood there."
        )
    if again:
        sentences.append(
            f"Of those, {again:,} chosen at random {'was' if again == 1 else 'were'} later dotted "
            f"again with the dots hidden, which changed the counts in {differing or 'none'}."
        )
    if blind := checked - shown:
        sentences.append(f"In {counted(blind, 'cell')} the reviewer dotted before seeing any dots.")
    if sample.aim:
        sentences.append(f"The precision aimed for was ±{100 * sample.aim.precision:g}%.")
    return sentences


def _estimator(sample: Sample) -> list[str]:
    sentences = [
        "Totals are Des Raj’s ordered estimator, applied to each cell’s difference from the "
        "prediction that was logged at its draw, after a leave-one-out ridge regression.",
        "Intervals are Student’s, with a Cornish–Fisher term for skew and room for errors that no "
        "check met (the rule of three).",
    ]
    if sample.looks.shown.any():
        sentences.append(
            "What was overlooked with the dots in sight was estimated from the cells dotted again, "
            "by a two-phase ratio estimator, and added to the totals, as was its uncertainty to "
            "the intervals."
            if (sample.looks.chance > 0).any()
            else "No cell was dotted again blind, so the intervals were widened for errors that "
            "may have been overlooked."
        )
    sentences.append(
        "A group with a small share of the checks keeps its count, corrected only as far as the "
        "regression made single cells more accurate."
    )
    return sentences
