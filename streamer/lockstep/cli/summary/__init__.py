"""A snapshot in words and tables: a module per section."""

from collections.abc import Sequence

from rich.console import Console

from lockstep.cli.summary import alerts, coupling, data, networks, nonlinear, trees
from lockstep.snapshot.signals import Alert
from lockstep.snapshot.snapshot import Snapshot

_SECTIONS = (data, coupling, networks, trees, nonlinear)


def print_summary(snapshot: Snapshot, fired: Sequence[Alert] | None = None) -> None:
    # Markup is off because asset names are other people's text.
    console = Console(markup=False, highlight=False, emoji=False)
    console.width = min(console.width, 110)
    parts = [part for section in _SECTIONS for part in section.describe(snapshot)]
    for part in parts if fired is None else [*parts, *alerts.describe(fired)]:
        console.print(part)
    console.print()
