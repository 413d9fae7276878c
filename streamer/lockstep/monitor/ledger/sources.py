"""Where each holding's price in the quote currency comes from."""

from collections.abc import Sequence

import numpy as np

from lockstep.assets.lookup import Lookup
from lockstep.assets.tickers import DOLLARS
from lockstep.settings.monitor import MonitorSettings
from lockstep_core.arrays import Floats


class PriceSources:
    """A price in another currency is converted by that currency's own column. One dollar is taken for another."""

    def __init__(self, settings: MonitorSettings, columns: Sequence[str]) -> None:
        home, lookup = settings.home, Lookup(columns, settings.home)
        self.lacking: dict[str, str] = {}
        """Why a holding has no source."""
        rates: dict[str, str | None] = {}
        for name in settings.holdings:
            if name == home.quote:
                continue
            asset = home.asset(name)
            if name not in columns:
                self.lacking[name] = "not watched"
            elif asset.quote == home.quote or {asset.quote, home.quote} <= {*DOLLARS}:
                rates[name] = None
            elif asset.perpetual:
                self.lacking[name] = f"it settles in {asset.quote}, and the book is in {home.quote}"
            elif rate := lookup.exact(asset.quote, held=True):
                rates[name] = rate
            else:
                self.lacking[name] = f"priced in {asset.quote}, which is not watched in {home.quote}"
        self.assets = tuple(sorted(rates))
        self.columns = np.array([columns.index(name) for name in self.assets], np.intp)
        self.converted = [at for at, name in enumerate(self.assets) if rates[name]]
        self._rates = [columns.index(rate) for name in self.assets if (rate := rates[name])]
        # Among perpetuals a file's bare ticker is one, but a holding's is not.
        self.perpetual = np.array([home.spot.asset(name).perpetual for name in self.assets], bool)

    def closes(self, row: Floats) -> list[float]:
        closes = row[self.columns]
        if self._rates:
            closes[self.converted] *= row[self._rates]
        listed: list[float] = closes.tolist()
        return listed
