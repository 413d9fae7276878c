"""A monitor's `members` table."""

from lockstep.assets.kinds import Kinds
from lockstep.assets.tickers import PEGGED, STOCKS, WRAPPED
from lockstep.settings.amounts import Sizes
from lockstep.settings.section import Section, Ticker


class MemberSettings(Section):
    pegged: tuple[Ticker, ...] = PEGGED
    """Stable, fiat and gold tokens, which are left out of every measure."""
    wrapped: tuple[Ticker, ...] = WRAPPED
    """Coins that stand for another coin, which `top` never chooses."""
    stocks: tuple[Ticker, ...] = STOCKS
    """Tokenised stocks, which are left out unless you name or hold them. Others are recognised by when they move."""
    levels: tuple[str, ...] = ()
    """Columns that hold a level, such as a volatility index, and not a price. They join no network or index."""
    market_values: Sizes = {}
    """Each asset's market value, as its size: a table, or the path of a CSV. Without it, size is traded value."""

    @property
    def kinds(self) -> Kinds:
        return Kinds(self.pegged, self.wrapped, self.stocks)
