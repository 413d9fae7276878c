"""Settings that cannot work for a number of assets, refused before any work is done."""

from lockstep.errors import UserError
from lockstep.settings.monitor import MonitorSettings
from lockstep.settings.section import MAX_ASSETS
from lockstep_core.causal.network import smallest_window

# Bytes for each asset and bar of the longest window, and for each pair of assets, with every engine on.
_PER_CELL = 130
_PER_PAIR = 900
# And for each bar of the book's history, for each asset and each holding.
_PER_BOOK_CELL = 40


def check_limits(name: str, settings: MonitorSettings, n_assets: int) -> int:
    """Refuse what is past a limit. Returns the monitor's estimated memory in bytes."""
    if n_assets > MAX_ASSETS:
        raise UserError(f"Monitor {name!r} has {n_assets:,} assets, and the limit is {MAX_ASSETS:,}. Use fewer.")
    needed = smallest_window(n_assets, settings.networks.lags)
    if "networks" in settings.engines and settings.networks.window < needed:
        raise UserError(
            f"Monitor {name!r}: a network window of {settings.networks.window:,} bars is too short for "
            f"{n_assets:,} assets. Make it at least {needed:,}, or use fewer assets."
        )
    return check_memory(name, settings, n_assets)


def check_memory(name: str, settings: MonitorSettings, n_assets: int) -> int:
    window: int = max(getattr(settings, engine).window for engine in settings.engines)
    estimate = n_assets * (_PER_CELL * window + _PER_PAIR * n_assets)
    if settings.holdings:
        estimate += _PER_BOOK_CELL * settings.book.history * (n_assets + min(len(settings.holdings), n_assets))
    if estimate > settings.limits.memory_gb * 1e9:
        raise UserError(
            f"Monitor {name!r} would need about {estimate / 1e9:,.1f} GB for {n_assets:,} assets over {window:,} bars. "
            "Use fewer assets or a shorter window, or raise `limits.memory_gb`."
        )
    return estimate
