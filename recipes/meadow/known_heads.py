"""The namer's examples: what the backbone sees in the training photos' heads."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from sources import KNOWN, read_boxes

from promview.models.counters.namer import Namer, Rule, looks
from promview.models.learning.scenes import box_size

MOST_FROM_A_PHOTO = 4
FOLDS = 5


def fit_namer(source: Path, rule: Rule) -> Namer:
    random, seen, kinds, folds = np.random.default_rng(0), [], [], []
    for number, (image, heads) in enumerate(read_boxes("train").items()):
        known = [(KNOWN.index(name), *box) for name, box in heads if name in KNOWN]
        if known:
            kind, *edges = random.permutation(known)[:MOST_FROM_A_PHOTO].T
            low, high = np.column_stack(edges[:2]), np.column_stack(edges[2:])
            seen.append(looks(source / image, (low + high) / 2, box_size(high - low)))
            kinds += kind.tolist()
            folds += [number // 10 % FOLDS] * len(kind)  # neighbours often share a photographer
    examples, kinds, folds = np.vstack(seen), np.array(kinds), np.array(folds)
    namer = Namer(examples, kinds, examples.mean(axis=0) / 2, np.zeros((0, 2)), rule)
    likeness = np.zeros(len(kinds))
    for out in (folds == fold for fold in range(FOLDS)):
        rest = replace(namer, examples=examples[~out], kinds=kinds[~out])
        likeness[out] = rest.likeness(examples[out], kinds[out])
    usual = [(likeness[kinds == c].mean(), likeness[kinds == c].std()) for c in range(len(KNOWN))]
    return replace(namer, usual=np.array(usual))
