"""Which of a monitor's assets are tokenised stocks, and so no part of the crypto market."""

from collections.abc import Mapping

from lockstep.assets.kinds import LISTED_AS_STOCK, TRADES_LIKE_STOCK, Kind, may_be_stock
from lockstep.bars.trading_hours import off_hours_activity, trades_like_stock
from lockstep.monitor.market import Market
from lockstep.settings.naming import measured_by_name


class Stocks:
    def __init__(self, market: Market) -> None:
        self._market = market
        settings = market.settings
        self._wanted = {*settings.assets, *settings.holdings}.union(*measured_by_name(settings).values())
        self._prices = [at for at, asset in enumerate(market.assets) if asset not in settings.members.levels]

    def left_out(self, before: Mapping[int, str]) -> dict[int, str]:
        """Reasons by column, given the last review's. One that the user names or holds is measured like a coin."""
        market, found = self._market, {}
        activity = off_hours_activity(market.times.last()[:, 0].astype(int), market.closes.last(), market.settings.bar)
        for column in self._prices:
            asset = market.assets[column]
            if market.kinds[asset] is Kind.STOCK:
                found[column] = LISTED_AS_STOCK
            elif trades_like_stock(activity[column], before.get(column) == TRADES_LIKE_STOCK) and may_be_stock(asset):
                found[column] = TRADES_LIKE_STOCK
        # Where most assets are stocks, they are the market that the user has come to measure.
        if 2 * len(found) > len(self._prices):
            return {}
        return {column: reason for column, reason in found.items() if market.assets[column] not in self._wanted}
