"""The columns of users' files, fitted to the assets that a monitor names."""

from dataclasses import replace

from lockstep.assets.identity import Asset
from lockstep.assets.lookup import Lookup
from lockstep.bars.panel import Panel
from lockstep.errors import UserError
from lockstep.offline.setup import named_for
from lockstep.settings.monitor import MonitorSettings
from lockstep.settings.naming import listed_columns


def with_stand_ins(panel: Panel, monitor: MonitorSettings) -> tuple[Panel, list[str]]:
    """With a copied column for each holding that has only another market's prices, and a note on each such holding.

    Without one, a perpetual would be netted with its spot, and both would vanish from the book.
    """
    home, lookup = monitor.home, Lookup(panel.assets, monitor.home)
    held = [name for name in monitor.holdings if not home.is_cash(name)]
    holders: dict[str, Asset] = {}
    sources, notes = {asset: asset for asset in panel.assets}, {}
    for name in sorted(held, key=lambda name: (name not in panel.assets, not lookup.exact(name, held=True))):
        if (column := lookup.nearest(name, held=True)) is None:
            continue
        asset = home.spot.asset(name)
        alike = name == column or home.asset(column).perpetual == asset.perpetual
        inexact = not lookup.exact(name, held=True)
        # A live run's columns answer only to their own names.
        copied = not alike or holders.setdefault(column, asset) != asset or (inexact and bool(panel.watchlists))
        if copied:
            sources.setdefault(home.name(asset), column)
        if copied or inexact:
            notes[asset] = f"The holding {home.name(asset)} is priced by the column {column}."
    if len(sources) > len(panel.assets):
        panel = replace(panel.select(list(sources.values())), assets=tuple(sources))
    return panel, list(notes.values())


def own_assets(panel: Panel, name: str, monitor: MonitorSettings) -> tuple[Panel, list[str]]:
    """The columns that a monitor would watch, or all if it lists none, and what it lists that the files lack."""
    if not monitor.assets:
        return panel, []
    listed = listed_columns(named_for(panel, monitor))
    if set(listed).isdisjoint(panel.assets):
        raise UserError(f"The files have none of the assets of monitor {name!r}. Check its `assets`.")
    references = monitor.members.kinds.references(panel.assets, monitor.home) if monitor.sampling == "clock" else []
    assets = [asset for asset in panel.assets if asset in listed or asset in references]
    return panel.select(assets), [asset for asset in listed if asset not in assets]
