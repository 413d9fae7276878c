"""Lockstep's mathematics: sliding-window engines over rows of log returns, with NaN for unknown."""

from lockstep_core.causal.network import CausalNetwork
from lockstep_core.correlation.engine import Correlation
from lockstep_core.correlation.reliability import tree_reliability
from lockstep_core.correlation.tree import spanning_tree
from lockstep_core.coupling.engine import Coupling
from lockstep_core.coupling.forecast import CorrelationForecaster
from lockstep_core.engine import Engine, NotEnoughData
from lockstep_core.nonlinear.causality import granger_gmc, kernel_direction
from lockstep_core.nonlinear.forecast import VolatilityForecaster
from lockstep_core.nonlinear.gmc import generalized_correlation, generalized_correlation_matrix
from lockstep_core.nonlinear.gmdh import fit_gmdh

__all__ = [
    "CausalNetwork",
    "Correlation",
    "CorrelationForecaster",
    "Coupling",
    "Engine",
    "NotEnoughData",
    "VolatilityForecaster",
    "fit_gmdh",
    "generalized_correlation",
    "generalized_correlation_matrix",
    "granger_gmc",
    "kernel_direction",
    "spanning_tree",
    "tree_reliability",
]
