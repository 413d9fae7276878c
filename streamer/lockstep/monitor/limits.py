"""Settings that cannot work for a number of assets, refused before any work is done."""

from lockstep.errors import UserError
from lockstep.settings.monitor import MonitorSettings
from lockstep_core.causal.network import smallest_window


def check_window(name: str, settings: MonitorSettings, n_assets: int) -> None:
    needed = smallest_window(n_assets)
    if "networks" in settings.engines and settings.networks.window < needed:
        raise UserError(
            f"Monitor {name!r}: a network window of {settings.networks.window:,} bars is too short for "
            f"{n_assets:,} assets. Make it at least {needed:,}, or use fewer assets."
        )
