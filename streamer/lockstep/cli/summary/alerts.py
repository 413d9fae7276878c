"""The alerts of a replay."""

from collections.abc import Iterator, Sequence

from rich.console import RenderableType

from lockstep.cli.summary.layout import heading, note, table
from lockstep.snapshot.signals import Alert
from lockstep.wording import printable


def describe(alerts: Sequence[Alert]) -> Iterator[RenderableType]:
    fired = [alert for alert in alerts if alert.state == "firing"]
    notices = [alert for alert in fired if alert.severity != "info"]
    yield heading(f"Alerts fired: {len(notices)}")
    if notices:
        rows = [(f"{alert.time:%Y-%m-%d %H:%M}", alert.signal, alert.severity, _why(alert)) for alert in notices]
        yield table(("UTC", "signal", "severity", "why"), rows, numbers=False)
    if recorded := len(fired) - len(notices):
        yield note(f"Lesser shifts, which send no notice and are in alerts.jsonl: {recorded}.")


def _why(alert: Alert) -> str:
    lead = f"After {alert.follows.signal} at {alert.follows.time:%m-%d %H:%M}: " if alert.follows else ""
    return printable(lead + alert.summary)
