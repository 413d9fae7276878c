"""Lockstep's mathematics: sliding-window engines over rows of log returns, with NaN for unknown."""

from lockstep_core.causal.network import CausalNetwork
from lockstep_core.coupling.engine import Coupling
from lockstep_core.engine import Engine, NotEnoughData

__all__ = ["CausalNetwork", "Coupling", "Engine", "NotEnoughData"]
