"""Photos that are one picture saved twice: converted, reduced or saved again.

A fixed camera's photos of an empty scene differ no more than two encodings of one do, so two files
must also look as if one was made from the other.

So their times and places must not differ, and their names must differ in more than a number. They
must differ in format, size or JPEG quality, or one be named as a copy. At up to 2,048 pixels
across, no square of 8 pixels may differ by more than 10 grey levels.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from pathlib import Path

import numpy as np

from promview.errors import PromviewError
from promview.photos.header import read_header
from promview.photos.pyramid import fitted
from promview.photos.reading import Size, read_pixels
from promview.photos.thumbnails import is_same_picture

_NEIGHBOURS = 6
_SIDE, _BLOCK = 2048, 8  # pixels: the longest side that is compared, and the squares averaged
_MOST_APART = 10  # grey levels, in any square, between one picture's two encodings


@dataclass(frozen=True)
class Picture:
    path: Path
    size: Size
    thumbnail: bytes | None
    captured_at: str | None
    place: tuple[float, float] | None
    known_as: str  # shared with the copies that an earlier search found


def find_copies(pictures: Sequence[Picture]) -> list[list[int]]:
    """Groups of places in the list, each with its largest file first. Few files are read."""
    groups: dict[int, list[int]] = {}
    encoding = cache(_encoding)
    # A copy goes to the photo that it is named after, before any other that looks the same.
    for i, j in sorted(_likely(pictures), key=lambda ij: (not _named_alike(pictures, *ij), ij)):
        first, second = groups.get(i, [i]), groups.get(j, [j])
        pairs = [(a, b) for a in first for b in second]
        with suppress(PromviewError, OSError):
            if (
                first is not second
                and all(_may_be_one(pictures[a], pictures[b]) for a, b in pairs)
                and all(
                    encoding(pictures[a]) != encoding(pictures[b]) or _is_copys_name(pictures, a, b)
                    for a, b in pairs
                )
                and _show_the_same(pictures[first[0]], pictures[second[0]])
            ):
                joined = sorted(first + second, key=lambda n: (-pictures[n].size[0], n))
                groups |= dict.fromkeys(joined, joined)
    return [group for n, group in groups.items() if group[0] == n]


def _likely(pictures: Sequence[Picture]) -> set[tuple[int, int]]:
    """A few partners for each: of its name, of its second, and with the nearest thumbnails."""
    alike = defaultdict(list)
    for n, picture in enumerate(pictures):
        alike[_stem(picture)].append(n)
        alike[picture.captured_at or _stem(picture)].append(n)
    pairs = [pair for some in alike.values() for pair in pairwise(some)]
    return {(min(pair), max(pair)) for pair in (*pairs, *_nearest(pictures)) if pair[0] != pair[1]}


def _nearest(pictures: Sequence[Picture]) -> Iterator[tuple[int, int]]:
    from scipy.spatial import KDTree

    seen = [n for n, picture in enumerate(pictures) if picture.thumbnail]
    if len(seen) > 1:
        cells = np.frombuffer(b"".join(each.thumbnail or b"" for each in pictures), np.uint8)
        coarse = cells.reshape(-1, 2, 8, 4, 4).mean(axis=(2, 4)).reshape(-1, 8)
        _, near = KDTree(coarse).query(coarse, _NEIGHBOURS + 1, distance_upper_bound=6)
        for n, others in zip(seen, near.tolist(), strict=True):
            yield from ((n, seen[other]) for other in others if other < len(seen))


def _stem(picture: Picture) -> str:
    return picture.path.stem.casefold()


def _named_alike(pictures: Sequence[Picture], i: int, j: int) -> bool:
    return _stem(pictures[i]) == _stem(pictures[j]) or _is_copys_name(pictures, i, j)


def _is_copys_name(pictures: Sequence[Picture], i: int, j: int) -> bool:
    """As “IMG_7 copy” or “IMG_7-edited” is of “IMG_7”. A burst's files add only a number."""
    short, long = sorted((_stem(pictures[i]), _stem(pictures[j])), key=len)
    return long.startswith(short) and bool(re.match(r"[ ._(-]+[^\W\d_]", long[len(short) :]))


def _may_be_one(a: Picture, b: Picture) -> bool:
    """Saving anew may drop the time and place, but gives no others, nor the next number."""
    if a.captured_at and b.captured_at and a.captured_at[:19] != b.captured_at[:19]:
        return False
    if a.place and b.place and not np.allclose(a.place, b.place, rtol=0, atol=1e-6):
        return False
    numbers = [re.findall(r"\d+", _stem(each)) for each in (a, b)]
    if numbers[0] != numbers[1] and len({re.sub(r"\d+", "0", _stem(p)) for p in (a, b)}) == 1:
        return False
    if abs(a.size[0] * b.size[1] / (a.size[1] * b.size[0]) - 1) > 0.01:
        return False
    if a.thumbnail and b.thumbnail:
        return is_same_picture(a.thumbnail, b.thumbnail, False)
    return _stem(a) == _stem(b) or bool(a.captured_at and b.captured_at)


def _encoding(picture: Picture) -> object:
    """What one camera's photos share, and saving anew changes."""
    from PIL.JpegImagePlugin import JpegImageFile

    if (kind := read_header(picture.path).kind) == "jpeg":
        with suppress(SyntaxError), JpegImageFile(picture.path) as image:
            return picture.size, image.quantization
    return picture.size, kind


def _show_the_same(a: Picture, b: Picture) -> bool:
    """Nowhere does one hold something that the other lacks, however small."""
    import cv2

    if a.known_as == b.known_as:
        return True
    size = fitted(min(a.size, b.size), _SIDE)
    first, second = (cv2.cvtColor(read_pixels(p.path, size), cv2.COLOR_RGB2GRAY) for p in (a, b))
    apart = cv2.blur(first.astype(np.float32) - second, (_BLOCK, _BLOCK))
    return bool(np.ptp(first) > _MOST_APART and np.abs(apart).max() <= _MOST_APART)
