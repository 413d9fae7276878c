"""The real panels on which the signals are judged, with their 20 large coins."""

from functools import cache

from lockstep.files.read import read_files
from tests.support.outside import shared_data

YEARS = {
    2020: "BTC ETH XRP BCH LTC BNB EOS ADA LINK XLM XMR TRX XTZ ETC ATOM ZEC VET DOGE THETA ALGO",
    2021: "BTC ETH XRP DOT LTC BCH ADA BNB LINK XLM XMR EOS TRX THETA XEM ATOM XTZ VET UNI FIL",
    2022: "BTC ETH BNB XRP ADA DOGE SOL DOT LTC LINK TRX AVAX ATOM UNI ETC XLM BCH FIL NEAR AAVE",
    2024: "BTC ETH BNB SOL XRP ADA AVAX DOGE DOT TRX LINK SHIB LTC ICP BCH UNI ATOM XLM NEAR INJ",
}
MONTHS = ("2020-06", "2021-04", "2021-05", "2021-06", "2023-04")


@cache
def real_panel(name):
    return read_files([shared_data(f"{name}.csv.gz")]).panel


def year_panel(year, *more):
    return real_panel(f"crypto_1h_{year}_binance_close").select([*YEARS[year].split(), *more])


def month_panel(month):
    return real_panel(f"crypto_1m_{month}_binance_close")
