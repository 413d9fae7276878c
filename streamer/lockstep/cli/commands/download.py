"""`lockstep download`."""

import asyncio
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from lockstep.cli.file_options import Closes, From, To, period
from lockstep.cli.options import Config, MonitorName, only_monitors
from lockstep.errors import UserError


def download(
    assets: Annotated[
        list[str] | None, Parameter(help="Such as BTC, BTC/USDT:USDT or kraken:ETH/USD. By default, the monitor's.")
    ] = None,
    /,
    *,
    out: Annotated[Path, Parameter(help="A new CSV file, for `analyze` and `replay`.")] = Path("prices.csv"),
    config: Config = None,
    monitor: MonitorName = None,
    exchange: Annotated[str | None, Parameter(help="A ccxt exchange id.")] = None,
    quote: Annotated[str | None, Parameter(help="The currency that prices are in.")] = None,
    market: Annotated[Literal["spot", "perpetual"] | None, Parameter(help="Spot pairs, or linear perpetuals.")] = None,
    bar: Annotated[str | None, Parameter(help="The length of a bar, such as 15m.")] = None,
    top: Annotated[int | None, Parameter(help="This many of the most traded assets.")] = None,
    start: From = None,
    end: To = None,
    closes: Closes = False,
) -> None:
    """Fetch closes and traded values from an exchange: the last 10,000 bars, unless --from says otherwise."""
    from lockstep.feeds.download import download as fetch
    from lockstep.files.write import write_wide
    from lockstep.settings.feed import FeedSettings
    from lockstep.settings.root import load_settings
    from lockstep.times import format_time
    from lockstep.wording import printable, some_of

    if out.exists() or not out.parent.is_dir():
        cause = "it exists, and will not be overwritten" if out.exists() else "there is no such folder"
        raise UserError(f"Cannot write {out}: {cause}. Give another --out.")
    settings = only_monitors(load_settings(config), [monitor] if monitor else [])
    name, chosen = next(iter(settings.monitors.items()))
    given = {"assets": assets or (top and []), "exchange": exchange, "quote": quote, "market": market, "bar": bar}
    changes: dict[str, object] = {"source": "candles", "sampling": "clock", "top": chosen.top if top is None else top}
    changes |= {setting: value for setting, value in given.items() if value is not None}
    if assets:
        changes["holdings"] = {}
    table = (
        chosen.model_dump(exclude_unset=True, include={*FeedSettings.model_fields, "members", "nonlinear"}) | changes
    )
    wanted = load_settings(None, {"monitors": {name: table}}).monitors[name]
    since, until = period(start, end)
    panel, stocks = asyncio.run(fetch(name, wanted, settings.exchanges, since, until))
    try:
        with out.open("x", encoding="utf-8", newline="") as file:
            write_wide(panel, file, traded=not closes)
    except OSError as error:
        raise UserError(f"Cannot write {out}: {error.strerror}. Give another --out.") from None
    first, last = (format_time(int(time)) for time in panel.times[[0, -1]])
    print(f"Wrote {len(panel):,} bars of {len(panel.assets):,} assets, {first} to {last}, to {out}.")
    if stocks:
        print(printable(f"Passed over as tokenised stocks: {some_of(list(stocks))}."))
    if since is not None and panel.times[0] >= since + wanted.bar:
        print(f"That is later than --from: {wanted.exchange} serves no earlier candles of these assets.")
    if late := [asset for asset, close in zip(panel.assets, panel.closes[0], strict=True) if not close > 0]:
        print(printable(f"These start later: {some_of(late)}."))
