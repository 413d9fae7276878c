"""Detectors: measures that raise alerts."""

from lockstep.monitor.measure import Measure
from lockstep.monitor.members import Members
from lockstep.monitor.signals.coupling import CouplingDetector


def detectors(members: Members) -> list[Measure]:
    return [CouplingDetector(members)] if "coupling" in members.market.settings.engines else []
