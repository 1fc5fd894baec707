"""What is drawn over a photo on the review page."""

from collections.abc import Sequence

import numpy as np

from promview.arrays import Floats
from promview.geometry import Point
from promview.survey.review.dots import Dot
from promview.survey.review.navigator import Navigator
from promview.survey.review.state import PhotoState
from promview.survey.statuses import RegionStatus
from promview.ui.canvas.outlines import (
    OPEN,
    SETTLED,
    UNSURE,
    Diamonds,
    Dimming,
    Hatching,
    Outlines,
    Spotlight,
    Target,
)
from promview.ui.canvas.view import Layer
from promview.ui.survey_photos import SurveyDots

ANYTHING = 0.2, 0.8  # a region's mass, between which there may as well be nothing
REGION_COLOURS = {
    RegionStatus.OPEN: "white",
    RegionStatus.UNSURE: UNSURE,
    RegionStatus.SETTLED: SETTLED,
}


def sure_and_doubtful(navigator: Navigator) -> tuple[Floats, Floats]:
    """Where the model has objects that nobody has settled [N, 2], and where it may have none.

    A region in hand has the heatmap to itself.
    """
    state, region = navigator.state, navigator.region
    if (proposal := state.proposal) is None:
        return np.zeros((0, 2)), np.zeros((0, 2))
    mass, waiting = proposal.mass.sum(axis=1), state.region_states["open"]
    if region:
        waiting = waiting & region.outline.contains(proposal.peak)
    doubtful = (mass > ANYTHING[0]) & (mass < ANYTHING[1])
    sure = (waiting & ~doubtful)[proposal.dot_region] & state.dots.untouched
    return proposal.dot_xy[sure], proposal.peak[waiting & doubtful]


def overlay_layers(
    navigator: Navigator,
    dots: SurveyDots,
    marked: Dot | None,
    changed: Sequence[Point],
    pointing: bool,
) -> list[Layer]:
    """Everything that goes over the heatmap, lowest first."""
    state = navigator.state
    layers: list[Layer] = [Outlines.of(state.reviewed, SETTLED, faint=True), *_regions(state), dots]
    layers.append(Diamonds(changed))
    if state.share and not pointing:  # an example may be anywhere
        layers.append(Dimming(state.own_pieces))
    if state.frame:
        layers.append(Spotlight(state.frame, dimming=120, dashed=True))
    layers.append(Hatching([each.area or state.whole for each in state.exclusions.values()]))
    layers += region_layers(navigator)
    if marked:
        layers.append(Target((marked.x, marked.y)))
    return layers


def region_layers(navigator: Navigator) -> list[Layer]:
    region = navigator.region
    return [Spotlight(region.outline, REGION_COLOURS[region.state], dimming=0)] if region else []


def _regions(state: PhotoState) -> list[Outlines]:
    layers = [Outlines.of([flag.area for flag in state.flags.values()], UNSURE)]
    if proposal := state.proposal:
        waiting = state.region_states["open"] & proposal.queued
        layers.append(Outlines.among(proposal.corners, proposal.corner_start, waiting, OPEN))
    return layers
