"""One event's notices, whichever signals raise them."""

from collections.abc import Callable, Iterable, Iterator

from lockstep.monitor.signals.watch import Episode
from lockstep.snapshot.signals import Forerunner, Signal
from lockstep.times import to_datetime


class Thread:
    """An event lasts while any of its notices is firing, so the alarms hold all that there is to remember."""

    def __init__(self) -> None:
        self._members: list[tuple[Signal, Callable[[], Iterable[Episode]]]] = []

    def join(self, signal: Signal, episodes: Callable[[], Iterable[Episode]]) -> None:
        """In the order in which the signals are read."""
        self._members.append((signal, episodes))

    def firing(self) -> Iterator[Forerunner]:
        for signal, episodes in self._members:
            for each in episodes():
                if each.severity != "info":
                    yield Forerunner(each.id, to_datetime(each.time), signal, each.severity, each.thread or each.id)

    def latest(self) -> Forerunner | None:
        return max(reversed(list(self.firing())), key=lambda notice: notice.time, default=None)
