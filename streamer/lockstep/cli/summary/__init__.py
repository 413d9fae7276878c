"""A snapshot in words and tables: a module per section."""

from collections.abc import Sequence

from lockstep.cli.summary import alerts, book, coupling, data, networks, nonlinear, trees
from lockstep.cli.summary.output import print_parts
from lockstep.snapshot.signals import Alert
from lockstep.snapshot.snapshot import Snapshot

_SECTIONS = (book, data, coupling, networks, trees, nonlinear)


def print_summary(snapshot: Snapshot, fired: Sequence[Alert] | None = None) -> None:
    parts = [part for section in _SECTIONS for part in section.describe(snapshot)]
    print_parts(parts if fired is None else [*parts, *alerts.describe(fired)])
