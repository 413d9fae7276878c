"""The holdings that a daemon has been given, over time."""

import msgspec

from lockstep.assets.holdings import Holdings
from lockstep.store.store import Store


def stored_holdings(store: Store, series: str) -> Holdings | None:
    document = store.read(series, "holdings")
    return msgspec.convert(document, Holdings) if document else None


def store_holdings(store: Store, series: str, holdings: Holdings) -> None:
    fields = {name: getattr(holdings, name) for name in ("statements", "units_as_of", "cash_as_of")}
    store.write(series, "holdings", fields if holdings else None)
