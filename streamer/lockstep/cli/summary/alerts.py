"""The alerts of a replay."""

from collections.abc import Iterator, Sequence

from rich.console import RenderableType

from lockstep.cli.summary.layout import heading, table
from lockstep.snapshot.signals import Alert


def describe(alerts: Sequence[Alert]) -> Iterator[RenderableType]:
    fired = [alert for alert in alerts if alert.state == "firing"]
    yield heading(f"Alerts fired: {len(fired)}")
    if fired:
        rows = [(f"{alert.time:%Y-%m-%d %H:%M}", alert.signal, alert.summary) for alert in fired]
        yield table(("UTC", "signal", "why"), rows, numbers=False)
