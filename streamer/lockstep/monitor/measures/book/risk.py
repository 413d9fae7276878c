"""The ledger's value at risk, on bars of any length."""

from lockstep.monitor.ledger.ledger import Ledger
from lockstep.times import DAY, HOUR
from lockstep_core.arrays import Floats
from lockstep_core.book.value_at_risk import MOST_MOVES, DayRisk, risk_shares, value_at_risk

_FEWEST_STEPS = 96


class RiskModel:
    def __init__(self, ledger: Ledger, bar: int) -> None:
        self._ledger, self._bar = ledger, bar
        self.day = DAY / bar
        """In bars."""

    def step(self, bars: int) -> int:
        """Short bars are taken an hour at a time, as their prices are out of step. Less, if history is short."""
        return max(min(HOUR // self._bar, bars // _FEWEST_STEPS), 1)

    @property
    def bars_used(self) -> int:
        return min(self._ledger.bars, MOST_MOVES * self.step(self._ledger.bars))

    def returns(self) -> Floats:
        return self._ledger.returns.last(self._ledger.bars)

    def forecast(self, exposures: Floats, ago: int = 0) -> DayRisk:
        """From what was known so many bars `ago`."""
        returns = self.returns()[: self._ledger.bars - ago]
        return value_at_risk(returns, exposures, self.day, self.step(len(returns)))

    def shares(self) -> Floats:
        return risk_shares(self.returns(), self._ledger.exposure, self.step(self._ledger.bars))
