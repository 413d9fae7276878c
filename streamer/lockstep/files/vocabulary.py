"""What vendors call their columns. Each list is in order of preference, spelled as `plain` leaves a name."""

import re
import unicodedata
from collections.abc import Sequence


def _words(text: str) -> tuple[str, ...]:
    return tuple(text.split())


OPEN_TIME = _words("opentime timeopen starttime timeperiodstart opentimestamp")
CLOSE_TIME = _words("snappedat closetime timeclose endtime timeperiodend closetimestamp")
TIME = (
    *OPEN_TIME,
    *_words("unix unixtimestamp unixtime timestamp transacttime tradetime datetime date time ts t epoch day"),
    *_words("gmttime localtime timeutc dateutc tradedate observationdate datum zeit fecha data 日期 时间 日付 дата"),
    *CLOSE_TIME,
)
ADJUSTED = _words("adjclose adjustedclose closeadj adjusted")
CLOSE = (
    *_words("close closeprice closingprice priceclose closelast closeusd closing pxlast"),
    *_words("schluss schlusskurs zuletzt cierre ultimo dernier cloture fechamento chiusura 收盘 收盘价 終値"),
)
PRICE = _words("price lastprice last priceusd priceusdt tradeprice px kurs preis precio prix цена")
OPEN = _words("open openprice priceopen eroffn eroffnung erster apertura ouv abertura 开盘 始値")
HIGH = _words("high highprice pricehigh hoch maximo maxima plushaut massimo 最高 高値")
LOW = _words("low lowprice pricelow tief minimo minima plusbas 最低 安値")
QUOTE_VOLUME = _words("quotevolume quoteassetvolume volumequote quoteqty turnover totalvolume volumeto cost")
VOLUME = _words("volume vol basevolume volumefrom volumetraded volumen 成交量")
SIZE = _words("size amount qty quantity")
MARKET_VALUE = _words("marketcap marketcaps mcap")
ASSET = _words("symbol ticker pair asset coin instrument tic sym productid tradingpair instid symbolid token")
VAGUE_ASSET = _words("code name currency market slug coinid id series variable stock")
"""These name the asset only in a table that has several."""
COUNTER = _words("index unnamed0 id sno no row n indexlevel0")

TRADED_SUFFIX = " quote_volume"
"""Follows an asset's name over its traded values, in the wide files that Lockstep writes."""


def plain(name: str) -> str:
    """A column's name without case, accents, punctuation, a leading number or a unit in brackets."""
    bare = re.sub(r"^\d+\. |(?<=\S)\s*[(\[].*[)\]]\s*$", "", name)
    letters = "".join(c for c in unicodedata.normalize("NFKD", bare.casefold()) if not unicodedata.combining(c))
    return re.sub(r"[\W_]", "", letters)


def find(names: Sequence[str], words: Sequence[str]) -> list[int]:
    """The positions of the plain names that are among `words`, best first."""
    return sorted((at for at, name in enumerate(names) if name in words), key=lambda at: words.index(names[at]))


def is_total(cell: str) -> bool:
    return bool(re.match(r"\s*(?i:(grand |sub)?totals?\b|summe\b|gesamt\b)|\s*[Ss]um\W*$", cell))
