"""The practice survey's path: what to do at each step, and when it has been done."""

from enum import IntEnum

from promview.confidence.sampling.estimate import FEWEST_FOR_INTERVAL
from promview.survey.details.fields import FRAME_SIZE, read_details
from promview.survey.details.quadrats import unframed
from promview.survey.learning.descriptions import UNNAMED
from promview.survey.review import queue
from promview.survey.spot_checks.checks import checks
from promview.survey.statuses import CheckStatus
from promview.survey.survey import Survey
from promview.wording import counted

_REGIONS, _SPECIES = 5, 2  # that the practice asks for


class Step(IntEnum):
    FRAME = 1
    REGIONS = 2
    GROUPS = 3
    SPOT_CHECKS = 4
    EXPORT = 5
    ENDING = 6


def hint(survey: Survey, step: Step, is_counting: bool) -> str | None:
    """None once the step has been done, as far as the survey can tell."""
    if step == Step.FRAME:
        text = _frame(survey)
    elif step == Step.REGIONS:
        text = _regions(survey, is_counting)
    elif step == Step.GROUPS:
        text = _groups(survey, is_counting)
    elif step == Step.SPOT_CHECKS:
        text = _spot_checks(survey)
    else:
        text = (
            "each total now has its 95% interval, on the Summary page. Export the counts: every "
            "decision goes with them, so that anyone can check how they came about."
            if _spot_checks(survey) is None
            else "export the counts. Without more spot checks, their totals have no interval."
        )
    return text and f"Practice, {step} of {Step.EXPORT}: {text}"


def _frame(survey: Survey) -> str | None:
    left = len(unframed(survey))
    if FRAME_SIZE not in read_details(survey).common:
        return (
            "these quadrats are drawn, and only what grows inside each frame counts. Press Q to "
            "see the frame that was found, type its size, 50 × 50 cm, and press Enter."
        )
    if not left:
        return None
    return (
        f"{counted(left, 'frame')} to go. Drag a corner if it is off, and press Enter, or accept "
        "all that are whole."
    )


def _regions(survey: Survey, is_counting: bool) -> str | None:
    progress = queue.progress(survey)
    done = progress.settled + progress.unsure
    left = _REGIONS - done if is_counting else min(_REGIONS - done, progress.open)
    if left <= 0:
        return None
    if not done:
        return (
            "press Enter for a contested region, where the glow is yellow as classes tie. Hold H "
            "to see beneath it. A class’s key relabels the dot, Del removes it, and Enter confirms."
        )
    return (
        f"settle {counted(left, 'more region')}. A class’s key relabels the marked dot, Del "
        "removes it, a click adds one, and Enter confirms. Look-alikes follow your answers."
    )


def _groups(survey: Survey, is_counting: bool) -> str | None:
    run, sums = survey.run(), survey.sums()
    named = [each for each, (count, _) in sums.items() if count and run and each not in run.classes]
    if len(named) >= _SPECIES or not (is_counting or any(sums.get(UNNAMED, ()))):
        return None
    if named:
        return (
            "the rest of that group follows your name. Now name the other species: knapweed is "
            "purple and cranesbill blue. Pass over a group of mixed leftovers by clicking another."
        )
    return (
        f"the model calls two species “{UNNAMED}”. In their groups, X takes out a stray. To name "
        "one, press Enter, type knapweed (purple) or cranesbill (blue), and press Enter again."
    )


def _spot_checks(survey: Survey) -> str | None:
    left = FEWEST_FOR_INTERVAL - sum(check.status == CheckStatus.DONE for check in checks(survey))
    if left <= 0:
        return None
    return (
        "the queue cannot find what the model never saw, but cells drawn at random can. Put the "
        f"dots right in {counted(left, 'cell')}, with Enter after each, and totals get an interval."
    )
