"""How many overlaps are found among seal tiles, whose true places are known, and at what cost.

    python benchmarks/overlaps.py ../shared/data/seals/test

The tiles are shuffled and carry no time or position, so only their pixels can pair them.
"""

import argparse
import random
import time
from itertools import combinations
from pathlib import Path

import numpy as np

from promview import files
from promview.photos.finding import find_photos
from promview.photos.overlaps import Candidate, find_overlaps, project
from promview.photos.reading import read_info


def place(path: Path) -> tuple[str, np.ndarray]:
    photo, number = path.stem.rsplit("-", 1)
    return photo, np.array(divmod(int(number), 15)[::-1]) * 360


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    paths = [folder / name for name in find_photos(folder)]
    random.Random(0).shuffle(paths)
    photos = [Candidate(path, files.checksum(path), read_info(path)) for path in paths]
    start = time.process_time()
    found = {(o.first, o.second): o.matrix for o in find_overlaps(photos)}
    seconds = time.process_time() - start

    places = [place(path) for path in paths]
    shifts = {
        (i, j): places[i][1] - places[j][1]
        for i, j in combinations(range(len(paths)), 2)
        if places[i][0] == places[j][0] and np.abs(places[i][1] - places[j][1]).max() <= 360
    }
    for name, axes in (("a side (28% of a tile)", 1), ("a corner (8%)", 2)):
        true = [pair for pair, shift in shifts.items() if np.count_nonzero(shift) == axes]
        print(f"sharing {name}: found {sum(pair in found for pair in true)} of {len(true)}")
    errors = []
    for pair in found.keys() & shifts.keys():
        middle = (250 - shifts[pair] / 2)[None]
        errors.append(np.linalg.norm(project(found[pair], middle) - middle - shifts[pair]))
    print(f"misplacement: median {np.median(errors):.1f} px, worst {max(errors):.1f} px")
    others = sorted(found.keys() - shifts.keys())
    print(
        f"other pairs: {len(others)}", *(f"{paths[i].name} {paths[j].name}" for i, j in others[:5])
    )
    print(f"{1000 * seconds / len(paths):.0f} CPU ms a photo, for {len(paths)} photos")


if __name__ == "__main__":
    main()
