"""Names for a file's assets, which unlike a config's are read in one another's light."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence

from lockstep.assets.spelling import Spelling, pairs_in, read_name, ticker_of
from lockstep.assets.tickers import CURRENCIES, DOLLARS, FAMILIAR, FULL_NAMES, QUOTES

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
    names_an_asset = folder.isupper() or "=" in folder or FULL_NAMES.get(folder.lower(), folder.upper()) in FAMILIAR
    for text in (stem, folder) if names_an_asset or _pairs(folder) else (stem,):
        tokens: list[str] = re.findall(r"[^\W_]+", text.upper())
        for at, token in enumerate(tokens):
            if at and token in QUOTES and (token not in FULL_NAMES.values() or tokens[at - 1] in FAMILIAR | {"XBT"}):
                base = tokens[at - 1]
                if not _NOT_A_NAME.fullmatch(base) and (token in DOLLARS or not _is_quoted(tokens, at)):
                    return f"{FULL_NAMES.get(base.lower(), base)}-{token}"
            # MetaTrader adds the bar's minutes.
            if _pairs(pair := re.sub(r"(?<=[A-Z]{6})\d+$", "", token)):
                return pair
        if name := re.sub(r"[-_ ,.]{2,}", " ", _NOT_A_NAME.sub("", text)).strip("-_ ,."):
            return name
    return stem


def _is_quoted(tokens: list[str], at: int) -> bool:
    return at + 1 < len(tokens) and tokens[at + 1] in QUOTES


def asset_names(written: Iterable[str], keep: Sequence[str] = (), own: Sequence[str] = ()) -> dict[str, str]:
    """The asset that each spelling stands for. Names in `keep`, and any that are not understood, stay as written.

    Pairs lose the commonest quote currency, with all dollars counted as one. Other pairs keep theirs, as in
    ETH/BTC, and so does a pair of two currencies, or EURUSD would be taken for a token pegged to the euro.
    Lockstep's `own` names are not shortened.
    """
    restored = {name: own_name(name) for name in own if name not in keep}
    tidied = {name: name if name in keep else restored.get(name) or _tidy(name) for name in written}
    names = _understood(list(dict.fromkeys(tidied.values())), {*keep, *restored.values()})
    return {name: names[tidy] for name, tidy in tidied.items()}


def held_names(rows: Sequence[tuple[str, float]], shorten: bool) -> dict[str, str]:
    """The asset that each spelling in rows of holdings stands for. A name keeps its exchange and its contract.

    To `shorten` is to take BTC-USD for BTC, as portfolio trackers mean it: a pair loses a dollar, or the national
    currency that most rows have. It never sets a long against a short.
    """
    tidied = {name: _tidy(name) for name, _ in rows}
    spellings = list(dict.fromkeys(tidied.values()))
    pairs = {name: pair for name, pair in _read_as_pairs(spellings, len(spellings)).items() if shorten}
    shares = Counter(pair.quote for pair in pairs.values())
    money = {*DOLLARS, *(quote for quote in CURRENCIES if 2 * shares[quote] > len(spellings))}
    spot = [(said.base, units) for name, units in rows if not (said := read_name(tidied[name])).perpetual]
    both_ways = {base for base, units in spot if units > 0} & {base for base, units in spot if units < 0}
    names = {name: _plain(name, among_tickers=True) for name in spellings} | {
        name: pair.base
        for name, pair in pairs.items()
        if pair.quote in money and not (pair.exchange or pair.perpetual or pair.base in both_ways)
    }
    return {name: names[tidy] for name, tidy in tidied.items()}


def own_name(name: str) -> str:
    """A name that Lockstep wrote, as it was before a spreadsheet or its user changed the case."""
    name = _tidy(name)
    exchange = read_name(name).exchange
    return exchange + name[len(exchange) :].upper()


def _tidy(name: str) -> str:
    shown = re.sub(r"\x1b\[[\d;]*m", "", unicodedata.normalize("NFKC", name))
    shown = re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", shown).strip()
    # An apostrophe is how a name that looks like a formula is written for a spreadsheet.
    return re.sub(r"^'(?=\s*[=+@-])|(?<=\w)\.$", "", shown)


def _understood(spellings: list[str], keep: set[str]) -> dict[str, str]:
    pairs = _read_as_pairs([name for name in spellings if name not in keep], len(spellings))
    tickers = any(name.upper() in FAMILIAR or read_name(name).of_currencies for name in spellings)
    found = {name: name if name in keep else _plain(name, tickers) for name in spellings if name not in pairs}
    # A perpetual beside its spot market is another asset.
    spot = {*found.values(), *(pair[:2] for pair in pairs.values() if not pair.perpetual)}
    found |= {name: name for name, pair in pairs.items() if pair.perpetual and {pair.base, pair[:2]} & spot}
    # So are dated contracts, and one pair on two exchanges.
    places = Counter(market for market, exchange in {(pair[:2], pair.exchange) for pair in pairs.values()} if exchange)
    found |= {name: name for name, p in pairs.items() if "-" in p.settle or (p.exchange and places[p[:2]] > 1)}
    found |= _without_usual_quote({name: pair for name, pair in pairs.items() if name not in found})
    first_spelling: dict[str, str] = {}
    return {name: first_spelling.setdefault(found[name].casefold(), found[name]) for name in spellings}


def _plain(name: str, among_tickers: bool) -> str:
    ticker = ticker_of(name)
    return ticker if ticker != name.upper() or (among_tickers and name.isascii() and name.isalnum()) else name


def _read_as_pairs(names: Sequence[str], among: int) -> dict[str, Spelling]:
    """Where a name can be split in two ways, as BNBUSD can, the other names' quote currencies decide."""
    options = {name: found for name in names if (found := _pairs(name))}
    support = Counter(pair.quote for found in options.values() for pair in found)
    pairs = {
        name: max(found, key=lambda p: (p.base in FAMILIAR, support[p.quote], len(p.base) > 2, len(p.quote)))
        for name, found in options.items()
    }
    if 2 * len(pairs) > among:
        return pairs
    if 2 * len(pairs) == among:
        return {name: pair for name, pair in pairs.items() if read_name(name).quote}
    # Among plain tickers, GBTC and LUSD are tickers too.
    return {name: pair for name, pair in pairs.items() if not name.isalnum() or pair.base in FAMILIAR}


def _without_usual_quote(pairs: dict[str, Spelling]) -> dict[str, str]:
    ranked = [quote for quote, _ in Counter(pair.quote for pair in pairs.values()).most_common()]
    usual = [quote for quote in ranked if quote == ranked[0] or {quote, ranked[0]} <= set(DOLLARS)]
    quoted = {pair[:2] for pair in pairs.values()}
    shortened = {base: next((quote for quote in usual if (base, quote) in quoted), None) for base, _ in quoted}
    return {name: p.base if p.quote == shortened[p.base] else f"{p.base}/{p.quote}" for name, p in pairs.items()}


def _pairs(name: str) -> list[Spelling]:
    """None for an exchange rate, or for a name such as kraken:XMR/USD, which Lockstep has given."""
    pairs = [pair for pair in pairs_in(name) if pair.quote in QUOTES and re.fullmatch("[A-Z0-9]+", pair.base)]
    return [] if re.match(r"[a-z0-9]+:", name) or any(pair.of_currencies for pair in pairs) else pairs
