"""Time and memory of turning a density into regions and dots, beside a plain peak finder.

python benchmarks/regions.py
"""

import io
import time
import tracemalloc
from dataclasses import asdict

import cv2
import numpy as np
from scipy import ndimage

from promview.confidence.density import Density
from promview.confidence.regions import propose

# Classes, rows, columns, stride, objects, blob width σ in cells.
CASES = [
    (4, 192, 256, 4, 200, 1.5),
    (4, 608, 808, 4, 2_000, 1.5),
    (4, 768, 1024, 1, 200, 6.0),
    (3, 4000, 4000, 8, 50_000, 1.5),
]


def scattered(classes, rows, columns, stride, objects, sigma):
    values = np.zeros((classes, rows, columns), np.float32)
    where = np.random.default_rng(0).integers(0, values.shape, (objects, 3))
    np.add.at(values, tuple(where.T), 1)
    for layer in values:
        cv2.GaussianBlur(layer, (0, 0), sigma, dst=layer, borderType=cv2.BORDER_REFLECT)
    return Density(values, (columns * stride, rows * stride), 4 * sigma * stride)


def peaks_only(density, _):
    total = ndimage.gaussian_filter(density.values.sum(axis=0), 1)
    return np.nonzero((total == ndimage.maximum_filter(total, 3)) & (total > 1e-4))


def milliseconds(function, density):
    times = []
    while sum(times) < 0.5:
        start = time.process_time()
        function(density, {})
        times.append(time.process_time() - start)
    return 1000 * np.median(times)


def main():
    print("map, objects: dots, CPU ms (peaks only), extra MB, stored bytes a region")
    for case in CASES:
        density = scattered(*case)
        tracemalloc.start()
        found = propose(density, {})
        memory = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        np.savez_compressed(stored := io.BytesIO(), **asdict(found))
        print(
            f"{density.values.shape}, {case[4]}: {len(found.dot_xy)},",
            f"{milliseconds(propose, density):.0f} ({milliseconds(peaks_only, density):.0f}),",
            f"{memory / 1e6:.0f}, {stored.tell() / len(found.peak):.0f}",
        )


if __name__ == "__main__":
    main()
