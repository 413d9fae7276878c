"""The correlation matrices and spanning trees of a monitor."""

from collections.abc import Callable

import numpy as np

from lockstep.monitor.measure import Measure, RosterEngine, require_bars
from lockstep.monitor.measures.checkpoints import is_checkpoint
from lockstep.monitor.members import Members
from lockstep.monitor.slow import SlowTask
from lockstep.snapshot.step import Readings
from lockstep.snapshot.trees import TreeEdge, TreeNoise, TreeSection
from lockstep.times import to_datetime
from lockstep_core import Correlation, NotEnoughData, tree_reliability
from lockstep_core.correlation.engine import Correlations, Method
from lockstep_core.correlation.reliability import MIN_BARS

_HUBS = 10

# On fewer bars nearly every edge is chance, so a longer window starts to report here.
_FIRST_REPORT = 100
_NOISE_COLUMNS = ("false_discovery_rate", "turnover", "turnover_by_chance")


class TreeMeasure(Measure):
    def __init__(self, members: Members, method: Method) -> None:
        self.name = f"trees.{method}"
        self._method = method
        self._market = members.market
        self._settings = settings = members.market.settings.trees
        self._roster = members.roster(settings.window)
        self._sliding = RosterEngine(self._roster, lambda size: Correlation(size, settings.window, method))
        every = settings.resample_every * self._market.settings.bar
        self._noise = SlowTask(f"{self.name}.reliability", every, self._prepare_noise)
        self.slow_tasks = (self._noise,)
        self.columns = [f"{method}_{column}" for column in ("mean_correlation", "tree_length", "hub_degree")]
        self.checkpoint_columns = [f"{method}_{column}" for column in _NOISE_COLUMNS if method == settings.methods[0]]

    def _correlations(self) -> Correlations:
        require_bars(self._roster, max(MIN_BARS, min(_FIRST_REPORT, self._roster.window)))
        correlations = self._sliding.engine().result()
        if not len(correlations.tree.edges):
            raise NotEnoughData("needs two assets whose prices move")
        return correlations

    def _prepare_noise(self, time: int) -> Callable[[], TreeNoise]:
        matrix, returns, assets = self._correlations().matrix, self._roster.returns(), self._roster.assets

        def run() -> TreeNoise:
            found = tree_reliability(returns, self._method, self._settings.resamples, abs(time), matrix=matrix)
            return TreeNoise(time=to_datetime(time), assets=assets, **vars(found))

        return run

    def readings(self) -> Readings:
        correlations = self._correlations()
        readings = {
            "mean_correlation": correlations.mean,
            "tree_length": correlations.tree.length,
            "hub_degree": int(correlations.tree.degrees.max()),
        }
        if self.checkpoint_columns and is_checkpoint(self._market):
            noise = self._prepare_noise(self._market.time)()
            readings |= {column: getattr(noise, column) for column in _NOISE_COLUMNS}
        return {f"{self._method}_{column}": value for column, value in readings.items()}

    def report(self) -> TreeSection:
        correlations, assets, noise = self._correlations(), self._roster.assets, self._noise.latest
        tree, place = correlations.tree, {asset: place for place, asset in enumerate(noise.assets if noise else ())}

        def edge(source: str, target: str, weight: float) -> TreeEdge:
            if noise and source in place and target in place:
                return TreeEdge(source, target, weight, float(noise.probabilities[place[source], place[target]]))
            return TreeEdge(source, target, weight, None)

        degrees = tree.degrees
        hubs = np.argsort(-degrees, kind="stable")[:_HUBS]
        return TreeSection(
            assets=assets,
            bars=correlations.bars,
            matrix=correlations.matrix,
            mean_correlation=correlations.mean,
            edges=tuple(
                edge(assets[one], assets[other], weight)
                for (one, other), weight in zip(tree.edges.tolist(), tree.weights.tolist(), strict=True)
            ),
            length=tree.length,
            hubs={assets[hub]: int(degrees[hub]) for hub in hubs if degrees[hub] > 1},
            noise=noise,
        )


def tree_measures(members: Members) -> list[Measure]:
    return [TreeMeasure(members, method) for method in dict.fromkeys(members.market.settings.trees.methods)]
