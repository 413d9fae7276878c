"""The coupling indices of a monitor, its groups and its book."""

from lockstep.monitor.measure import Measure
from lockstep.monitor.measures.coupling.section import CouplingMeasure
from lockstep.monitor.members import Members


def coupling_measures(members: Members) -> list[Measure]:
    return [CouplingMeasure(members)]
