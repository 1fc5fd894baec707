"""A coarse look at a whole photo, with one token for each object's width."""

import math
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from promview.arrays import Floats
from promview.models.backbone.transformer import TOKEN
from promview.models.backbone.windows import backbone, in_windows
from promview.photos.reading import Size, read_bands


def sweep(path: Path, size: Size, object_size: float, most: int) -> Iterator[tuple[Floats, Floats]]:
    """Each window's tokens [n, D] after their places [n, 2], in upright pixels.

    Of a photo with more than `most` tokens, only windows spread evenly over it are looked at.
    """
    working, (width, height) = in_windows(size, TOKEN / object_size)
    stride = math.ceil(math.prod(working) / TOKEN**2 / most)
    within = np.mgrid[:height:TOKEN, :width:TOKEN][::-1].reshape(2, -1).T + TOKEN / 2
    for row, band in enumerate(read_bands(path, working, height)):
        for left in range(row % stride * width, working[0], stride * width):
            tokens = backbone().of_windows(band.pixels[None, :, left : left + width, :3])
            places = (within + np.array([left, band.start])) * np.divide(size, working)
            yield places, tokens.flatten(0, 2).numpy()
