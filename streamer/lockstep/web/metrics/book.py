"""The book."""

from collections.abc import Iterator

from lockstep.snapshot.book import Betas, Book, Position
from lockstep.snapshot.snapshot import Snapshot
from lockstep.web.metrics.metric import Metric, Sample

_BETA = ("to", "days")

CURRENCY = Metric("book_info", "1, with the currency that every amount of the book is in.", ("currency",))
VALUE = Metric("book_value", "Net value: positions other than perpetuals, cash, and the perpetuals' profit.")
EXPOSURE = Metric("book_exposure", "The `long` and `short` positions, and their sum, `gross`.", ("side",))
CASH = Metric("book_cash", "Cash, as stated in the holdings.")
PROFIT = Metric("book_profit", "Profit, or loss if negative, over the last `day`, `week` or `window`.", ("over",))
DRAWDOWN = Metric("book_drawdown_ratio", "How far net value is below its high in the window, as a share of that high.")
DRAWDOWN_AMOUNT = Metric("book_drawdown_amount", "The same in money.")
VOLATILITY = Metric("book_volatility_ratio", "Yearly volatility, as a share of net value.")
BETS = Metric("book_effective_bets", "How many equal, independent risks the holdings amount to.")
MISSING = Metric("book_missing_assets", "Holdings that have never had a price, and are in no figure.")
OLD = Metric("book_old_prices", "Holdings that are kept at a price which is not a present one.")
VAR = Metric("book_var", "The next day's value at risk, at the level `0.99` or `0.95`.", ("level",))
ES = Metric("book_expected_shortfall", "The mean loss on the days that pass it.", ("level",))
VAR_WORST = Metric(
    "book_var_worst_correlations", "The 99% value at risk with the correlations of the market's worst days."
)
VAR_ORDINARY = Metric("book_var_ordinary_correlations", "The same with those of ordinary days.")
DAYS = Metric("book_backtest_forecasts", "Days on which the value at risk has been judged.")
BREACHES = Metric("book_backtest_breaches", "Those on which the loss was greater.", ("level",))
P_VALUE = Metric("book_backtest_p_value", "Of the test of `kupiec` or `christoffersen`.", ("level", "test"))
BETA = Metric("book_beta", "Net value's beta to `btc` or the `market`, on `ordinary` days or the `worst`.", _BETA)
BETA_EXPOSURE = Metric("book_beta_exposure", "The same in money.", _BETA)
WHAT_IF = Metric("book_what_if_profit", "Profit after each move in `book.what_if`.", ("shock",))
PAST_FALL = Metric("book_past_fall_profit", "Today's positions' profit through the market's deepest falls.", ("began",))
POSITION = Metric("book_position_value", "Units times price.", ("asset",))
WEIGHT = Metric("book_weight_ratio", "The same as a share of net value.", ("asset",))
POSITION_PROFIT = Metric("book_position_profit", "A position's profit over the `day` or `window`.", ("asset", "over"))
RISK_SHARE = Metric("book_risk_share_ratio", "A position's share of the variance over the window.", ("asset",))
POSITION_VAR = Metric("book_position_var", "A position's part of the 99% value at risk.", ("asset",))
POSITION_BETA = Metric("book_position_beta", "The beta of a position's asset.", ("asset", *_BETA))
PRICE_AGE = Metric("book_price_age_seconds", "How long before the newest close a position's price stood.", ("asset",))


def samples(snapshot: Snapshot) -> Iterator[Sample]:
    if book := snapshot.book:
        yield from _worth(book)
        yield from _risk(book)
        for position in book.positions:
            yield from _position(position, snapshot.time.timestamp() + snapshot.bar_seconds)


def _worth(book: Book) -> Iterator[Sample]:
    yield CURRENCY(1, book.currency)
    yield VALUE(book.value)
    yield from (EXPOSURE(getattr(book, side), side) for side in ("long", "short", "gross"))
    yield CASH(book.cash)
    yield from (PROFIT(getattr(book, f"profit_{over}"), over) for over in ("day", "week", "window"))
    yield DRAWDOWN(book.drawdown)
    yield DRAWDOWN_AMOUNT(book.drawdown_amount)
    yield MISSING(len(book.missing))
    yield OLD(sum(position.price_note is not None for position in book.positions))


def _risk(book: Book) -> Iterator[Sample]:
    yield VOLATILITY(book.volatility)
    yield BETS(book.effective_bets)
    if risk := book.risk:
        yield from (VAR(risk.var, 0.99), VAR(risk.var_95, 0.95), ES(risk.es, 0.99), ES(risk.es_95, 0.95))
    if worst := book.worst_days:
        yield from (VAR_WORST(worst.var), VAR_ORDINARY(worst.var_ordinary))
    yield DAYS(book.backtest[0].days if book.backtest else 0)
    for record in book.backtest:
        yield BREACHES(record.breaches, record.level)
        yield P_VALUE(record.kupiec_p, record.level, "kupiec")
        yield P_VALUE(record.christoffersen_p, record.level, "christoffersen")
    yield from _betas(BETA, book.betas)
    yield from _betas(BETA_EXPOSURE, book.beta_exposures)
    yield from (WHAT_IF(each.profit, each.shock) for each in book.what_if)
    yield from (PAST_FALL(fall.profit, f"{fall.start:%Y-%m-%d %H:%M}") for fall in book.past_falls)


def _position(position: Position, close: float) -> Iterator[Sample]:
    asset = position.asset
    yield POSITION(position.value, asset)
    yield WEIGHT(position.weight, asset)
    yield POSITION_PROFIT(position.profit_day, asset, "day")
    yield POSITION_PROFIT(position.profit_window, asset, "window")
    yield RISK_SHARE(position.risk_share, asset)
    yield POSITION_VAR(position.var, asset)
    yield from _betas(POSITION_BETA, position.betas, asset)
    yield PRICE_AGE(close - position.price_time.timestamp() if position.price_note else 0, asset)


def _betas(metric: Metric, betas: Betas, *labels: str) -> Iterator[Sample]:
    for to in ("btc", "market"):
        yield metric(getattr(betas, to), *labels, to, "ordinary")
        yield metric(getattr(betas, f"{to}_worst"), *labels, to, "worst")
