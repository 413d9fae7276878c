"""Nonlinear dependence between two series, and the pairs of columns that the user asks it for."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

from lockstep.monitor.measure import Measure
from lockstep.monitor.measures.checkpoints import is_checkpoint
from lockstep.monitor.measures.periods import horizon_of
from lockstep.monitor.measures.targets import column_of
from lockstep.monitor.members import Members
from lockstep.monitor.slow import SlowTask
from lockstep.snapshot.nonlinear import Dependence, Influence
from lockstep.snapshot.step import Readings
from lockstep.times import to_datetime
from lockstep_core import NotEnoughData, granger_gmc, kernel_direction
from lockstep_core.arrays import Floats
from lockstep_core.nonlinear.causality import MIN_POINTS
from lockstep_core.nonlinear.series import complete, lagged


def dependence(
    source: tuple[str, Floats], target: tuple[str, Floats], time: int, alpha: float, lag_source: bool = False
) -> Dependence:
    """Between two named series. With `lag_source`, the direction sets the target against the source's last value."""
    (x_name, x), (y_name, y) = source, target
    direction = kernel_direction(y, lagged(x) if lag_source else x, abs(time))

    def influence(one: tuple[str, Floats], other: tuple[str, Floats], gmc: float, held_out: float) -> Influence:
        # A series' past adds nothing to itself.
        if x is not y:
            with suppress(NotEnoughData):
                granger = granger_gmc(other[1], one[1], abs(time))
                link = granger.value > 0 and granger.p_value <= alpha
                return Influence(one[0], other[0], gmc, held_out, granger.value, granger.p_value, link)
        return Influence(one[0], other[0], gmc, held_out, None, None, False)

    return Dependence(
        time=to_datetime(time),
        points=direction.points,
        forward=influence(source, target, direction.y_given_x, direction.held_out_y_given_x),
        backward=influence(target, source, direction.x_given_y, direction.held_out_x_given_y),
        cause={"x": x_name, "y": y_name, None: None}[direction.cause(alpha)],
        p_value=direction.p_value,
        paper_cause=x_name if direction.paper_t > 0 else y_name,
        paper_t=direction.paper_t,
        paper_p_value=direction.paper_p_value,
    )


class PairMeasure(Measure):
    def __init__(self, members: Members, pair: tuple[str, str]) -> None:
        self.name = f"pairs.{pair[0]}/{pair[1]}"
        self._pair = pair
        self._market = market = members.market
        market.remember(market.settings.nonlinear.window)
        self._task = SlowTask(self.name, horizon_of(market.settings), self._prepare)
        self.slow_tasks = (self._task,)
        ways = (pair, pair[::-1])
        self.checkpoint_columns = [f"{kind}_{a}_given_{b}" for kind in ("gmc", "granger_gmc") for a, b in ways]

    def _series(self, name: str) -> Floats:
        market = self._market
        ring = market.closes if name in market.settings.members.levels else market.returns
        return ring.last(market.settings.nonlinear.window)[:, column_of(market, name)].copy()

    def _prepare(self, time: int) -> Callable[[], Dependence]:
        series = {name: self._series(name) for name in self._pair}
        complete(MIN_POINTS, series)
        source, target = series.items()
        return partial(dependence, source, target, time, self._market.settings.nonlinear.alpha)

    def readings(self) -> Readings:
        if not is_checkpoint(self._market):
            return {}
        found, readings = self._prepare(self._market.time)(), {}
        for each in (found.forward, found.backward):
            readings[f"gmc_{each.target}_given_{each.source}"] = each.gmc
            if each.granger_gmc is not None:
                readings[f"granger_gmc_{each.target}_given_{each.source}"] = each.granger_gmc
        return readings

    def report(self) -> Dependence:
        if self._task.latest is None:
            # Raises the cause, if there is one.
            self._prepare(self._market.time)
            raise NotEnoughData("its first measurement is under way")
        return self._task.latest


def pair_measures(members: Members) -> list[Measure]:
    return [PairMeasure(members, pair) for pair in dict.fromkeys(members.market.settings.nonlinear.pairs)]
