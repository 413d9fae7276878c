"""The paper's Figures 5 to 7: its index on real prices, under a six-month window of daily bars."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from lockstep.bars.panel import Panel
from lockstep.errors import UserError
from lockstep.monitor.market import Market
from lockstep.offline.setup import settings_for
from lockstep.reproduce.study import Study
from lockstep.times import to_datetime
from lockstep.wording import printable
from lockstep_core import NotEnoughData
from lockstep_core.arrays import Floats
from lockstep_core.coupling.bands import hessian_band
from lockstep_core.coupling.fit import BARS_PER_ASSET, fit_ica
from lockstep_core.coupling.indices import market_index, mean_correlation, standardise

_WINDOW = 126
_PAPERS_SETS = (("AUDUSD", "USDJPY"), ("EURUSD", "GBPUSD", "USDCHF", "USDJPY"))
_MOST_POINTS = 3_000


def sliding(study: Study, prices: Panel) -> None:
    """On the config's groups; without any, on the paper's currencies or else on the largest two and four assets."""
    name, settings = settings_for(prices, study.settings, None, {})
    market = Market(name, settings, prices.assets)
    market.remember(len(prices))
    market.load(prices)
    largest = [prices.assets[column] for column in market.largest_first()]
    sets = [assets for assets in settings.coupling.groups.values() or _PAPERS_SETS if set(assets) <= set(largest)]
    for number, assets in enumerate(sets or dict.fromkeys([tuple(largest[:2]), tuple(largest[:4])]), 1):
        returns = market.returns.last().take([prices.assets.index(asset) for asset in assets], axis=1)
        rows = _slide(returns, market.times.last()[:, 0], 30 if study.quick else _MOST_POINTS)
        if len(rows) < 2:
            raise UserError(f"{', '.join(assets)} have too few bars together. Give a longer period, or other groups.")
        _show(study, f"coupling_prices_{number}", assets, np.array(rows))


def _slide(returns: Floats, times: Floats, most: int) -> list[tuple[float, ...]]:
    random, rows, fit = np.random.default_rng(0), list[tuple[float, ...]](), None
    bars = max(_WINDOW, BARS_PER_ASSET * returns.shape[1])
    for end in range(bars, len(returns) + 1, len(returns) // most + 1) if returns.shape[1] > 1 else ():
        try:
            window = standardise(returns[end - bars : end])
            fit = fit_ica(window, fit.unmixing if fit else None)
        except NotEnoughData:
            continue
        indices = fit.index, market_index(window), abs(mean_correlation(window))
        rows.append((times[end - 1], *indices, fit.jarque_bera()[0], *hessian_band(fit, random)))
    return rows


def _show(study: Study, name: str, assets: Sequence[str], rows: Floats) -> None:
    times, ica, market, correlation, non_normality, low, high = rows.T
    dates, title = [to_datetime(time) for time in times], printable(", ".join(assets))
    quarters = defaultdict(list)
    for date, row in zip(dates, rows[:, 1:3], strict=True):
        quarters[f"{date.year} Q{(date.month + 2) // 3}"].append(row)
    study.table(
        f"{title}: mean by quarter",
        ("quarter", "ICA index", "market index"),
        [(quarter, *(f"{mean:.2f}" for mean in np.mean(values, axis=0))) for quarter, values in quarters.items()],
    )
    if len(assets) == 2:
        match = np.corrcoef(np.abs(ica - correlation), non_normality)[0, 1]
        study.say(f"The index's distance from |Pearson| has correlation {match:.2f} with the Jarque-Bera statistic.")
    with study.figure(name, (9, 6)) as figure:
        top, bottom = figure.subplots(2, sharex=True, height_ratios=(3, 1))
        top.fill_between(dates, low, high, alpha=0.3, linewidth=0, label="the paper's band")
        top.plot(dates, ica, label="ICA index")
        top.plot(dates, market, linewidth=0.8, label="market index")
        top.set_title(title, parse_math=False)
        top.set(ylim=(0, 1), ylabel="coupling")
        top.legend()
        bottom.semilogy(dates, non_normality, color="grey")
        bottom.set(ylabel="Jarque-Bera")
