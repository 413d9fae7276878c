"""The causal networks of a monitor."""

from lockstep.monitor.measures.networks.measure import NetworkMeasure, network_measures

__all__ = ["NetworkMeasure", "network_measures"]
