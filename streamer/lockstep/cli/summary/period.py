"""A replay's post-mortem: how the period went, and who led before and after it."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from rich.console import RenderableType

from lockstep.cli.summary import alerts, print_summary
from lockstep.cli.summary.layout import heading, note, table
from lockstep.cli.summary.output import print_parts
from lockstep.offline.post_mortem import PostMortem
from lockstep.snapshot.networks import NetworkSection
from lockstep.snapshot.signals import Alert
from lockstep.times import to_datetime
from lockstep.wording import amount_in_words

_FOLLOWED = {
    "book_value": "book's net value",
    "book_drawdown": "  drawdown",
    "book_var": "  value at risk",
    "market_index": "market coupling",
    "market_index_short": "  in the short window",
    "mean_correlation": "mean correlation",
    "ica_index": "ICA coupling",
    "correlation_forecast": "correlation forecast",
    "crash_score": "fall from the recent high",
    "coupling_score": "coupling score",
    "stress_score": "stress score",
    "rank_returns_links": "links among returns",
    "rank_volatility_links": "links among volatilities",
}
_IN_MONEY = ("book_value", "book_var")


def print_post_mortem(outcome: PostMortem) -> None:
    """The last bar's picture, then the period."""
    print_summary(outcome.snapshot)
    print_parts([*_courses(outcome), *_leaders(outcome), *alerts.describe(outcome.alerts)])


def print_fleet(fired: Mapping[str, Sequence[Alert]]) -> None:
    rows = []
    for name, found in fired.items():
        severities = [alert.severity for alert in found if alert.state == "firing"]
        rows.append((name, *(str(severities.count(severity)) for severity in ("critical", "warning", "info"))))
    print_parts([heading("Alerts fired"), table(("monitor", "critical", "warning", "info"), rows)])


def _courses(outcome: PostMortem) -> Iterator[RenderableType]:
    yield heading("Over the period")
    yield from outcome.notes
    book = outcome.snapshot.book
    rows = [
        (
            f"{label}, {book.currency}" if book and column in _IN_MONEY else label,
            *(_figure(column, value) for value in (course.first, course.last, course.lowest, course.highest)),
            f"{to_datetime(course.highest_at):%Y-%m-%d %H:%M}",
        )
        for column, label in _FOLLOWED.items()
        if (course := outcome.courses.get(column))
    ]
    if rows:
        yield table(("", "first", "last", "lowest", "highest", "highest at, UTC"), rows)
    else:
        yield note("history.csv has every column that could be measured.")


def _figure(column: str, value: float) -> str:
    if column.startswith("book_"):
        return amount_in_words(value) if column in _IN_MONEY else f"{value:.1%}"
    return f"{value:,}" if isinstance(value, int) else f"{value:.3f}"


def _leaders(outcome: PostMortem) -> Iterator[RenderableType]:
    rows = [
        (name.replace("_", " "), when, f"{network.links:,} ({network.links_by_chance:,.0f})", _leading(network))
        for name, after in outcome.snapshot.networks.items()
        if name.startswith("rank") and outcome.before and (before := outcome.before.networks.get(name))
        for when, network in (("before", before), ("after", after))
    ]
    if rows:
        yield heading("Before and after")
        yield table(("network", "", "links (by chance)", "leaders (net links out)"), rows, numbers=False)


def _leading(network: NetworkSection) -> str:
    net = network.nodes.net_degree
    best = np.argsort(-net, kind="stable")[:4]
    return ", ".join(f"{network.assets[place]} +{net[place]}" for place in best if net[place] > 0)
