"""`promview evaluate`: count labelled photos, and measure everything about the result."""

import logging
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from promview.confidence.regions import propose
from promview.confidence.scoring import measure
from promview.confidence.truth import Scored, Truth
from promview.confidence.tuning import Tuning
from promview.errors import PromviewError, require_packages
from promview.evaluation import competition, review
from promview.evaluation.answered import as_answered, folder_of, reviewer_of
from promview.evaluation.statistics import filtering_change
from promview.geometry import Area
from promview.models.counters.counter import Counter
from promview.models.counters.scale_finding import find_scales, scaled, warn_of
from promview.photos.labels import LabelledPhoto


def evaluate(
    counter: Counter,
    photos: Sequence[LabelledPhoto],
    frame: Area | None = None,
    plots: Path | None = None,
    progress: Callable[[int, int], None] = lambda done, total: None,
    answers: int | None = None,
) -> dict[str, Any]:
    """The measures, as plain JSON; docs/commands.md defines them.

    Photos that cannot be counted are left out and listed under `failed`. `progress` is told how
    many photos are done, and of how many. A scripted reviewer first gives up to `answers`.
    """
    if plots:
        require_packages("Plots", "matplotlib")
    card = counter.card
    left_out = _classes_left_out(photos, card.classes)
    scored, contests, failed = [], [], {}
    with ExitStack() as stack:
        reviewer = None
        if answers is not None and photos:
            reviewer = stack.enter_context(reviewer_of(counter, photos, frame, progress))
            reviewer.answer(answers)
            ids = dict(reviewer.survey.photos.columns("path", "id"))
        else:
            warn_of(scales := find_scales(counter, [photo.path for photo in photos]))
        for done, photo in enumerate(photos, 1):
            try:
                if reviewer:
                    density, proposal = as_answered(reviewer.survey, ids[photo.name])
                else:
                    density = scaled(counter, scales[done - 1]).density(
                        folder_of(photo), photo.name
                    )
                    proposal = propose(density, card.calibration)
                    progress(done, len(photos))
            except PromviewError as error:
                failed[photo.name] = str(error)
            else:
                one = Scored.of(density, Truth(photo, card.classes, frame), proposal)
                if one.area:
                    scored.append(one)
                    contests.append(competition.Contest.of(density, one))
                else:  # its 0 against 0 would pass for a perfect count
                    failed[photo.name] = "The frame holds no labelled part of this photo."
    if not scored:
        causes = (f"No photo could be counted. {name}: {why}" for name, why in failed.items())
        raise PromviewError(next(causes, "There are no labelled photos to score."))

    result = {
        "model": card.name,
        "dots_from": Tuning.of(card.calibration).dots_from,
        **measure(scored, card.classes, card.calibration),
        "filtering": filtering_change(scored),
        **competition.findings(contests),
        "review": review.findings(scored),
        "answers": reviewer.answers if reviewer else 0,
        "labels_not_counted": left_out,
        "failed": failed,
    }
    if plots:
        # Imported here because matplotlib takes longer to load than a small folder takes to score.
        from promview.evaluation.plots import write_plots

        write_plots(result, scored, contests, plots)
    return result


def _classes_left_out(photos: Sequence[LabelledPhoto], classes: Sequence[str]) -> list[str]:
    labelled = {name for photo in photos for name in photo.classes}
    known = {name.casefold() for name in classes}
    left_out = sorted(name for name in labelled if name.casefold() not in known)
    if labelled and len(left_out) == len(labelled):
        raise PromviewError(
            f"The labels are of {', '.join(left_out)}, but the model counts "
            f"{', '.join(classes)}. Choose another model with --model."
        )
    if left_out:
        logging.getLogger(__name__).warning(
            "Not scored, as the model has no such class: %s.", ", ".join(left_out)
        )
    return left_out
