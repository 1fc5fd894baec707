"""Paints each photo's own ground, or its heatmap, onto one picture. For a thread."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import shapely
from numpy.typing import NDArray
from PySide6.QtGui import QImage

from promview.errors import PromviewError
from promview.geometry import pieces
from promview.photos.placing.poses import project
from promview.photos.reading import read_pixels
from promview.survey.details.map_sheets import Patch
from promview.survey.survey import Survey
from promview.ui.canvas.heatmap import Heatmap, MapKind, typical_peak
from promview.ui.pages.map.scene import Scene

Colours = NDArray[np.uint32]  # [rows, columns] as 0xAARRGGBB
_KNOTS = 8  # pixels of the map between places that are worked out exactly


def photos(scene: Scene, folder: Path, progress: Callable[[int, int], None]) -> QImage:
    def colours(patch: Patch, size: tuple[int, int]) -> Colours | None:
        with suppress(PromviewError):
            pixels = cv2.cvtColor(read_pixels(folder / patch.photo.path, size), cv2.COLOR_RGB2BGRA)
            return pixels.view(np.uint32)[..., 0]
        return None

    return _painted(scene, colours, progress)


def prominence(survey: Survey, scene: Scene) -> QImage | Heatmap | None:
    if scene.is_orthomosaic:
        return _heatmap(survey, scene.patches[0])
    return _painted(scene, partial(_heat_colours, survey), lambda *_: None)


def _heatmap(survey: Survey, patch: Patch) -> Heatmap | None:
    density, proposal = survey.density(patch.photo.id), survey.state(patch.photo.id).proposal
    if not (density and proposal):
        return None
    peak = typical_peak(density, proposal.dot_xy, proposal.object_size)
    return Heatmap(density, peak, MapKind.PROMINENCE, None, 0.85)


def _heat_colours(survey: Survey, patch: Patch, size: tuple[int, int]) -> Colours | None:
    if not (heat := _heatmap(survey, patch)):
        return None
    colours = heat.colours(heat.density.values)
    # Where a pixel of the map holds many cells it shows the densest, so that no object drops out.
    cells = np.ones((-(-colours.shape[1] // size[0]),) * 2, np.uint8)
    return cv2.dilate(colours.astype(np.float64), cells).astype(np.uint32)


def _painted(
    scene: Scene,
    colours_of: Callable[[Patch, tuple[int, int]], Colours | None],
    progress: Callable[[int, int], None],
) -> QImage:
    width, height = scene.size
    sheet = np.zeros((height, width), np.uint32)
    for done, patch in enumerate(scene.patches):
        progress(done, len(scene.patches))
        if (pose := patch.pose) is None or patch.own.is_empty:
            continue
        zoom = min(pose.pixel * scene.matrix[0, 0], 1)
        size = max(round(pose.size[0] * zoom), 1), max(round(pose.size[1] * zoom), 1)
        if (colours := colours_of(patch, size)) is None:
            continue
        own: Any = shapely.transform(patch.own, lambda xy: project(scene.matrix, xy)).buffer(1, 1)
        corner, far = np.reshape(own.bounds, (2, 2)).clip(0, scene.size).astype(int)
        across, down = knots = (far - corner) // _KNOTS + 1
        grid = (np.stack(np.meshgrid(range(across), range(down)), -1) + 0.5) * _KNOTS + corner
        source = pose.to_pixels(scene.on_plane(grid.reshape(-1, 2))) / pose.size
        source = (source * colours.shape[::-1] - 0.5).reshape(down, across, 2).astype(np.float32)
        x, y = cv2.resize(source, (knots * _KNOTS).tolist()).round().astype(int).transpose(2, 0, 1)
        window = sheet[corner[1] : far[1], corner[0] : far[0]]
        mask = np.zeros(window.shape, np.uint8)
        cv2.fillPoly(mask, [(p.corners - corner).astype(np.int32) for p in pieces(own)], 1)
        rows, columns = np.nonzero(mask)
        at = (
            y[rows, columns].clip(0, len(colours) - 1),
            x[rows, columns].clip(0, colours.shape[1] - 1),
        )
        window[rows, columns] = colours[at]
    picture = QImage(sheet.data, width, height, QImage.Format.Format_ARGB32)
    return picture.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied)
