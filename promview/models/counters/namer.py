"""Giving a flower a known name only on good evidence. The rest go to the card's last class.

The network has met few real species besides its own, so it is sure of too much. The backbone has
met many, and says how like the known heads a flower is.

A name needs both to agree, and more so where the photo has no clear head of that class.
"""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch
from scipy.special import expit, logit

from promview.arrays import Floats, Ints
from promview.models.backbone.crops import crops_of
from promview.models.backbone.transformer import TOKEN, WIDTH
from promview.models.backbone.windows import backbone
from promview.models.cards.model_file import Weights
from promview.models.counters import network
from promview.models.counters.votes import Pooled

ARCHITECTURE = f"{network.ARCHITECTURE}-named-1"
SIDE = 6 * TOKEN
_CONTEXT = 1.6  # flowers across a crop
_NARROWEST_CROP = 64  # photo pixels. Round a tiny flower, the plant says more than the blur.
_NEAREST = 3
_MOST_EXAMINED, _CLEAREST = 24, 3  # in a photo; and of each class among those
_FAINT = 0.25  # sureness below which a flower is not worth the backbone's time
_BEST_SHARE = 0.25
_COST_OF_NO_CLEAR = 2.0


@dataclass(frozen=True)
class Rule:
    """Evidence is in the network's log-odds of a known class against the last one."""

    sureness: float  # added for each unit of the log-odds that there is a flower at all
    likeness: float  # added for each deviation of likeness above that class's usual
    least: float  # what a flower needs where its photo shows clear heads of that class
    clear: float  # it needs more, as far as the best heads there fall short of this


@dataclass(frozen=True, eq=False)
class Namer:
    examples: Floats  # [N, WIDTH] known heads, as `looks` gives them
    kinds: Ints  # [N]
    middle: Floats  # [WIDTH] what all flowers share
    usual: Floats  # [known classes, 2] the mean and deviation of a new photo's heads' likeness
    rule: Rule

    @classmethod
    def of(cls, weights: Weights, classes: int) -> "Namer":
        try:
            examples, kinds, middle, usual, rule = (
                weights[network.NAMER + name].astype(np.float32)
                for name in cls.__dataclass_fields__
            )
        except KeyError as error:
            raise ValueError("some of its weights are missing") from error
        fits = examples.shape == (len(kinds), WIDTH) and usual.shape == (classes - 1, 2)
        if not fits or any((kinds == c).sum() < _NEAREST for c in range(classes - 1)):
            raise ValueError("its weights do not fit its card")
        return cls(examples, kinds.astype(int), middle, usual, Rule(*rule.tolist()))

    def weights(self) -> Weights:
        parts = vars(self) | {"rule": list(vars(self.rule).values())}
        return {
            network.NAMER + name: np.asarray(values, np.float16) for name, values in parts.items()
        }

    def named(self, path: Path, pooled: Pooled) -> Pooled:
        """With each flower's parts shared anew between its known classes and the last."""
        if not len(pooled.size):
            return pooled
        leaders, flower = np.unique(pooled.leaders(), return_inverse=True)
        parts = np.zeros((len(leaders), pooled.parts.shape[1]))
        np.add.at(parts, flower, pooled.parts)
        flowers = Pooled(pooled.xy[leaders], pooled.size[leaders], pooled.sureness[leaders], parts)
        known = expit(self._evidence(path, flowers))[flower, None]
        among = parts[flower, :-1] + 1e-9
        shares = np.hstack([known * among / among.sum(axis=1, keepdims=True), 1 - known])
        return replace(pooled, parts=shares * pooled.parts.sum(axis=1, keepdims=True))

    def _evidence(self, path: Path, flowers: Pooled) -> Floats:
        """[N] the log-odds that each is of a known class."""
        rule, whole = self.rule, flowers.parts.sum(axis=1)
        shares = flowers.parts / whole[:, None] + 0.005
        kind, odds = shares[:, :-1].argmax(axis=1), np.log(shares[:, :-1].sum(1) / shares[:, -1])
        evidence = odds + rule.sureness * logit(flowers.sureness.clip(0.05, 0.95))
        likely = np.flatnonzero((odds > -1) & (flowers.sureness > _FAINT) & (whole > 0.5))
        likely = likely[np.argsort(-evidence[likely], kind="stable")]
        by_class = [own for c in range(len(self.usual)) if len(own := likely[kind[likely] == c])]

        # Each class's clearest, then the others from the least clear up.
        order = [*(own[:_CLEAREST] for own in by_class), likely[::-1]]
        examined = np.array(list(dict.fromkeys(np.concatenate(order)))[:_MOST_EXAMINED], int)
        likeness = np.full(len(kind), np.nan)
        if len(examined):
            seen = looks(path, flowers.xy[examined], flowers.size[examined])
            mean, deviation = self.usual[kind[examined]].T
            likeness[examined] = (self.likeness(seen, kind[examined]) - mean) / deviation
        best = np.full(len(kind), -np.inf)
        for own in by_class:
            usual = np.nanmean(likeness[own])
            evidence[own] += rule.likeness * np.nan_to_num(likeness[own], nan=usual)
            top = np.sort(evidence[own])[-int(np.ceil(len(own) * _BEST_SHARE)) :]
            best[kind == kind[own[0]]] = top.mean()
        short = (rule.clear - np.maximum(evidence, best)).clip(0)
        return np.asarray(evidence - rule.least - _COST_OF_NO_CLEAR * short)

    def likeness(self, seen: Floats, kinds: Ints) -> Floats:
        """[N] the mean cosine between each of `seen` and the nearest examples of its kind."""
        ours, theirs = (_unit(rows - self.middle) for rows in (self.examples, seen))
        cosines = np.where(kinds[:, None] == self.kinds, theirs @ ours.T, -1)
        return np.asarray(np.partition(cosines, -_NEAREST)[:, -_NEAREST:].mean(axis=1))


def looks(path: Path, xy: Floats, sizes: Floats) -> Floats:
    """[N, WIDTH] what the backbone sees in each flower and round it."""
    down, sides = xy[:, 1].argsort(kind="stable"), np.maximum(sizes * _CONTEXT, _NARROWEST_CROP)
    crops = np.stack(list(crops_of(path, xy[down], sides[down], float(np.median(sides)), SIDE)))
    tokens = backbone().transformer(torch.from_numpy(crops)).float()
    seen = (tokens[:, 2:4, 2:4].mean((1, 2)) + tokens.mean((1, 2))) / 2
    return np.asarray(seen.numpy()[down.argsort()])


def _unit(rows: Floats) -> Floats:
    return np.asarray(rows / np.linalg.norm(rows, axis=1, keepdims=True))
