"""Counts of short directed cycles."""

import numpy as np

from lockstep_core.arrays import Bools


def count_cycles(links: Bools) -> dict[int, int]:
    """The number of simple cycles of length 2, 3 and 4.

    tr(Wⁿ)/n counts closed walks, which are cycles for n = 2 and 3. For n = 4 the walks that pass a node twice
    come off: (tr W⁴ − 2 Σᵢ (W²)ᵢᵢ² + tr W²) / 4.
    """
    # Counts of two-step walks are at most 2,000, which single precision holds exactly.
    steps = links.astype(np.float32)
    two_steps = (steps @ steps).astype(np.int64)
    returns = two_steps.diagonal()
    closed_3 = two_steps[links.T].sum()
    closed_4 = np.einsum("ij,ji->", two_steps, two_steps)
    return {
        2: int(returns.sum()) // 2,
        3: int(closed_3) // 3,
        4: int(closed_4 - 2 * returns @ returns + returns.sum()) // 4,
    }
