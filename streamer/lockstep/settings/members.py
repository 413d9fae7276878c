"""A monitor's `members` table."""

from typing import Annotated

from pydantic import StringConstraints

from lockstep.settings.amounts import Amounts
from lockstep.settings.section import Section

_STABLE = "USDT USDC BUSD TUSD USDP FDUSD DAI SUSD USDS USDE USD1 RLUSD PYUSD BFUSD XUSD USDD USDG GUSD"
_FIAT = "USD EUR EURI EURC EURT AEUR GBP AUD CAD CHF JPY TRY BRL BRZ"
_GOLD = "PAXG XAUT"
_WRAPPED = "WBTC WETH WBETH BETH STETH WSTETH CBETH CBBTC BNSOL"

Ticker = Annotated[str, StringConstraints(strip_whitespace=True, to_upper=True)]


class MemberSettings(Section):
    pegged: tuple[Ticker, ...] = tuple(f"{_STABLE} {_FIAT} {_GOLD}".split())
    """Stable, fiat and gold tokens, which are left out of every measure."""
    wrapped: tuple[Ticker, ...] = tuple(_WRAPPED.split())
    """Coins that stand for another coin, which `top` never chooses."""
    levels: tuple[str, ...] = ()
    """Columns that hold a level, such as a volatility index, and not a price. They join no network or index."""
    market_values: Amounts = {}
    """Each asset's market value, as its size: a table, or the path of a CSV. Without it, size is traded value."""
