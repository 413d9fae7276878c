"""The book's worth and risk. It is measured whenever there are holdings, whatever the engines."""

from lockstep.monitor.basket import Basket
from lockstep.monitor.measure import Measure
from lockstep.monitor.measures.book.section import BookMeasure
from lockstep.monitor.members import Members


def book_measures(members: Members) -> list[Measure]:
    return [BookMeasure(Basket(members), ledger)] if (ledger := members.market.ledger) else []
