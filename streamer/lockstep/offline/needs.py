"""What a replay needs, beside the closes, to equal the live run that stored them."""

from lockstep.bars.panel import Panel
from lockstep.files.names import asset_names
from lockstep.settings.monitor import MonitorSettings
from lockstep.settings.naming import named_as


def needs_watchlists(panel: Panel, monitor: MonitorSettings) -> bool:
    """Whether a plain file would be read as other assets than were watched, or under other names."""
    return (
        any(set(assets) != set(panel.assets) for assets in panel.watched_from().values())
        or any(written != name for written, name in asset_names(panel.assets).items())
        or named_as(monitor, panel.assets) != named_as(monitor, panel.assets, loosely=True)
    )


def needs_traded_values(panel: Panel, monitor: MonitorSettings) -> bool:
    """Whether some measure takes only the largest of the assets."""
    return len(panel.assets) > min(monitor.signals.assets, monitor.signals.cycles.assets, monitor.coupling.ica_assets)
