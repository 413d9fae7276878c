"""How each of five exchanges words its public spot interface, as far as ccxt reads it.

`rest` answers a request. `subscribed` takes a client's frame and gives the market ids that it asks for,
with the replies. `trades` words a list of one asset's trades as frames.
"""

from lockstep.times import HOUR, MINUTE, SECOND, format_time, parse_duration


def words(row):
    return [None if value is None else str(value) for value in row]


class Binance:
    hosts = ("data-api.binance.vision", "data-stream.binance.vision")
    separator = ""
    unknown_symbol = 400, {"code": -1121, "msg": "Invalid symbol."}
    error_in_200 = {"code": -1001, "msg": "Internal error; unable to process your request. Please try again."}
    refusal = {"code": 2, "msg": "Invalid request: too many parameters", "id": 1}

    def rest(self, venue, path, query):
        match path:
            case "api/v3/time":
                return {"serverTime": venue.told_time()}
            case "api/v3/exchangeInfo":
                return {"symbols": [self.market(venue, asset) for asset in venue.listed()]}
            case "api/v3/ticker/24hr":
                traded = venue.traded | venue.ranked_by
                return [{"symbol": venue.id_of(asset), "quoteVolume": str(traded[asset])} for asset in venue.listed()]
            case "api/v3/klines":
                length = parse_duration(query["interval"])
                rows = venue.candles(query["symbol"], length, int(query["startTime"]), min(int(query["limit"]), 1000))
                return [[time, *words(rest), time + length - 1, "0", 100, "0", "0", "0"] for time, *rest in rows]

    def market(self, venue, asset):
        return {
            "symbol": venue.id_of(asset),
            "status": "BREAK" if asset in venue.halted else "TRADING",
            "baseAsset": asset,
            "quoteAsset": venue.quote,
            "isSpotTradingAllowed": True,
            "filters": [],
        }

    def subscribed(self, frame):
        return [name.partition("@")[0].upper() for name in frame["params"]], [{"result": None, "id": frame["id"]}]

    def trades(self, market_id, trades):
        return [
            {"e": "trade", "E": t.time + 1, "s": market_id, "t": t.id, "p": str(t.price), "q": str(t.size)}
            | {"T": t.time, "m": False, "M": True}
            for t in trades
        ]


class Okx:
    hosts = ("www.okx.com", "ws.okx.com:443")
    separator = "-"
    unknown_symbol = 200, {"code": "51001", "msg": "Instrument ID does not exist", "data": []}
    error_in_200 = {"code": "50011", "msg": "Too Many Requests", "data": []}
    refusal = {"event": "error", "code": "60012", "msg": "Illegal request"}

    def rest(self, venue, path, query):
        return {"code": "0", "msg": "", "data": self.data(venue, path.removeprefix("api/v5/"), query)}

    def data(self, venue, path, query):
        named = [(asset, {"instType": "SPOT", "instId": venue.id_of(asset)}) for asset in venue.listed()]
        match path:
            case "public/time":
                return [{"ts": str(venue.told_time())}]
            case "public/instruments":
                return [
                    name
                    | {"baseCcy": asset, "quoteCcy": venue.quote, "tickSz": "0.01", "lotSz": "0.01"}
                    | {"state": "suspend" if asset in venue.halted else "live"}
                    | {"instCategory": "3" if asset in venue.marked else "1"}
                    for asset, name in named
                ]
            case "market/tickers":
                return [name | {"volCcy24h": str(venue.traded[asset])} for asset, name in named]
            case "market/candles" | "market/history-candles":
                length = parse_duration(query["bar"].removesuffix("utc"))
                oldest = venue.now() - 1_440 * length if path == "market/candles" else 0
                since, until = max(int(query["before"]) + 1, oldest), int(query["after"])
                rows = venue.candles(query["instId"], length, since, min(int(query["limit"]), 300), until)
                return [[*words(row), "0", "0", "1"] for row in reversed(rows)]

    def subscribed(self, frame):
        return [arg["instId"] for arg in frame["args"]], [{"event": "subscribe", "arg": arg} for arg in frame["args"]]

    def trades(self, market_id, trades):
        data = [
            {"instId": market_id, "tradeId": str(t.id), "px": str(t.price), "sz": str(t.size), "ts": str(t.time)}
            for t in trades
        ]
        return [{"arg": {"channel": "trades", "instId": market_id}, "data": [one | {"side": "buy"}]} for one in data]


class Bybit:
    hosts = ("api.bybit.com", "stream.bybit.com")
    separator = ""
    unknown_symbol = 200, {"retCode": 10001, "retMsg": "Not supported symbols", "result": {}}
    error_in_200 = {"retCode": 10006, "retMsg": "Too many visits!", "result": {}}
    refusal = {"success": False, "ret_msg": "args size >10", "conn_id": "c", "op": "subscribe"}
    category = "spot"

    def rest(self, venue, path, query):
        rows = []
        match path:
            case "v5/market/instruments-info":
                rows = [
                    {"symbol": venue.id_of(asset), "baseCoin": asset, "quoteCoin": venue.quote}
                    | {"status": "Closed" if asset in venue.halted else "Trading"}
                    | {"symbolType": "xstocks" * (asset in venue.marked)}
                    for asset in venue.listed()
                ]
            case "v5/market/tickers":
                rows = [{"symbol": venue.id_of(a), "turnover24h": str(venue.traded[a])} for a in venue.listed()]
            case "v5/market/kline":
                length, limit = int(query["interval"]) * MINUTE, min(int(query["limit"]), 1000)
                rows = [[*words(r), "0"] for r in venue.candles(query["symbol"], length, int(query["start"]), limit)][
                    ::-1
                ]
        # The perpetuals have the same ids as the spot pairs, and other prices.
        assert query.get("category", self.category) == self.category
        result = {"category": self.category, "list": rows}
        return {"retCode": 0, "retMsg": "OK", "result": result, "time": venue.told_time()}

    def subscribed(self, frame):
        if frame["op"] == "ping":
            return [], [{"success": True, "ret_msg": "pong", "op": "ping"}]
        if len(frame["args"]) > 10:
            return [], [self.refusal]
        reply = {"success": True, "ret_msg": "subscribe", "req_id": frame["req_id"], "op": "subscribe"}
        return [topic.partition(".")[2] for topic in frame["args"]], [reply]

    def trades(self, market_id, trades):
        data = [
            {"T": t.time, "s": market_id, "S": "Buy", "v": str(t.size), "p": str(t.price), "i": str(t.id)}
            for t in trades
        ]
        return [{"topic": f"publicTrade.{market_id}", "type": "snapshot", "ts": trades[-1].time, "data": data}]


class Kraken:
    hosts = ("api.kraken.com", "ws.kraken.com")
    separator = ""
    unknown_symbol = 200, {"error": ["EQuery:Unknown asset pair"]}
    error_in_200 = {"error": ["EGeneral:Too many requests"]}
    refusal = {"error": "Exceeded msg rate", "method": "subscribe", "success": False}

    def rest(self, venue, path, query):
        return {"error": [], "result": self.result(venue, path.removeprefix("0/public/"), query)}

    def result(self, venue, path, query):
        match path:
            case "Time":
                return {"unixtime": venue.told_time() // SECOND}
            case "Assets":
                return {a: {"altname": a, "decimals": 8, "status": "enabled"} for a in (*venue.listed(), venue.quote)}
            case "AssetPairs":
                return {
                    venue.id_of(asset): {"altname": venue.id_of(asset), "wsname": f"{asset}/{venue.quote}"}
                    | {"base": asset, "quote": venue.quote, "pair_decimals": 5, "lot_decimals": 8}
                    | {"status": "cancel_only" if asset in venue.halted else "online"}
                    for asset in venue.listed()
                }
            case "Ticker":
                return {venue.id_of(a): {"v": ["0", str(venue.traded[a])], "p": ["1", "1"]} for a in venue.listed()}
            case "OHLC":
                # Only the newest 720 exist, whatever is asked for.
                length = int(query["interval"]) * MINUTE
                since = max(int(query["since"]) * SECOND + 1, (venue.now() // length - 719) * length)
                rows = venue.candles(query["pair"], length, since, 720)
                return {query["pair"]: [[r[0] // SECOND, *words(r[1:5]), "0", str(r[5]), 9] for r in rows], "last": 0}

    def subscribed(self, frame):
        if frame["method"] == "ping":
            return [], [{"method": "pong"}]
        symbols = frame["params"]["symbol"]
        replies = [
            {"method": "subscribe", "success": True, "result": {"channel": "trade", "symbol": s}} for s in symbols
        ]
        return [symbol.replace("/", "") for symbol in symbols], replies

    def trades(self, market_id, trades):
        symbol = market_id.removesuffix("USDT") + "/USDT"
        data = [
            {"symbol": symbol, "side": "buy", "price": t.price, "qty": t.size, "ord_type": "limit"}
            | {"trade_id": t.id, "timestamp": format_time(t.time)}
            for t in trades
        ]
        return [{"channel": "trade", "type": "update", "data": data}]


class Coinbase:
    hosts = ("api.coinbase.com", "advanced-trade-ws.coinbase.com")
    separator = "-"
    unknown_symbol = 400, {"error": "INVALID_ARGUMENT", "message": "ProductID is invalid"}
    error_in_200 = {"error": "internal", "error_description": "Something went wrong"}
    refusal = {"type": "error", "message": "failure to subscribe"}
    lengths = {"ONE_MINUTE": MINUTE, "ONE_HOUR": HOUR, "TWO_HOUR": 2 * HOUR}

    def rest(self, venue, path, query):
        match path.removeprefix("api/v3/brokerage/market/").split("/"):
            case ["v2", "time"]:
                return {"data": {"epoch": venue.told_time() // SECOND}}
            case ["v2", *_]:
                return {"data": []}
            case ["products"]:
                assets = [] if query.get("product_type") == "FUTURE" else venue.listed()
                return {"products": [self.product(venue, asset) for asset in assets]}
            case ["products", market_id, "candles"]:
                since, until = int(query["start"]) * SECOND, int(query["end"]) * SECOND
                rows = venue.candles(market_id, self.lengths[query["granularity"]], since, 350, until + 1)
                fields = ("start", "open", "high", "low", "close", "volume")
                return {
                    "candles": [dict(zip(fields, words([r[0] // SECOND, *r[1:]]), strict=True)) for r in rows[::-1]]
                }

    def product(self, venue, asset):
        return {
            "product_id": venue.id_of(asset),
            "product_type": "SPOT",
            "base_currency_id": asset,
            "quote_currency_id": venue.quote,
            "trading_disabled": asset in venue.halted,
            "price": "1",
            "volume_24h": str(venue.traded[asset]),
        }

    def subscribed(self, frame):
        asked = frame["product_ids"] if frame["channel"] == "market_trades" else []
        return asked, [{"channel": "subscriptions", "events": [{"subscriptions": {frame["channel"]: asked}}]}]

    def trades(self, market_id, trades):
        data = [
            {"product_id": market_id, "trade_id": str(t.id), "price": str(t.price), "size": str(t.size)}
            | {"side": "BUY", "time": format_time(t.time)}
            for t in reversed(trades)
        ]
        return [{"channel": "market_trades", "events": [{"type": "update", "trades": data}]}]


DIALECTS = {"binance": Binance(), "okx": Okx(), "bybit": Bybit(), "kraken": Kraken(), "coinbase": Coinbase()}
