"""Assets' names as the rest of Lockstep knows them: BTC for BTCUSDT, btc-usd, XBT/USD and Bitcoin."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence

from lockstep.settings.members import MemberSettings

_DOLLARS = ("USDT", "USD", "USDC", "FDUSD", "BUSD", "TUSD")
_FIAT = "USD EUR GBP JPY CHF CAD AUD NZD SEK NOK DKK PLN CZK HUF TRY BRL MXN ZAR KRW CNY CNH HKD SGD INR RUB".split()  # noqa: SIM905
_QUOTES = (*_DOLLARS, "EUR", "GBP", "JPY", "TRY", "BRL", "KRW", "AUD", "CAD", "CHF", "BTC", "XBT", "ETH", "BNB")
_KRAKEN = {"XBT": "BTC", "XDG": "DOGE"}
_COINS = {
    "bitcoin": "BTC", "ethereum": "ETH", "tether": "USDT", "tetherusdt": "USDT", "usdcoin": "USDC",
    "binancecoin": "BNB", "binanceusd": "BUSD", "solana": "SOL", "ripple": "XRP", "cardano": "ADA",
    "dogecoin": "DOGE", "tron": "TRX", "polkadot": "DOT", "litecoin": "LTC", "chainlink": "LINK",
    "avalanche": "AVAX", "shibainu": "SHIB", "bitcoincash": "BCH", "stellar": "XLM", "monero": "XMR",
    "uniswap": "UNI", "cosmos": "ATOM", "ethereumclassic": "ETC", "wrappedbitcoin": "WBTC", "paxgold": "PAXG",
    "tethergold": "XAUT", "trueusd": "TUSD",
}  # fmt: skip
_WHOLE = {*MemberSettings().pegged, *MemberSettings().wrapped}
"""Tickers such as TUSD and WBTC, which only look like pairs."""
_FAMILIAR = {*_COINS.values(), *_WHOLE}

_PERPETUAL = re.compile(r"(:[A-Z]+|\.P|[-_]?(PERP|SWAP))$")
_NOT_A_NAME = re.compile(
    r"(?<![^\W_])("
    r"(\d\d?[-_.]){0,2}(19|20)\d\d([-_.]?\d\d?){0,2}(_to)?|\d+(m|min|h|d|w)|daily|hourly|minute|weekly|max|part[-_]?\d+"
    r"|historical|history|data|prices?|ohlcv?t?|candles|klines|(agg)?trades|spot|futures|export"
    r"|all|graph|historische|daten|dados|datos|históricos"
    r"|binance(?! (coin|usd))|kraken|coinbase|bitstamp|bitfinex|bybit|okx|kucoin|yahoo|yfinance|coingecko"
    r"|coinmarketcap|investing|tradingview|freqtrade|tardis|cryptodatadownload"
    r")(?![^\W_])|^coin_(?=[a-z]{3})|^(symbol|ticker|asset|pair)=|\(\d+\)",
    re.IGNORECASE,
)


def name_in_path(stem: str, folder: str) -> str:
    """The pair or name that a file is called after, or else its folder, without vendors, bar lengths and dates."""
    if re.fullmatch("[A-Z]{1,5}", stem):
        return stem
    if from_tradingview := re.fullmatch(r"[A-Z_]+_([A-Z\d.!]+), \w+( \(\d+\))?", stem):
        return from_tradingview[1]
    names_an_asset = folder.isupper() or "=" in folder or _COINS.get(folder.lower(), folder.upper()) in _FAMILIAR
    for text in (stem, folder) if names_an_asset or _splits(folder) else (stem,):
        tokens: list[str] = re.findall(r"[^\W_]+", text.upper())
        for at, token in enumerate(tokens):
            if at and token in _QUOTES and (token not in _COINS.values() or tokens[at - 1] in _FAMILIAR | {"XBT"}):
                base = tokens[at - 1]
                if not _NOT_A_NAME.fullmatch(base) and (token in _DOLLARS or not _is_quoted(tokens, at)):
                    return f"{_COINS.get(base.lower(), base)}-{token}"
            # MetaTrader adds the bar's minutes.
            if _splits(pair := re.sub(r"(?<=[A-Z]{6})\d+$", "", token)):
                return pair
        if name := re.sub(r"[-_ ,.]{2,}", " ", _NOT_A_NAME.sub("", text)).strip("-_ ,."):
            return name
    return stem


def _is_quoted(tokens: list[str], at: int) -> bool:
    return at + 1 < len(tokens) and tokens[at + 1] in _QUOTES


def asset_names(written: Iterable[str], keep: Sequence[str] = ()) -> dict[str, str]:
    """The asset that each spelling stands for. Names in `keep`, and any that are not understood, stay as written.

    Pairs lose the commonest quote currency, with all dollars counted as one. Other pairs keep theirs, as in
    ETH/BTC, and so does a pair of two currencies, or EURUSD would be taken for a token pegged to the euro.
    """
    tidied = {name: name if name in keep else _tidy(name) for name in written}
    names = _understood(list(dict.fromkeys(tidied.values())), keep)
    return {name: names[tidy] for name, tidy in tidied.items()}


def _tidy(name: str) -> str:
    shown = re.sub(r"\x1b\[[\d;]*m", "", unicodedata.normalize("NFKC", name))
    shown = re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", shown).strip()
    # An apostrophe is how a name that looks like a formula is written for a spreadsheet.
    return re.sub(r"^'(?=\s*[=+@-])|(?<=\w)\.$", "", shown)


def _understood(spellings: list[str], keep: Sequence[str]) -> dict[str, str]:
    options = {name: [] if name in keep else _splits(name) for name in spellings}
    support = Counter(quote for splits in options.values() for _, quote in splits)
    pairs = {
        name: max(splits, key=lambda pair: (pair[0] in _FAMILIAR, support[pair[1]], len(pair[0]) > 2, len(pair[1])))
        for name, splits in options.items()
        if splits
    }
    if 2 * len(pairs) < len(spellings):
        # Among plain tickers, GBTC and LUSD are tickers too.
        pairs = {name: pair for name, pair in pairs.items() if not name.isalnum() or pair[0] in _FAMILIAR}
    # A perpetual future beside its spot market is another asset.
    spot = {pair for name, pair in pairs.items() if not _PERPETUAL.search(name)}
    pairs = {name: pair for name, pair in pairs.items() if not (_PERPETUAL.search(name) and pair in spot)}
    ranked = [quote for quote, _ in Counter(quote for _, quote in pairs.values()).most_common()]
    usual = [quote for quote in ranked if quote == ranked[0] or {quote, ranked[0]} <= set(_DOLLARS)]
    quoted = set(pairs.values())
    tickers = any(name.upper() in _FAMILIAR or _are_currencies(name[:3], name[3:]) for name in spellings)
    names, first_spelling = {}, dict[str, str]()
    for name in spellings:
        if name in pairs:
            base, quote = pairs[name]
            shortened = next((other for other in usual if (base, other) in quoted), None)
            found = base if quote == shortened else f"{base}/{quote}"
        elif name in keep:
            found = name
        else:
            coin = None if name.isupper() and len(name) < 6 else _COINS.get(re.sub(r"[\W_]", "", name.lower()))
            found = coin or _KRAKEN.get(name.upper(), name)
            found = found.upper() if tickers and found.isascii() and found.isalnum() else found
        names[name] = first_spelling.setdefault(found.casefold(), found)
    return names


def _are_currencies(base: str, quote: str) -> bool:
    return base.upper() in _FIAT and quote.upper() in _FIAT


def _splits(name: str) -> list[tuple[str, str]]:
    """Each way to read a name as a base and a quote currency."""
    text = re.sub(r"^[A-Z]+:(?=.{5})", "", _PERPETUAL.sub("", name)).upper()
    text = re.sub(r"^X([A-Z]{3})Z(USD|EUR|GBP|CAD|JPY)$", r"\1\2", text)
    text = re.sub(r" ?\((\w+)\)$", r"/\1", text)
    if text in _WHOLE:
        return []
    found = []
    for quote in _QUOTES:
        if match := re.fullmatch(rf"([A-Z0-9]+)([-_/ ]?){quote}", text):
            base = match[1]
            if _are_currencies(base, quote):
                return []
            if match[2] or len(base) > 1 or quote == "USDT":
                found.append((_KRAKEN.get(base, base), _KRAKEN.get(quote, quote)))
    return found
