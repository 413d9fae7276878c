"""Resampling a series in blocks of consecutive bars, which keeps its short memory."""

import numpy as np

from lockstep_core.arrays import Floats, Ints


def block_cuts(length: int, most: int = 64) -> Ints:
    """The bounds of an even number of blocks of nearly equal length: about √length of them, or `most`."""
    blocks = 2 * max(min(round(length**0.5 / 2), most // 2), 1)
    return np.arange(blocks + 1) * length // blocks


def bootstrap_weights(blocks: int, resamples: int, random: np.random.Generator) -> Floats:
    """How often each resample draws each block, as `[resample][block]`."""
    return random.multinomial(blocks, np.full(blocks, 1 / blocks), resamples).astype(np.float64)
