"""The strongest short cycles of a weighted directed graph."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lockstep_core.arrays import Bools, Floats, Ints
from lockstep_core.jit import kernel

LENGTHS = (2, 3, 4)


class Cycle(NamedTuple):
    nodes: tuple[int, ...]
    """In the order of the links, from the lowest index; the last leads back to the first."""
    strength: float
    """The weight of its weakest link."""


def strongest_cycles(
    weights: Floats, count: int = 5, floor: float = -np.inf, lengths: Sequence[int] = LENGTHS
) -> list[Cycle]:
    """The `count` simple cycles whose weakest link weighs most, strongest first, among links above `floor`.

    Weights are signed, so pass `abs(weights)` to rank by size alone. The diagonal and NaN are ignored.

    >>> strongest_cycles(np.array([[9.0, 3.0, 0.0], [1.0, 9.0, 4.0], [5.0, 0.0, 9.0]]), floor=0.0)
    [Cycle(nodes=(0, 1, 2), strength=3.0), Cycle(nodes=(0, 1), strength=1.0)]
    """
    if not set(lengths) <= set(LENGTHS):
        raise ValueError(f"lengths are {tuple(lengths)}; each must be 2, 3 or 4")
    size, flat = len(weights), weights.ravel()
    usable = weights > floor
    np.fill_diagonal(usable, False)
    cells = np.flatnonzero(usable)
    values = flat[cells]
    wanted = np.array([length in lengths for length in range(5)])
    found = np.full((count, 4), -1)
    # Cycles abound once there are a few links per node, so the rest seldom need sorting.
    tried = 4 * size + count
    while True:
        top = cells if tried >= len(cells) else cells[values >= np.partition(values, -tried)[-tried]]
        closed = _close_cycles(top[np.argsort(-flat[top], kind="stable")], size, wanted, found)
        if closed == count or len(top) == len(cells):
            break
        tried *= 4
    cycles = []
    for row in found[:closed].tolist():
        nodes = [node for node in row if node >= 0]
        first = nodes.index(min(nodes))
        cycles.append(Cycle((*nodes[first:], *nodes[:first]), float(weights[nodes[0], nodes[1]])))
    return cycles


@kernel
def _close_cycles(cells: Ints, size: int, wanted: Bools, found: Ints) -> int:
    """Add links in order. Each is the weakest of the cycles that it closes, and comes first in their rows."""
    linked = np.zeros((size, size), np.bool_)
    # Each node's links so far, as a chain through `cells`.
    newest = np.full(size, -1)
    earlier = np.empty(len(cells), np.int64)
    # Typed as plain integers, or numba compiles `_record` once for each literal.
    closed, none = size * 0, size * 0 - 1
    for link in range(len(cells)):
        a, b = cells[link] // size, cells[link] % size
        if wanted[2] and linked[b, a]:
            closed = _record(found, closed, a, b, none, none)
        second = newest[b] if wanted[3] or wanted[4] else -1
        while second >= 0:
            c = cells[second] % size
            if wanted[3] and linked[c, a]:
                closed = _record(found, closed, a, b, c, none)
            third = newest[c] if wanted[4] and c != a else -1
            while third >= 0:
                d = cells[third] % size
                if d != b and linked[d, a]:
                    closed = _record(found, closed, a, b, c, d)
                third = earlier[third]
            second = earlier[second]
        if closed == len(found):
            break
        linked[a, b] = True
        earlier[link], newest[a] = newest[a], link
    return closed


@kernel
def _record(found: Ints, closed: int, a: int, b: int, c: int, d: int) -> int:
    if closed == len(found):
        return closed
    found[closed, 0], found[closed, 1], found[closed, 2], found[closed, 3] = a, b, c, d
    return closed + 1
