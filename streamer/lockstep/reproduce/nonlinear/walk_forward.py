"""Beyond the paper: the monitor's own forecast, each from earlier periods only, against its rivals."""

import numpy as np

from lockstep.monitor.market import Market
from lockstep.monitor.measures.periods import PeriodMaker
from lockstep.monitor.measures.targets import choose_targets
from lockstep.monitor.measures.volatility import forecaster_of
from lockstep.reproduce.study import Study
from lockstep_core import VolatilityForecaster
from lockstep_core.nonlinear.forecast import MODELS


def forecasters(market: Market) -> dict[str, VolatilityForecaster]:
    maker, settings = PeriodMaker(market), market.settings.nonlinear
    return {target.name: forecaster_of(maker.periods(target), settings) for target in choose_targets(market)}


def run(study: Study, targets: dict[str, VolatilityForecaster]) -> None:
    walks = {name: forecaster.walk_forward(365 if study.quick else None) for name, forecaster in targets.items()}
    rows = []
    for name, walk in walks.items():
        scores = targets[name].score(walk)
        ratios = (f"{scores.qlike['gmdh'] / scores.qlike[rival]:.3f}" for rival in MODELS[1:])
        rows.append((name, f"{scores.periods:,}", f"{scores.qlike['gmdh']:.4f}", *ratios, f"{scores.coverage:.1%}"))
    header = ("target", "periods", "QLIKE", "× HAR's", "× EWMA's", "× last value's", "inside the interval")
    study.table("Walk-forward, refitted every 7 periods", header, rows)
    with study.figure("walk_forward", (10, 3.2 * len(walks))) as figure:
        for axes, (name, walk) in zip(figure.subplots(len(walks), squeeze=False)[:, 0], walks.items(), strict=True):
            periods = walk.origins + 1
            axes.fill_between(periods, np.sqrt(walk.low), np.sqrt(walk.high), alpha=0.25, label="interval")
            axes.plot(periods, np.sqrt(walk.by_model["gmdh"]), linewidth=1, label="GMDH")
            axes.plot(periods, np.sqrt(targets[name].target[periods]), "k.", markersize=2, label="actual")
            axes.set_title(name, parse_math=False)
            axes.set(xlabel="period", ylabel="volatility", yscale="log")
            axes.legend(ncols=3)
