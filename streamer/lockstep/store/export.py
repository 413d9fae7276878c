"""Reading a data folder, whether or not its daemon is running."""

from contextlib import closing
from dataclasses import replace

from lockstep.bars.panel import Panel
from lockstep.errors import UserError
from lockstep.settings.monitor import MonitorSettings
from lockstep.settings.root import Settings
from lockstep.store.bars import series_name
from lockstep.store.holdings import stored_holdings
from lockstep.store.store import Store


def chosen_monitor(settings: Settings, name: str | None) -> str:
    """`name`, or else the first monitor in the settings."""
    if name is not None and name not in settings.monitors:
        raise UserError(f"There is no monitor {name!r}. Choose from {', '.join(settings.monitors)}.")
    return name or next(iter(settings.monitors))


def as_it_ran(settings: Settings, name: str) -> MonitorSettings:
    """A monitor's settings, with the holdings that the daemon was given and their dates."""
    monitor = settings.monitors[name]
    with closing(Store(settings.store, read_only=True)) as store:
        stored = stored_holdings(store, series_name(name, monitor))
    return monitor.model_copy(update={"holdings": stored}) if stored else monitor


def stored_bars(settings: Settings, monitor: str | None = None) -> Panel:
    """A monitor's sealed bars, for every asset that it has watched, and when it watched which."""
    name = chosen_monitor(settings, monitor)
    with closing(Store(settings.store, read_only=True)) as store:
        bars = store.bars(series := series_name(name, settings.monitors[name]))
        if not (assets := bars.assets()):
            raise UserError(
                f"{settings.store.data_dir} holds no bars of the monitor {name!r}. "
                "Give the --config and --monitor that the daemon runs with."
            )
        return replace(bars.load(assets), watchlists=store.watchlists.of(series))
