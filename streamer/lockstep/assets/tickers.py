"""The tickers that Lockstep knows without being told."""


def _tickers(text: str) -> tuple[str, ...]:
    return tuple(text.split())


DOLLARS = _tickers("USDT USD USDC FDUSD BUSD TUSD")
CURRENCIES = _tickers(
    "USD EUR GBP JPY CHF CAD AUD NZD SEK NOK DKK PLN CZK HUF TRY BRL MXN ZAR KRW CNY CNH HKD SGD INR RUB"
)
QUOTES = (*DOLLARS, *_tickers("EUR GBP JPY TRY BRL KRW AUD CAD CHF BTC XBT ETH BNB"))
"""What a pair may end in when no slash divides it."""

PEGGED = (
    *_tickers("USDT USDC BUSD TUSD USDP FDUSD DAI SUSD USDS USDE USD1 RLUSD PYUSD BFUSD XUSD USDD USDG GUSD U RWUSD"),
    *_tickers("USD EUR EURI EURC EURT AEUR GBP AUD CAD CHF JPY TRY BRL BRZ KGST"),
    *_tickers("PAXG XAUT"),
)
REFERENCE_COINS = _tickers("USDC FDUSD USDT DAI TUSD")
"""In order of preference."""
WRAPPED = _tickers("WBTC WETH WBETH BETH STETH WSTETH CBETH CBBTC BNSOL")
# Binance adds B to a stock's ticker, and Bybit X. The ending alone proves nothing: BNB, ARB and AVAX are coins.
STOCKS = (
    *_tickers("AAPLB AMDB AMZNB COINB CRCLB GOOGLB INTCB METAB MSFTB MSTRB MUB NFLXB NVDAB PLTRB QQQB SNDKB SOXLB"),
    *_tickers("SPCXB SPYB TSLAB"),
    *_tickers("AAPLX AMZNX COINX CRCLX GOOGLX HOODX MCDX METAX MSTRX NVDAX QQQX SPYX TSLAX"),
)

KRAKEN_TICKERS = {"XBT": "BTC", "XDG": "DOGE"}
FULL_NAMES = {
    "bitcoin": "BTC", "ethereum": "ETH", "tether": "USDT", "tetherusdt": "USDT", "usdcoin": "USDC",
    "binancecoin": "BNB", "binanceusd": "BUSD", "solana": "SOL", "ripple": "XRP", "cardano": "ADA",
    "dogecoin": "DOGE", "tron": "TRX", "polkadot": "DOT", "litecoin": "LTC", "chainlink": "LINK",
    "avalanche": "AVAX", "shibainu": "SHIB", "bitcoincash": "BCH", "stellar": "XLM", "monero": "XMR",
    "uniswap": "UNI", "cosmos": "ATOM", "ethereumclassic": "ETC", "wrappedbitcoin": "WBTC", "paxgold": "PAXG",
    "tethergold": "XAUT", "trueusd": "TUSD",
}  # fmt: skip

WHOLE = frozenset((*PEGGED, *WRAPPED))
"""Among these are TUSD and WBTC, which only look like pairs."""
FAMILIAR = WHOLE | {*FULL_NAMES.values()}
