"""Lockstep's mathematics: sliding-window engines over rows of log returns, with NaN for unknown."""

from lockstep_core.causal.network import CausalNetwork
from lockstep_core.correlation.engine import Correlation
from lockstep_core.correlation.reliability import tree_reliability
from lockstep_core.correlation.tree import spanning_tree
from lockstep_core.coupling.engine import Coupling
from lockstep_core.engine import Engine, NotEnoughData

__all__ = ["CausalNetwork", "Correlation", "Coupling", "Engine", "NotEnoughData", "spanning_tree", "tree_reliability"]
