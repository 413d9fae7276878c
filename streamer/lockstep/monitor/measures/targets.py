"""Whose volatility a monitor forecasts, and from which columns."""

import difflib
import re
from dataclasses import dataclass

from lockstep.assets.kinds import Kind
from lockstep.assets.lookup import Lookup
from lockstep.monitor.market import Market
from lockstep.settings.nonlinear import MARKET
from lockstep_core import NotEnoughData

MAJORS = ("BTC", "ETH")
_IMPLIED_WORDS = {"VIX", "DVOL"}


@dataclass(frozen=True)
class Target:
    name: str
    prices: tuple[str, ...]
    """The columns whose returns are averaged."""
    implied: str | None
    realised: str | None


def column_of(market: Market, name: str) -> int:
    if name not in market.assets:
        close = difflib.get_close_matches(name.upper(), market.assets, n=1)
        hint = f"did you mean {close[0]!r}?" if close else "check the names in the `nonlinear` table"
        raise NotEnoughData(f"there is no column {name!r}; {hint}")
    return market.assets.index(name)


def _words(name: str) -> set[str]:
    return set(re.findall(r"[A-Z0-9]+", name.upper()))


def _majors(market: Market, prices: list[str]) -> list[str]:
    found = set(map(Lookup(prices, market.settings.home).nearest, MAJORS))
    return [name for name in prices if name in found]


def choose_targets(market: Market) -> list[Target]:
    settings, members = market.settings.nonlinear, market.settings.members
    # Beside a single price a VIX needs no declaration. Among many it might be some token's name.
    candidates = [name for name in market.assets if name in members.levels or len(market.assets) == 2]
    indices = [name for name in candidates if _words(name) & _IMPLIED_WORDS and name not in settings.level_columns]
    columns = [name for name in market.assets if name not in members.levels and name not in indices]
    prices = [name for name in columns if market.kinds[name] is not Kind.PEGGED]
    whole = prices[0] if len(prices) == 1 else MARKET
    implied = {next((name for name in prices if name.upper() in _words(index)), whole): index for index in indices}
    implied |= settings.implied_columns
    names = settings.targets or [*implied, *settings.realised] or _majors(market, prices) or [whole]
    return [
        Target(
            name,
            tuple(prices) if name == MARKET and name not in prices else (name,),
            implied.get(name),
            settings.realised.get(name),
        )
        for name in dict.fromkeys(names)
    ]
