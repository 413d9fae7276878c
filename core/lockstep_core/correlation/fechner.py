"""Fechner's sign correlation of a sliding window.

Every slide moves the means, and with them the signs, so these are packed afresh for each result.
"""

from collections.abc import Iterator

import numpy as np

from lockstep_core.arrays import Floats, Ints
from lockstep_core.correlation import signs
from lockstep_core.correlation.pearson import block_products, centred
from lockstep_core.correlation.slots import Slots


class Fechner:
    order = 1

    def __init__(self, n_assets: int, window: int) -> None:
        self._slots = Slots(n_assets, window)
        self._bits = signs.blank_bits(n_assets, signs.words_for(window))

    def extend(self, rows: Floats) -> None:
        self._slots.write(rows)

    def matrix(self) -> Floats:
        slots = self._slots
        n_assets = len(slots.table)
        scores, signed = signs.blank_counts(n_assets), signs.blank_counts(n_assets)
        signs.pack_about_means(slots.table, slots.words, self._bits)
        signs.add_products(self._bits, slots.words, 1, scores)
        nonzero, once = scores.diagonal().copy(), np.ones(n_assets, np.int64)
        signs.add_nonzero_beside(self._bits, slots.words, nonzero, slots.unknown, once, signed)
        return signs.normalised(scores, signed, n_assets)

    @staticmethod
    def block_products(rows: Floats, cuts: Ints) -> Iterator[Floats]:
        return block_products(np.sign(centred(rows)), cuts)
