"""Detectors: measures that raise alerts."""

from lockstep.monitor.measure import Measure
from lockstep.monitor.members import Members
from lockstep.monitor.signals.coupling import CouplingDetector
from lockstep.monitor.signals.cycles import CyclesDetector
from lockstep.monitor.signals.detector import Detector
from lockstep.monitor.signals.ica import IcaDetector
from lockstep.monitor.signals.stress import StressDetector

_DETECTORS = (StressDetector, CouplingDetector, CyclesDetector, IcaDetector)


def detectors(members: Members) -> list[Measure]:
    settings = members.market.settings
    built: dict[str, Detector] = {
        kind.signal: kind(members)
        for kind in _DETECTORS
        if kind.engine in settings.engines and getattr(settings.signals, kind.signal).enabled
    }
    if "coupling" in built and "stress" in built:
        built["coupling"].partner, built["stress"].partner = built["stress"], built["coupling"]
    return list(built.values())
