"""Beyond the paper: what chance alone yields on real prices, and how steady the communities are."""

import numpy as np

from lockstep.bars.panel import Panel
from lockstep.bars.returns import ReturnMaker
from lockstep.reproduce.study import Study
from lockstep_core.arrays import Floats
from lockstep_core.causal.network import Data, Method, fit_network, smallest_window
from lockstep_core.causal.refits import link_ages, scrambled, scrambled_out_degrees
from lockstep_core.graph.communities import find_communities
from lockstep_core.graph.nulls import against_random_graphs, against_rewirings
from lockstep_core.graph.tracking import carry_labels, share_kept, track_communities

# The largest assets and the bars of a month's and a quarter's hourly window.
_SHORT_WINDOWS = ((20, 720), (50, 2_160))
_DAY, _MONTH = 24, 720
_NETWORKS: dict[str, tuple[Method, Data]] = {
    "VAR": ("linear", "returns"),
    "Rank-VAR": ("rank", "returns"),
    "VAR σ²": ("linear", "volatility"),
    "Rank-VAR σ²": ("rank", "volatility"),
}


def chance_tables(study: Study, prices: Panel, largest_first: list[str]) -> None:
    maker = ReturnMaker(len(prices.assets))
    pushed = (maker.push(bar.closes, max(bar.end - bar.time, 1)) for bar in prices)
    returns = np.array([row for row in pushed if row is not None])[:, list(map(prices.assets.index, largest_first))]
    _false_links(study, returns)
    # A month of daily steps must leave most of the rows, and enough for a network.
    if len(returns) - _MONTH >= max(3 * _MONTH, smallest_window(len(largest_first))):
        _chance_patterns(study, returns)
        _steadiness(study, returns)


def _false_links(study: Study, returns: Floats) -> None:
    shapes = [(size, bars) for size, bars in _SHORT_WINDOWS if size <= returns.shape[1] and bars < len(returns)]
    rows = []
    for size, bars in [*shapes, returns.shape[::-1]]:
        windows = [returns[end - bars : end, :size] for end in range(len(returns), bars - 1, -bars)]
        copies = 2 if study.quick else 50
        rows.append([f"{size:,} × {bars:,}", *(_rates(windows, *kind, copies) for kind in _NETWORKS.values())])
    study.table("Density at α = 1%: scrambled / real", ("assets × bars", *_NETWORKS), rows)
    study.say(
        "Scrambling flips the sign of whole rows for returns, and shuffles rows for volatility, so every link left "
        "is false. Short windows are means over all that fit in the data without overlap."
    )


def _rates(windows: list[Floats], method: Method, data: Data, copies: int) -> str:
    pairs = windows[0].shape[1] * (windows[0].shape[1] - 1)
    false = [scrambled_out_degrees(rows, method, data, copies=copies, seed=seed) for seed, rows in enumerate(windows)]
    real = [fit_network(rows, method, data).structure.links for rows in windows]
    return f"{np.sum(false, axis=2).mean() / pairs:.2%} / {np.mean(real) / pairs:.2%}"


def _chance_patterns(study: Study, returns: Floats) -> None:
    random, copies = np.random.default_rng(0), 2 if study.quick else 20
    real = _patterns(returns)
    false = np.mean([list(_patterns(scrambled(returns, "returns", random)).values()) for _ in range(copies)], axis=0)
    study.table(
        "Patterns that chance alone gives Rank-VAR",
        ("", "real", f"scrambled, mean of {copies}"),
        [[name, _number(value), _number(mean)] for (name, value), mean in zip(real.items(), false, strict=True)],
    )


def _number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def _patterns(returns: Floats) -> dict[str, float]:
    window = len(returns) - _MONTH
    network = fit_network(returns[-window:])
    ages, _ = link_ages(network, returns, window, (_DAY, 3 * _DAY, 7 * _DAY, _MONTH), "rank", "returns")
    return {
        "links": network.structure.links,
        "Benjamini-Hochberg survivors": int(network.survivors().sum()),
        "largest out-degree": network.structure.out_degree.max(),
        "clustering, Erdős-Rényi": against_random_graphs(network.links, 100)["clustering"].ratio or np.nan,
        "clustering, same degrees": against_rewirings(network.links, 100)["clustering"].ratio or np.nan,
        f"share of links that have lasted {_MONTH} bars": np.sum(ages == _MONTH) / max(network.structure.links, 1),
    }


def _steadiness(study: Study, returns: Floats) -> None:
    window = len(returns) - _MONTH
    starts = range(0, 3 * _DAY if study.quick else _MONTH + 1, _DAY)
    rows = []
    for title, (method, data) in _NETWORKS.items():
        graphs = [fit_network(returns[start : start + window], method, data).links for start in starts]
        tracked = fresh = find_communities(graphs[0]).labels
        kept = []
        for links in graphs[1:]:
            now = track_communities(links, tracked).labels, carry_labels(find_communities(links).labels, fresh)
            kept.append([share_kept(now[0], tracked), share_kept(now[1], fresh)])
            tracked, fresh = now
        known = [pair for pair in kept if None not in pair]
        rows.append([title, *([f"{share:.0%}" for share in np.mean(np.array(known), axis=0)] if known else "--")])
    title = f"Assets that keep their community when the window moves {_DAY} bars"
    study.table(title, ("", "tracked", "searched afresh"), rows)
