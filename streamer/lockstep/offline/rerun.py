"""A monitor taken through past bars, following the changes of its watchlist as the daemon did."""

from collections.abc import Iterator
from itertools import chain, pairwise

from lockstep.bars.panel import Bar, Panel
from lockstep.monitor.monitor import Monitor, State
from lockstep.settings.monitor import MonitorSettings
from lockstep.settings.naming import listed_columns, named_as

_COPIED_AT_ONCE = 2_000


def watched_columns(panel: Panel, settings: MonitorSettings) -> dict[int, tuple[str, ...]]:
    """The monitor's columns from each row at which they change.

    What the settings name and the live run did not end with is there throughout, so that another book can be tried.
    """
    lists = panel.watched_from()
    added = set(listed_columns(named_as(settings, panel.assets))) - set(lists[max(lists)])
    wanted = {row: added.union(assets) for row, assets in lists.items()}
    return {row: tuple(filter(assets.__contains__, panel.assets)) or panel.assets for row, assets in wanted.items()}


class Rerun:
    """The caller steps `monitor` through each bar or stretch before it asks for the next."""

    def __init__(self, name: str, settings: MonitorSettings, panel: Panel) -> None:
        self._name, self._settings, self._panel = name, settings, panel
        self._columns = watched_columns(panel, settings)
        self._row = 0
        self.monitor = Monitor(name, settings, self._columns[0])

    def bars(self, stop: int) -> Iterator[Bar]:
        return chain.from_iterable(self.stretches(stop, _COPIED_AT_ONCE))

    def stretches(self, stop: int, longest: int) -> Iterator[Panel]:
        """The bars from where it stands up to the row `stop`, in the columns of the monitor that is to take them."""
        changes = (row for row in self._columns if self._row < row < stop)
        for start, end in pairwise(sorted({*range(self._row, stop, longest), *changes, stop})):
            self._row = start
            if (assets := self._columns.get(start)) and assets != self.monitor.market.assets:
                state = self.monitor.state()
                self.monitor = Monitor(self._name, self._settings, assets)
                self.monitor.resume(self.past(state), state)
            yield self._panel[start:end].select(self.monitor.market.assets)
        self._row = stop

    def past(self, state: State) -> Panel:
        """The bars before the present stretch from which a monitor resumes."""
        first = max(self._row - self.monitor.bars_to_resume(state), 0)
        return self._panel[first : self._row].select(self.monitor.market.assets)
