"""Degrees, clustering, reciprocity and cycle counts, from one pass over the pairs of nodes."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from lockstep_core.arrays import Bools, Floats, Ints
from lockstep_core.jit import count_bits, kernel

Bits = NDArray[np.uint64]


@dataclass(frozen=True)
class Structure:
    """Each measure is as networkx defines it for a directed graph; a ratio of nothing to nothing is 0."""

    out_degree: Ints
    in_degree: Ints
    mutual_degree: Ints
    """Neighbours that are linked both ways."""
    node_clustering: Floats
    """Fagiolo's: (W + Wᵀ)³ᵢᵢ / 2[k(k − 1) − 2k↔], with k the total degree and k↔ the mutual one."""
    links: int
    cycles: dict[int, int]
    """The number of simple cycles of length 2, 3 and 4."""

    @property
    def net_degree(self) -> Ints:
        return self.out_degree - self.in_degree

    @property
    def node_reciprocity(self) -> Floats:
        """The share of a node's links, in and out, that are returned."""
        share: Floats = 2 * self.mutual_degree / np.maximum(self.out_degree + self.in_degree, 1)
        return share

    @property
    def density(self) -> float:
        """Links as a share of the N(N − 1) ordered pairs."""
        size = len(self.out_degree)
        return self.links / max(size * (size - 1), 1)

    @property
    def clustering(self) -> float:
        return float(self.node_clustering.sum()) / len(self.node_clustering)

    @property
    def reciprocity(self) -> float:
        """The share of links that are returned."""
        return 2 * self.cycles[2] / max(self.links, 1)


def structure_of(links: Bools) -> Structure:
    """
    >>> structure_of(np.array([[0, 1, 0], [1, 0, 1], [1, 0, 0]], bool)).cycles
    {2: 1, 3: 1, 4: 0}
    """
    degrees, clustering, (count, two, three, four) = _census(np.ascontiguousarray(links, np.bool_))
    return Structure(degrees[0], degrees[1], degrees[2], clustering, count, {2: two, 3: three, 4: four})


@kernel
def _pack(links: Bools) -> tuple[Bits, Bits]:
    """Each node's targets and its sources as bits, `[word][node]`."""
    size = len(links)
    targets = np.zeros(((size + 63) // 64, size), np.uint64)
    sources = np.zeros(((size + 63) // 64, size), np.uint64)
    for i in range(size):
        row, word, bit = links[i], sources[i // 64], np.uint64(i % 64)
        for j in range(size):
            word[j] |= np.uint64(row[j]) << bit
        for w in range(len(targets)):
            part, bits = row[64 * w : 64 * w + 64], np.uint64(0)
            for j in range(len(part)):
                bits |= np.uint64(part[j]) << np.uint64(j)
            targets[w, i] = bits
    return targets, sources


@kernel
def _census(links: Bools) -> tuple[Ints, Floats, tuple[int, int, int, int]]:
    """With W²ᵢⱼ the bits common to i's targets and j's sources, the cost does not grow with the links.

    tr(Wⁿ)/n counts closed walks, which are cycles for n = 2 and 3. A 4-cycle is two 2-step walks, there and
    back between opposite corners, by different middles: (tr W⁴ − 2 Σᵢ (W²)ᵢᵢ² + tr W²) / 4.
    """
    size = len(links)
    targets, sources = _pack(links)
    degrees = np.zeros((3, size), np.int64)
    clustering = np.zeros(size)
    # For node i and each other: walks there, walks back, and neighbours shared by two links out or two links in.
    there, back, shared = np.empty(size, np.int64), np.empty(size, np.int64), np.empty(size, np.int64)
    count = closed_2 = closed_3 = closed_4 = 0
    for i in range(size):
        for j in range(size):
            there[j] = back[j] = shared[j] = 0
        for w in range(len(targets)):
            outs, ins = targets[w], sources[w]
            out_i, in_i = outs[i], ins[i]
            degrees[0, i] += count_bits(out_i)
            degrees[1, i] += count_bits(in_i)
            for j in range(size):
                there[j] += count_bits(out_i & ins[j])
                back[j] += count_bits(in_i & outs[j])
                shared[j] += count_bits(out_i & outs[j]) + count_bits(in_i & ins[j])
        triangles, word, bit = 0, targets[i // 64], np.uint64(i % 64)
        row = links[i]
        for j in range(size):
            out, into = np.int64(row[j]), np.int64((word[j] >> bit) & np.uint64(1))
            triangles += (out + into) * (there[j] + back[j] + shared[j])
            closed_3 += out * back[j]
            closed_4 += there[j] * back[j]
        mutual, degree = there[i], degrees[0, i] + degrees[1, i]
        degrees[2, i] = mutual
        count += degrees[0, i]
        closed_2 += mutual
        closed_4 -= 2 * mutual * mutual
        if triangles:
            clustering[i] = triangles / (2 * (degree * (degree - 1) - 2 * mutual))
    return degrees, clustering, (count, closed_2 // 2, closed_3 // 3, (closed_4 + closed_2) // 4)
