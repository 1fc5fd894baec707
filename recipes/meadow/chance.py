"""Small random choices that every part of a composed scene makes."""

import cv2
import numpy as np
from numpy.random import Generator


def spread(random: Generator, low: float, high: float) -> float:
    """A number whose logarithm is uniform."""
    return float(low * (high / low) ** random.random())


def pick(random: Generator, things):
    return things[random.integers(len(things))]


def mottle(random: Generator, side: int, cells: int) -> np.ndarray:
    """Smooth noise, mostly between 0 and 1."""
    coarse = random.random((cells, cells), np.float32)
    return cv2.resize(coarse, (side, side), interpolation=cv2.INTER_CUBIC)


def rough(random: Generator, side: int, coarsest: int, fading: float = 0.65) -> np.ndarray:
    """Noise at every scale from `coarsest` cells across, with mean 0 and deviation 1."""
    octaves = range(max(1, int(np.log2(side / coarsest))))
    noise = sum(mottle(random, side, coarsest << octave) * fading**octave for octave in octaves)
    return (noise - noise.mean()) / noise.std()
