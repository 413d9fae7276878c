"""What a graph's measures would be by chance."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lockstep_core.arrays import Bools, Floats, Ints
from lockstep_core.graph.communities import RESOLUTION, best_modularity
from lockstep_core.graph.hierarchy import SizeOrder, shuffled_size_orders, size_order
from lockstep_core.graph.structure import structure_of
from lockstep_core.jit import kernel

GRAPHS = 1_000
MEASURES = ("clustering", "reciprocity", "cycles_3", "cycles_4", "modularity")

# A sweep offers every link one swap and, on average, a second as a partner. The first sample must forget
# the observed graph; after that a sample need only be nearly independent of the last.
_SWEEPS_BEFORE, _SWEEPS_BETWEEN = 20, 2


class Comparison(NamedTuple):
    observed: float
    expected: float
    """The mean over the random graphs."""
    p_value: float
    """The share of graphs, the observed one among them, that lie as far from the mean on either side."""

    @property
    def ratio(self) -> float | None:
        """None where nothing positive is expected."""
        return self.observed / self.expected if self.expected > 0 else None


def against_random_graphs(links: Bools, graphs: int = GRAPHS, resolution: float = RESOLUTION) -> dict[str, Comparison]:
    """Each of `MEASURES` beside Erdős-Rényi graphs of the same size and density.

    Those depend on the counts of nodes and links alone, which seed them, so they are drawn once and kept.
    """
    drawn = _erdos_renyi_measures(len(links), int(links.sum()), _checked(graphs), resolution)
    return _compare(MEASURES, _measures([links], resolution)[0], drawn)


def against_rewirings(
    links: Bools, graphs: int = GRAPHS, resolution: float = RESOLUTION, seed: int = 0
) -> dict[str, Comparison]:
    """Each of `MEASURES` beside graphs in which every node has the same in- and out-degree."""
    drawn = _measures(rewirings(links, _checked(graphs), np.random.default_rng(seed)), resolution)
    return _compare(MEASURES, _measures([links], resolution)[0], drawn)


def against_shuffled_sizes(links: Bools, sizes: Floats, graphs: int = GRAPHS, seed: int = 0) -> dict[str, Comparison]:
    """Assortativity and the downstream share, where known, beside the same graph with its sizes shuffled."""
    drawn = shuffled_size_orders(links, sizes, _checked(graphs), np.random.default_rng(seed))
    return _compare(SizeOrder._fields, np.array(size_order(links, sizes)), drawn)


def erdos_renyi(size: int, density: float, random: np.random.Generator) -> Bools:
    """Each ordered pair of different nodes is linked with probability `density`."""
    cells = np.zeros(size * size, np.bool_)
    cells[random.choice(len(cells), random.binomial(len(cells), density), replace=False, shuffle=False)] = True
    cells[:: size + 1] = False
    return cells.reshape(size, size)


def rewirings(links: Bools, count: int, random: np.random.Generator) -> Iterator[Bools]:
    """Graphs drawn evenly from those with the same degrees and no self-link. Each overwrites the last."""
    graph = np.array(links, np.bool_, order="C")
    sources, targets = np.divmod(np.flatnonzero(graph), len(graph))
    for sample in range(count):
        for _ in range(_SWEEPS_BETWEEN if sample else _SWEEPS_BEFORE):
            _sweep(graph, sources, targets, random.bit_generator.random_raw(len(sources)))
        yield graph


def _checked(graphs: int) -> int:
    if graphs < 1:
        raise ValueError(f"graphs is {graphs}; it must be at least 1")
    return graphs


@lru_cache(maxsize=256)
def _erdos_renyi_measures(size: int, links: int, graphs: int, resolution: float) -> Floats:
    random, density = np.random.default_rng([size, links]), links / max(size * (size - 1), 1)
    return _measures((erdos_renyi(size, density, random) for _ in range(graphs)), resolution)


def _measures(graphs: Iterable[Bools], resolution: float) -> Floats:
    rows = []
    for links in graphs:
        found = structure_of(links)
        modularity = best_modularity(np.ascontiguousarray(links, np.bool_), resolution)
        rows.append((found.clustering, found.reciprocity, found.cycles[3], found.cycles[4], modularity))
    return np.array(rows)


def _compare(names: Iterable[str], observed: Floats, drawn: Floats) -> dict[str, Comparison]:
    comparisons = {}
    for name, value, column in zip(names, observed.tolist(), drawn.T, strict=True):
        known = column[~np.isnan(column)]
        if len(known) and not np.isnan(value):
            pooled = np.append(known, value)
            distance = np.abs(pooled - pooled.mean())
            # Equal values can differ in their last bits, having been summed in another order.
            p_value = np.mean(distance >= distance[-1] - 1e-12)
            comparisons[name] = Comparison(value, float(known.mean()), float(p_value))
    return comparisons


@kernel
def _sweep(graph: Bools, sources: Ints, targets: Ints, noise: NDArray[np.uint64]) -> None:
    """Offer each link a swap of targets with a random other, refused if it makes a self-link or a double link.

    Swaps alone cannot turn a triangle round (Rao, Jana and Bandyopadhyay, 1996), so where the two links are
    sides of a one-way triangle, that is the move.
    """
    count = len(sources)
    for one in range(count):
        other = np.int64((noise[one] >> np.uint64(32)) * np.uint64(count) >> np.uint64(32))
        a, b, c, d = sources[one], targets[one], sources[other], targets[other]
        if b == c:
            if graph[d, a] and not (graph[b, a] or graph[d, b] or graph[a, d]):
                third = np.searchsorted(sources, d)
                while targets[third] != a:
                    third += 1
                graph[a, b] = graph[b, d] = graph[d, a] = False
                graph[a, d] = graph[b, a] = graph[d, b] = True
                targets[one], targets[other], targets[third] = d, a, b
            continue
        # Without a branch, as refusals cannot be predicted.
        swap = (a != d) & ~graph[a, d] & ~graph[c, b]
        new_b, new_d = b + (d - b) * swap, d + (b - d) * swap
        graph[a, b] = graph[c, d] = False
        graph[a, new_b] = graph[c, new_d] = True
        targets[one], targets[other] = new_b, new_d
