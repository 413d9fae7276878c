"""Whether links follow size: do large assets lead, and do they lead their like?"""

from typing import NamedTuple

import numpy as np
from scipy.special import stdtr

from lockstep_core.arrays import Bools, Floats, Ints
from lockstep_core.jit import kernel


class RankCorrelation(NamedTuple):
    value: float
    p_value: float


class SizeOrder(NamedTuple):
    """Over the links whose two sizes are known; NaN where those say nothing."""

    assortativity: float
    """Spearman's correlation of the source's size and the target's."""
    downstream: float
    """The share that point to a smaller asset; one between equals counts half."""


def spearman(one: Floats | Ints, other: Floats | Ints) -> RankCorrelation | None:
    """Over the cells known in both, with a two-sided p-value. None for under three, or if one side is constant."""
    known = ~np.isnan(one + other)
    a, b = _centred_ranks(one[known]), _centred_ranks(other[known])
    if len(a) < 3 or not (scale := float(a @ a) * float(b @ b)):
        return None
    value, freedom = min(max(float(a @ b) / scale**0.5, -1.0), 1.0), len(a) - 2
    t = abs(value) * (freedom / (1 - value**2)) ** 0.5 if abs(value) < 1 else np.inf
    return RankCorrelation(value, float(2 * stdtr(freedom, -t)))


def size_order(links: Bools, sizes: Floats) -> SizeOrder:
    sources, targets, levels = _sized_links(links, sizes)
    return SizeOrder(*_along_links(sources, targets, levels))


def shuffled_size_orders(links: Bools, sizes: Floats, count: int, random: np.random.Generator) -> Floats:
    """`size_order` in `count` rows, with the known sizes dealt out at random.

    Links that share an asset are not independent, so the textbook p-values for these two are too small.
    """
    sources, targets, levels = _sized_links(links, sizes)
    return np.array([_along_links(sources, targets, random.permutation(levels)) for _ in range(count)])


def _centred_ranks(values: Floats | Ints) -> Ints:
    """Mid-ranks, doubled and centred."""
    ordered = np.sort(values)
    return ordered.searchsorted(values, "left") + ordered.searchsorted(values, "right") - len(values)


def _sized_links(links: Bools, sizes: Floats) -> tuple[Ints, Ints, Ints]:
    """The links among the assets of known size, and those assets' places by size, which equals share."""
    known = np.flatnonzero(~np.isnan(sizes))
    sources, targets = np.divmod(np.flatnonzero(links[known][:, known]), len(known))
    return sources, targets, np.sort(sizes[known]).searchsorted(sizes[known])


@kernel
def _along_links(sources: Ints, targets: Ints, levels: Ints) -> tuple[float, float]:
    count = len(sources)
    # First how many links start, and end, at each level; then that level's doubled and centred mid-rank.
    ranks = np.zeros((2, len(levels)))
    downstream = 0
    for link in range(count):
        source, target = levels[sources[link]], levels[targets[link]]
        ranks[0, source] += 1
        ranks[1, target] += 1
        downstream += int(source > target) + int(source >= target)
    scale = 1.0
    for end in range(2):
        below = squares = 0.0
        for level in range(len(levels)):
            tied = ranks[end, level]
            ranks[end, level] = 2 * below + tied - count
            squares += tied * ranks[end, level] ** 2
            below += tied
        scale *= squares
    product = 0.0
    for link in range(count):
        product += ranks[0, levels[sources[link]]] * ranks[1, levels[targets[link]]]
    return product / np.sqrt(scale), downstream / (2.0 * count)
