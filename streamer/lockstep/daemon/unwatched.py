"""Assets that a monitor is asked to measure and does not watch."""

import difflib
from collections.abc import Collection, Iterator
from typing import NamedTuple

from lockstep.assets.identity import Asset
from lockstep.assets.kinds import Kind
from lockstep.assets.lookup import Lookup
from lockstep.assets.tickers import REFERENCE_COINS
from lockstep.settings.monitor import MonitorSettings
from lockstep.settings.naming import measured_by_name


class Unwatched(NamedTuple):
    setting: str
    name: str
    hint: str

    def __str__(self) -> str:
        return f"`{self.setting}` names {self.name!r}, which the monitor does not watch. {self.hint}"


def unwatched(settings: MonitorSettings, assets: Collection[str]) -> Iterator[Unwatched]:
    """Each name that stands for none of these assets."""
    columns = [*assets, *settings.nonlinear.dvol_columns]
    lookup = Lookup(columns, settings.home)
    for setting, names in measured_by_name(settings).items():
        for name in names:
            if not lookup.exact(name):
                close = lookup.nearest(name) or next(iter(difflib.get_close_matches(name.upper(), columns, n=1)), None)
                fix = "Add it to `assets`, or remove it." if settings.assets else "Hold it, or list the `assets`."
                yield Unwatched(setting, name, f"Did you mean {close!r}?" if close else fix)


def never_watched(settings: MonitorSettings) -> list[Unwatched]:
    """Those that the settings alone rule out."""
    home, kinds = settings.home, settings.members.kinds

    def might_be_chosen(asset: Asset) -> bool:
        by_top = not settings.assets and kinds.of(home.name(asset)) is Kind.COIN
        return home.lists(asset) and (by_top or asset.base in REFERENCE_COINS)

    missing = unwatched(settings, [home.name(asset) for asset in settings.named_assets])
    return [each for each in missing if not might_be_chosen(home.asset(each.name))]
