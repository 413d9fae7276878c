"""How three exchanges word their linear perpetuals, where that differs from spot.

`claims` tells a request for perpetuals from one for spot. Each list of markets also holds contracts of other kinds.
"""

import uuid

from tests.support.exchanges.dialects import Binance, Bybit, Okx, words

_NEVER, _A_QUARTER_DAY = 4_133_404_800_000, 1_900_000_000_000


class BinancePerpetuals(Binance):
    hosts = ("fapi.binance.com", "fstream.binance.com")
    stock_mark = {"contractType": "TRADIFI_PERPETUAL", "underlyingType": "EQUITY"}

    def claims(self, request):
        return request.match_info["host"] in self.hosts

    def rest(self, venue, path, query):
        assert path.startswith("fapi/v1/")
        reply = super().rest(venue, path.replace("fapi/v1", "api/v3"), query)
        if "exchangeInfo" in path:
            dated = {"contractType": "CURRENT_QUARTER", "deliveryDate": _A_QUARTER_DAY}
            reply["symbols"] += [each | dated | {"symbol": each["symbol"] + "_300317"} for each in reply["symbols"]]
        return reply

    def market(self, venue, asset):
        contract = {"contractType": "PERPETUAL", "deliveryDate": _NEVER, "marginAsset": venue.quote}
        mark = self.stock_mark if asset in venue.marked else {"underlyingType": "COIN"}
        return super().market(venue, asset) | contract | mark

    def subscribed(self, frame):
        asked, replies = super().subscribed(frame)
        return [each for each, name in zip(asked, frame["params"], strict=True) if name.endswith("@aggTrade")], replies

    def trades(self, market_id, trades):
        return [
            {"e": "aggTrade", "E": t.time + 1, "a": t.id, "s": market_id, "p": str(t.price), "q": str(t.size)}
            | {"f": 3 * t.id, "l": 3 * t.id + 2, "T": t.time, "m": False}
            for t in trades
        ]


class OkxPerpetuals(Okx):
    """Amounts are in contracts."""

    suffix = "-SWAP"

    def claims(self, request):
        return "SWAP" in request.path_qs

    def data(self, venue, path, query):
        rows = super().data(venue, path, query)
        match path:
            case "public/instruments":
                linear = [self.instrument(venue, row) for row in rows]
                return linear + [self.inverse(row) for row in linear]
            case "market/tickers":
                return list(map(self.ticker, rows))
            case "market/candles" | "market/history-candles":
                return [[*row[:5], *words([float(row[5]) / self.size(query), row[5]]), "0", "1"] for row in rows]
        return rows

    def size(self, named):
        """It differs from coin to coin, so that a ranking by contracts would be another."""
        return 0.01 if named["instId"].startswith("DELTA") else 10

    def ticker(self, row, price=2):
        coins = float(row["volCcy24h"]) / price
        return row | {"instType": "SWAP", "last": price, "volCcy24h": str(coins), "vol24h": str(coins / self.size(row))}

    def instrument(self, venue, row):
        return row | {
            "instType": "SWAP",
            "baseCcy": "",
            "quoteCcy": "",
            "uly": row["instId"].removesuffix(self.suffix),
            "settleCcy": venue.quote,
            "ctType": "linear",
            "ctVal": str(self.size(row)),
            "instCategory": "3" if row["baseCcy"] in venue.marked else "1",
        }

    def inverse(self, row):
        base = row["uly"].partition("-")[0]
        return row | {"instId": f"{base}-USD-SWAP", "uly": f"{base}-USD", "settleCcy": base, "ctType": "inverse"}

    def trades(self, market_id, trades):
        size = self.size({"instId": market_id})
        return super().trades(market_id, [trade._replace(size=trade.size / size) for trade in trades])


class BybitPerpetuals(Bybit):
    category = "linear"

    def claims(self, request):
        return "linear" in request.path_qs

    def rest(self, venue, path, query):
        reply = super().rest(venue, path, query)
        if path == "v5/market/instruments-info":
            rows = [] if query.get("status") == "PreLaunch" else reply["result"]["list"]
            contract = {"contractType": "LinearPerpetual", "settleCoin": venue.quote, "deliveryTime": "0"}
            dated = contract | {"contractType": "LinearFutures", "deliveryTime": str(_A_QUARTER_DAY)}
            reply["result"]["list"] = [
                *(row | contract | {"symbolType": "stock" * (row["baseCoin"] in venue.marked)} for row in rows),
                *(row | dated | {"symbol": row["symbol"] + "-17MAR30"} for row in rows),
            ]
        return reply

    def trades(self, market_id, trades):
        """Ids are not numbers, and give no order."""
        named = [t._replace(id=uuid.uuid5(uuid.NAMESPACE_OID, f"{market_id} {t.id}")) for t in trades]
        return super().trades(market_id, named)


PERPETUALS = {"binance": BinancePerpetuals(), "okx": OkxPerpetuals(), "bybit": BybitPerpetuals()}
