"""A roster that a hole in most assets' prices does not empty."""

from lockstep.monitor.members import Roster


class RosterWithStandIns:
    """Holes unfit an asset for a month. If they leave under half of the seats filled, those that trade again stand in,
    as the signals can pass over unknown returns and must not be blind for so long.
    """

    def __init__(self, fit: Roster) -> None:
        self._fit, self._lenient = fit, Roster(fit.fitness, fit.most)
        self._made: tuple[tuple[int, tuple[str, ...]], Roster] | None = None

    def now(self) -> Roster:
        moment = self._fit.fitness.market.count, self._fit.assets
        if self._made is None or self._made[0] != moment:
            self._made = moment, self._choose()
        return self._made[1]

    def _choose(self) -> Roster:
        fit, fitness = self._fit.columns.tolist(), self._fit.fitness
        seats = self._fit.most or len(fitness.market.assets)
        if len(fit) >= max(seats / 2, 2) or len(fit) >= max(len(holed := fitness.holed()), 2) or not holed:
            return self._fit
        others = [column for column in fitness.market.largest_first() if column in holed]
        self._lenient.seat([*fit, *others][:seats])
        return self._lenient
