"""A monitor's settings with every asset named as its bars name it. Live runs and files both come through here."""

from collections.abc import Callable, Sequence

from lockstep.assets.lookup import Lookup
from lockstep.settings.monitor import MonitorSettings
from lockstep.settings.nonlinear import MARKET, NonlinearSettings


def named_as(settings: MonitorSettings, columns: Sequence[str], loosely: bool = False) -> MonitorSettings:
    """A name that no column answers to stays as it was typed. `loosely` takes the nearest column, as suits files."""
    home, members = settings.home, settings.members
    lookup = Lookup(columns, home)
    find = lookup.nearest if loosely else lookup.exact

    def column(name: str) -> str:
        return find(name) or name

    def held(name: str) -> str:
        return home.quote if home.is_cash(name) else find(name, held=True) or name

    book = settings.book.model_copy(update={"repriced": _each_once(settings.book.repriced, held)})
    # A coin has one market value, wherever and however it trades.
    valued = Lookup(members.market_values, home)
    values = {name: members.market_values[found] for name in columns if (found := valued.nearest(name))}
    groups = {group: _each_once(assets, column) for group, assets in settings.coupling.groups.items()}
    levels = _each_once(members.levels, column)
    return settings.model_copy(
        update={
            "assets": _each_once(settings.assets, column),
            "holdings": settings.holdings.renamed(held),
            "book": book,
            "members": members.model_copy(update={"levels": levels, "market_values": members.market_values | values}),
            "coupling": settings.coupling.model_copy(update={"groups": groups}),
            "nonlinear": _nonlinear(settings.nonlinear, column),
        }
    )


def listed_columns(named: MonitorSettings) -> list[str]:
    """What settings from `named_as` list, hold or declare a level, each once. Cash has no column."""
    held = (asset for asset in named.holdings if asset != named.quote)
    return list(dict.fromkeys((*named.assets, *held, *named.members.levels)))


def measured_by_name(settings: MonitorSettings) -> dict[str, tuple[str, ...]]:
    """By setting, the assets and columns that a measure is asked for. Naming one there does not get it watched."""
    nonlinear = settings.nonlinear
    names = {f"coupling.groups.{group}": assets for group, assets in settings.coupling.groups.items()} | {
        "nonlinear.targets": nonlinear.targets,
        "nonlinear.pairs": sum(nonlinear.pairs, ()),
        "nonlinear.dvol": nonlinear.dvol,
        "nonlinear.implied": sum(nonlinear.implied.items(), ()),
        "nonlinear.realised": sum(nonlinear.realised.items(), ()),
    }
    return {setting: tuple(name for name in each if name != MARKET) for setting, each in names.items()}


def _each_once(names: Sequence[str], column: Callable[[str], str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(map(column, names)))


def _nonlinear(settings: NonlinearSettings, column: Callable[[str], str]) -> NonlinearSettings:
    def target(name: str) -> str:
        return name if name == MARKET else column(name)

    return settings.model_copy(
        update={
            "targets": _each_once(settings.targets, target),
            "pairs": tuple(found if len(found := _each_once(pair, column)) == 2 else pair for pair in settings.pairs),
            # `dvol` knows its assets only as BTC and ETH, so its columns are handed to `implied`.
            "dvol": (),
            "implied": {target(name): column(level) for name, level in settings.implied_columns.items()},
            "realised": {target(name): column(level) for name, level in settings.realised.items()},
        }
    )
