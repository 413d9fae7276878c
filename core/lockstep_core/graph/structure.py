"""How full a graph is."""

from lockstep_core.arrays import Bools


def density(links: Bools) -> float:
    """Links as a share of the N(N − 1) ordered pairs."""
    return int(links.sum()) / max(len(links) * (len(links) - 1), 1)
