"""Prominence ρ and the masses that follow from it, for density [C, rows, columns]."""

from collections.abc import Iterator

import numpy as np

from promview.arrays import Floats

_STRIP_CELLS = 1 << 18


def prominence(values: Floats) -> Floats:
    """[C, rows, columns]: each class's density over the strongest class's; 0 on empty ground."""
    strongest = values.max(axis=0)
    # The paper's ε only guards against 0/0. Any fixed ε eats mass on a fine enough map, so the
    # guard is applied to empty cells alone.
    strongest[strongest == 0] = 1
    rho: Floats = values / strongest
    return rho


def filtered(values: Floats) -> Floats:
    """[C, rows, columns]: density weighted by its prominence."""
    return np.asarray(values * prominence(values))


def rival(values: Floats) -> Floats:
    """[rows, columns]: all density that is not the local winner's. Unlike ρ, it sees ties."""
    # Summing the losers, in place of total minus winner, keeps a faint rival exact.
    winner, losers = values[0], np.zeros_like(values[0])
    for layer in values[1:]:
        losers += np.minimum(winner, layer)
        winner = np.maximum(winner, layer)
    return np.asarray(losers)


def masses(values: Floats, cover: Floats | None = None) -> tuple[Floats, Floats]:
    """Each class's raw and filtered count, with cells weighted by `cover` [rows, columns]."""
    raw, kept = np.zeros(len(values)), np.zeros(len(values))
    for rows in strips(values):
        strip = values[:, rows]
        inside = strip if cover is None else strip * cover[rows]
        raw += inside.sum(axis=(1, 2), dtype=np.float64)
        kept += (inside * prominence(strip)).sum(axis=(1, 2), dtype=np.float64)
    return raw, kept


def strips(values: Floats, multiple: int = 1) -> Iterator[slice]:
    """Runs of rows, each a `multiple` long, that keep scratch arrays small on a huge map."""
    height = max(1, _STRIP_CELLS // (values.shape[2] * multiple)) * multiple
    return (slice(top, top + height) for top in range(0, values.shape[1], height))
