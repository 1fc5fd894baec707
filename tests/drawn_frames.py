import cv2
import numpy as np
from PIL import Image

SQUARE = np.float32([(0, 0), (1, 0), (1, 1), (0, 1)])
CORNERS = np.array([(95, 50), (320, 62), (335, 280), (70, 268)], float)  # in a 400 × 320 photo


def framed(corners=CORNERS, width=0.07, colour=(205, 170, 130), size=(400, 320), seed=0, cells=1):
    """A frame with this inner edge, in rough grass that here and there grows over it."""
    random = np.random.default_rng(seed)
    large = size[0] * 2, size[1] * 2
    pixels = np.full((*large[::-1], 3), (50, 70, 35), np.uint8)

    def blades(count):
        for start in random.uniform(0, large, (count, 2)):
            ends = np.array([start, start + random.normal(0, 16, 2)], int).tolist()
            cv2.line(
                pixels, *ends, (random.uniform(0.5, 1.4) * np.array([85, 130, 55])).tolist(), 3
            )

    def bar(*box):
        laying = cv2.getPerspectiveTransform(SQUARE, np.float32(corners) * 2 - 0.5)
        plan = np.float32(box[:2]) + SQUARE * np.subtract(box[2:], box[:2])
        laid = cv2.perspectiveTransform(plan[None], laying)[0]
        cv2.fillConvexPoly(pixels, (laid * 8).round().astype(np.int32), colour, cv2.LINE_AA, 3)

    blades(6000)
    if corners is not None:
        for near, far in (-width, 0), (1, 1 + width), *((n / cells,) * 2 for n in range(1, cells)):
            bar(near, -width, far, 1 + width)
            bar(-width, near, 1 + width, far)
    blades(700)
    return Image.fromarray(cv2.resize(pixels, size, interpolation=cv2.INTER_AREA))


def frame_plots(plots):
    """Two whole frames, one that is cut, and a photo without. One cow is in, and one is out."""
    for seed, (name, shift) in enumerate({"a": 0, "b": 25, "c": None, "d": 80}.items()):
        corners = None if shift is None else np.add(CORNERS, (shift, 0))
        framed(corners, seed=seed).save(plots.folder / f"{name}.jpg", quality=95)
        plots.density(f"{name}.jpg", [(220, 160, "cow"), (30, 30, "cow")])
    return plots
