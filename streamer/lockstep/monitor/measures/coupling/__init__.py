"""The coupling indices of a monitor and its groups, and what is expected of them."""

from lockstep.monitor.basket import Basket
from lockstep.monitor.measure import Measure
from lockstep.monitor.measures.coupling.day import DayMeasure
from lockstep.monitor.measures.coupling.forecast import ForecastMeasure
from lockstep.monitor.measures.coupling.section import CouplingMeasure
from lockstep.monitor.members import Members


def coupling_measures(members: Members) -> list[Measure]:
    basket = Basket(members)
    return [CouplingMeasure(members), ForecastMeasure(basket), DayMeasure(basket)]
