"""The book's section of a snapshot, and its columns of history."""

from contextlib import suppress
from typing import Any

import numpy as np

from lockstep.monitor.basket import Basket
from lockstep.monitor.ledger.ledger import Ledger
from lockstep.monitor.measure import Measure
from lockstep.monitor.measures.book.backtest import Backtest
from lockstep.monitor.measures.book.prices import price_note
from lockstep.monitor.measures.book.risk import RiskModel
from lockstep.monitor.measures.book.scenarios import Scenarios
from lockstep.monitor.measures.book.worth import Worth, bars_in, require_a_book, unpriced, worth_of, worth_readings
from lockstep.settings.section import MIN_WINDOW
from lockstep.snapshot.book import Betas, Book, Position, Risk
from lockstep.snapshot.signals import MARKET
from lockstep.snapshot.step import Readings, Step
from lockstep.times import DAY, to_datetime
from lockstep_core import NotEnoughData
from lockstep_core.arrays import Floats
from lockstep_core.book.value_at_risk import DayRisk
from lockstep_core.coupling.book import Spread, spread_of


class BookMeasure(Measure):
    name = "book"
    columns = tuple(f"book_{name}" for name in (*Worth._fields, *DayRisk._fields, "volatility", "effective_bets"))

    def __init__(self, basket: Basket, ledger: Ledger) -> None:
        self._basket, self._market, self._ledger = basket, basket.market, ledger
        self._window = self._market.settings.coupling.window
        self._model = RiskModel(ledger, self._market.settings.bar)
        self._backtest = Backtest(ledger, self._model)

    def advance(self, step: Step) -> None:
        require_a_book(self._ledger)
        step.readings |= worth_readings(self._ledger, self._window)
        with suppress(NotEnoughData):
            risk = self._model.forecast(self._ledger.exposure)
            step.readings |= {f"book_{name}": loss for name, loss in zip(DayRisk._fields, risk, strict=True)}
        self._backtest.catch_up()

    def readings(self) -> Readings:
        require_a_book(self._ledger)
        if self._ledger.bars < MIN_WINDOW:
            return {}
        spread = self._spread()
        volatility = self._volatility(spread)
        return ({} if volatility is None else {"book_volatility": volatility}) | {
            "book_effective_bets": spread.effective_bets
        }

    def _spread(self) -> Spread:
        returns = self._ledger.returns.last(min(self._window, self._ledger.bars))
        return spread_of(self._market.per_bar(returns), self._ledger.exposure)

    def _volatility(self, spread: Spread) -> float | None:
        return self._of_net(spread.volatility * self._market.yearly_factor(self._window))

    def _of_net(self, amount: float | None) -> float | None:
        return amount / self._ledger.value if amount is not None and self._ledger.value > 0 else None

    def report(self) -> Book:
        ledger, worth = self._ledger, worth_of(self._ledger, self._window)
        if not ledger.bars:
            raise NotEnoughData("needs two bars")
        risk, scenarios, withheld, spread = None, None, {}, self._spread()
        try:
            risk = Risk(*self._model.forecast(ledger.exposure), bars=self._model.bars_used)
        except NotEnoughData as shortfall:
            withheld["risk"] = str(shortfall)
        try:
            scenarios = Scenarios(self._basket, ledger)
        except NotEnoughData as shortfall:
            withheld["worst_days"] = str(shortfall)
        betas = [*scenarios.betas("BTC"), *scenarios.betas(MARKET)] if scenarios else []
        in_money = [None if each is None else float(each @ ledger.exposure) for each in betas]
        return Book(
            currency=ledger.currency,
            **worth._asdict(),
            perpetual_profit=ledger.perpetual_profit,
            bars=min(self._window, ledger.bars),
            volatility=self._volatility(spread),
            effective_bets=spread.effective_bets,
            positions=self._positions(spread, risk, betas),
            missing=unpriced(ledger),
            risk=risk,
            backtest=self._backtest.record(),
            worst_days=scenarios.worst_days(risk.var if risk else None) if scenarios else None,
            betas=Betas(*map(self._of_net, in_money)),
            beta_exposures=Betas(*in_money),
            what_if=tuple(map(scenarios.what_if, dict.fromkeys(self._market.settings.book.what_if)))
            if scenarios
            else (),
            past_falls=scenarios.past_falls() if scenarios else (),
            withheld=withheld,
        )

    def _positions(self, spread: Spread, risk: Risk | None, betas: list[Floats | None]) -> tuple[Position, ...]:
        ledger, positions = self._ledger, []
        day = ledger.gains(bars).sum(axis=0) if (bars := bars_in(ledger, DAY)) else None
        window, shares = ledger.gains(self._window).sum(axis=0), self._model.shares() if risk else spread.risk_shares
        for at in sorted(np.flatnonzero(ledger.exposure), key=lambda at: (-shares[at], -ledger.exposure[at])):
            mark, value = ledger.marks[at], float(ledger.exposure[at])
            position = Position(
                asset=ledger.assets[at],
                units=float(ledger.units[at]),
                perpetual=bool(ledger.sources.perpetual[at]),
                price=mark.price,
                price_time=to_datetime(mark.time),
                price_note=price_note(mark, ledger.floating[at]),
                value=value,
                weight=self._of_net(value),
                profit_day=None if day is None else float(day[at]),
                profit_window=float(window[at]),
                risk_share=float(spread.risk_shares[at]),
                var=float(shares[at]) * risk.var if risk else None,
                var_share=float(shares[at]) if risk else None,
                betas=Betas(*(None if each is None else float(each[at]) for each in betas)),
            )
            positions.append(position)
        return tuple(positions)

    def state(self) -> Any:
        return self._backtest.state()

    def restore(self, state: Any) -> None:
        self._backtest.restore(state)
