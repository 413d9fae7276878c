"""A scorecard: its assets, and its trials."""

from collections.abc import Sequence
from difflib import get_close_matches

from lockstep.assets.holdings import Holdings
from lockstep.assets.lookup import Lookup
from lockstep.bars.panel import Panel
from lockstep.errors import UserError
from lockstep.monitor.fitness import Fitness
from lockstep.monitor.market import Market
from lockstep.monitor.stocks import Stocks
from lockstep.scorecard.card import Card, Line
from lockstep.scorecard.planted import PlantedTrials
from lockstep.scorecard.prices import ScoredPrices
from lockstep.scorecard.real import follow_loops, judge
from lockstep.settings.monitor import MonitorSettings
from lockstep.settings.section import MAX_WINDOW
from lockstep.terminal import progress
from lockstep.times import SECOND, to_datetime
from lockstep_core.coupling.forecast import HORIZON
from lockstep_core.shifts.hindsight import WARM_UP

SIGNALS = ("crash", "coupling", "stress", "cycles")

_MOST_OFFSETS = 100
_LOOP_ASSETS = 50
_LEAST_BARS = WARM_UP + 2 * HORIZON


def check_options(signals: Sequence[str], offsets: int) -> None:
    if not signals or not set(signals) <= set(SIGNALS):
        raise UserError(f"--signals is {','.join(signals)!r}. Choose from {', '.join(SIGNALS)}.")
    if not 0 <= offsets <= _MOST_OFFSETS:
        raise UserError(f"--offsets is {offsets}. Give a number from 0 to {_MOST_OFFSETS}.")


def score(panel: Panel, settings: MonitorSettings, assets: Sequence[str], signals: Sequence[str], offsets: int) -> Card:
    """`assets` are taken as largest first; without them, the largest that are fit over the whole file are."""
    if len(panel) > MAX_WINDOW:
        raise UserError(f"There are {len(panel):,} bars, and the limit is {MAX_WINDOW:,}. Use --from and --to.")
    # It is the market's signals that are judged.
    settings = settings.model_copy(update={"holdings": Holdings()})
    _require_bars(len(panel))
    chosen = _choose(panel, settings, assets)
    largest, wide = (
        ScoredPrices(panel.select(chosen[:most]), settings) for most in (settings.signals.assets, _LOOP_ASSETS)
    )
    _require_bars(min(len(largest), len(wide)))
    with progress("scoring", 1 + len(set(signals) - {"crash"}) * offsets) as advance:
        loops = wide.alarms("cycles") if "cycles" in signals else None
        real = judge(largest, signals, None if loops is None else follow_loops(wide, loops))
        advance(1)
        trials, lines = PlantedTrials(largest, offsets, advance), list[Line]()
        if trials.possible:
            lines += trials.coupling() if "coupling" in signals else []
            lines += trials.stress() if "stress" in signals else []
            lines += [] if loops is None else trials.cycles(wide, loops)
    return Card(
        start=to_datetime(panel.times[0]),
        end=to_datetime(panel.ends[-1]),
        bar_seconds=settings.bar / SECOND,
        warm_up=trials.warm_up,
        assets=largest.panel.assets,
        loop_assets=wide.panel.assets,
        real=real,
        lines=tuple(lines),
        false_coupling=trials.false_coupling,
    )


def _require_bars(bars: int) -> None:
    if bars < _LEAST_BARS:
        raise UserError(f"A scorecard needs {_LEAST_BARS:,} bars, and there are {bars:,}. Give a longer period.")


def _choose(panel: Panel, settings: MonitorSettings, named: Sequence[str]) -> list[str]:
    lookup = Lookup(panel.assets, settings.home)
    named = [lookup.nearest(name) or name for name in named]
    for asset in named:
        if asset not in panel.assets:
            hint = "".join(f" Did you mean {close!r}?" for close in get_close_matches(asset, panel.assets, n=1))
            raise UserError(f"The prices have no asset {asset!r}.{hint}")
    chosen = list(dict.fromkeys(named))
    if not chosen:
        market = Market("scorecard", settings, panel.assets)
        fitness = Fitness(market, len(panel))
        market.load(panel)
        fitness.recount()
        fitness.review(order := market.largest_first(), Stocks(market).left_out({}))
        chosen = [panel.assets[column] for column in order if column not in fitness.reasons]
    if len(chosen) < 2:
        raise UserError("A scorecard needs 2 or more assets with prices throughout. Narrow it with --from and --to.")
    return chosen
