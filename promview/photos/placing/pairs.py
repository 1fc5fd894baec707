"""Which photos to compare. Each meets a few likely others only, so work grows with their number."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import combinations, pairwise
from typing import IO

import numpy as np
from scipy.spatial import KDTree

from promview.arrays import Floats
from promview.errors import PromviewError
from promview.photos.placing import features
from promview.photos.placing.features import SIGNATURE, Link
from promview.photos.placing.shots import Pair, Shot, airborne, metres

NEIGHBOURS = 8
_ALWAYS = 24  # a group of so few photos is compared in full
_TOO_FAR = 1000  # metres
_VOTERS, _VOTER_LENGTH = 250, 24  # features of each photo, and the numbers kept of each


class Matcher:
    """Compares shots, which are in order of time. Features wait in `scratch`, an empty file."""

    def __init__(
        self, shots: Sequence[Shot], scratch: IO[bytes], progress: Callable[[int], object]
    ) -> None:
        """`progress` is called often, with the number of photos read."""
        self.shots, self.links = shots, dict[Pair, Link]()
        self.airborne = airborne(shots)
        self._scratch, self._progress, self._metres = scratch, progress, metres(shots)
        self._slots: dict[int, int] = {}
        self._tried: set[Pair] = set()
        self._signature = lru_cache(maxsize=32)(self._read)

    def search(self) -> None:
        """Try a sample, and go on only around the photos that overlap.

        So thousands of separate quadrats cost no more than a few dozen photos.
        """
        count = len(self.shots)
        stride = 1 if count <= _ALWAYS else math.ceil(math.sqrt(count))
        chosen = {*np.flatnonzero(self.airborne).tolist()}
        chosen |= {i for i in range(count) if i % stride < 2}
        while True:
            self._among(sorted(chosen))
            hits = {i for pair, link in self.links.items() if not link.is_still for i in pair}
            sure = {i for pair, link in self.links.items() if link.is_sure for i in pair}
            hits &= sure if len(hits) < len(chosen) / 2 else hits
            more = {j for i in hits for j in range(max(i - stride, 0), min(i + stride + 1, count))}
            if more <= chosen:
                return
            chosen |= more

    def compare(self, pairs: Iterable[Pair]) -> bool:
        """Whether any new link was found."""
        before = len(self.links)
        for i, j in sorted({(min(pair), max(pair)) for pair in pairs} - self._tried):
            self._tried.add((i, j))
            if i != j and not np.linalg.norm(self._metres[i] - self._metres[j]) > _TOO_FAR:
                if found := features.link(self._signature(i), self._signature(j)):
                    self.links[i, j] = found
                self._progress(len(self._slots))
        return len(self.links) > before

    def _among(self, chosen: list[int]) -> None:
        self.compare((i, j) for i, j in pairwise(chosen) if j == i + 1)
        self.compare(nearest(chosen, self._metres[chosen], NEIGHBOURS))
        linked = {i for pair in self.links for i in pair}
        if any(self.shots[i].position is None or i not in linked for i in chosen):
            self.compare(combinations(chosen, 2) if len(chosen) <= 8 else self._alike(chosen))

    def _read(self, index: int) -> np.void:
        is_new = index not in self._slots
        self._scratch.seek(self._slots.setdefault(index, len(self._slots)) * SIGNATURE.itemsize)
        if not is_new:
            return np.frombuffer(self._scratch.read(SIGNATURE.itemsize), SIGNATURE)[0]  # type: ignore[no-any-return]
        record: np.void = np.zeros(1, SIGNATURE)[0]
        with suppress(PromviewError):
            record = features.signature(self.shots[index].path, self.shots[index].size)
        self._scratch.write(record.tobytes())
        self._progress(len(self._slots))
        return record

    def _alike(self, chosen: list[int]) -> Iterator[Pair]:
        """Each photo's best features vote for the photos that hold their nearest look-alikes."""
        signatures = map(self._signature, chosen)
        voters = [each["looks"][: min(each["found"], _VOTERS)].copy() for each in signatures]
        owner, looks = np.repeat(chosen, list(map(len, voters))), np.concatenate(voters)
        if len(looks) < _VOTERS:
            return
        axes = np.linalg.eigh(np.cov(looks[:: len(looks) // 5000 + 1].T))[1][:, -_VOTER_LENGTH:]
        tree, votes = KDTree(np.concatenate([each @ axes for each in voters])), Counter[Pair]()
        for i, each in zip(chosen, voters, strict=True):
            self._progress(len(self._slots))
            apart, near = tree.query(each @ axes, 8, eps=4)
            others = owner[near[apart < 0.7 * apart[:, -1:]]].tolist()
            votes.update((min(i, j), max(i, j)) for j in others if j != i)
        taken: dict[int, int] = defaultdict(int)
        for (i, j), number in votes.most_common():
            if number >= 2 and min(taken[i], taken[j]) < NEIGHBOURS:
                taken[i], taken[j] = taken[i] + 1, taken[j] + 1
                yield i, j


def nearest(photos: Sequence[int], places: Floats, number: int) -> Iterator[Pair]:
    """Each photo that has a place, with its nearest and with the nearest on each side.

    Photos crowd along a line, so the nearest alone would never join it to the next line.
    """
    known = np.flatnonzero(np.isfinite(places[:, 0]))
    if len(known) < 2:
        return
    wanted = list(range(1, min(4 * number, len(known)) + 1))
    for own, near in zip(
        known, known[KDTree(places[known]).query(places[known], wanted)[1]], strict=True
    ):
        others = near[near != own]
        east, north = (places[others] - places[own]).T
        sides = np.unique((np.arctan2(north, east) * 3 / np.pi) // 1, return_index=True)[1]
        yield from (
            (photos[int(own)], photos[int(j)])
            for j in others[[*range(len(others))[: number // 2], *sides]]
        )
