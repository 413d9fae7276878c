"""The book: what it is worth, every position, and what it might lose."""

from collections.abc import Iterator

from rich.console import RenderableType

from lockstep.cli.summary.layout import heading, note, table
from lockstep.snapshot.book import Betas, Book, Position
from lockstep.snapshot.snapshot import Snapshot
from lockstep.wording import amount_in_words, counted, figure, money, signed_percent, some_of

_NOT_KNOWN = {"risk": "value at risk", "worst_days": "figure for the worst days"}


def describe(snapshot: Snapshot) -> Iterator[RenderableType]:
    if not (book := snapshot.book):
        if trouble := snapshot.unavailable.get("book"):
            yield heading("Book")
            yield f"There is no book: {trouble.reason}."
        return
    yield heading("Book")
    yield from _worth(book)
    yield from _positions(book)
    yield from _risk(book)
    yield from _hedge(book)
    yield from _scenarios(book)
    for part, reason in book.withheld.items():
        yield note(f"There is no {_NOT_KNOWN[part]}: it {reason}.")


def _amount(amount: float | None, signed: bool = False) -> str:
    return "-" if amount is None else amount_in_words(amount, signed)


def _share(share: float | None) -> str:
    return "-" if share is None else f"{share:z.1%}"


def _worth(book: Book) -> Iterator[RenderableType]:
    currency, share = book.currency, "" if book.drawdown is None else f"{book.drawdown:.1%}, or "
    high = f"{share}{money(book.drawdown_amount, currency)} below" if book.drawdown_amount else "at"
    yield f"Net value {money(book.value, currency)}: {high} its high of the last {counted(book.bars, 'bar')}."
    parts = {"Long": book.long, "short": book.short, "gross": book.gross, "cash": book.cash}
    parts |= {"perpetuals' profit": book.perpetual_profit} if book.perpetual_profit else {}
    yield ", ".join(f"{name} {money(amount, currency)}" for name, amount in parts.items()) + "."
    profits = {"a day": book.profit_day, "a week": book.profit_week, "those bars": book.profit_window}
    known = [f"{money(profit, currency, True)} over {span}" for span, profit in profits.items() if profit is not None]
    yield f"Profit: {', '.join(known)}."


def _positions(book: Book) -> Iterator[RenderableType]:
    def row(each: Position) -> tuple[str, ...]:
        price = figure(each.price, 6) + "*" * bool(each.price_note)
        amounts = _amount(each.value), _share(each.weight), _amount(each.profit_day, True)
        return each.asset, figure(each.units, 8), price, *amounts

    if book.positions:
        header = (f"in {book.currency}", "units", "price", "exposure", "of net", "day's profit")
        yield table(header, map(row, book.positions))
    yield from (f"* The price of {each.asset} is {each.price_note}." for each in book.positions if each.price_note)
    if book.missing:
        yield f"Left out of every figure: {', '.join(f'{asset} ({why})' for asset, why in book.missing.items())}."
    if any(each.perpetual for each in book.positions):
        yield note("A perpetual's exposure is no part of net value.")


def _risk(book: Book) -> Iterator[RenderableType]:
    if not (risk := book.risk) or not book.positions:
        return
    yield heading("Risk over the next day")
    records = {record.level: record for record in book.backtest}

    def row(level: float, var: float, es: float) -> tuple[str, ...]:
        each = records.get(level)
        judged = (f"{each.breaches} of {each.days}", f"{each.expected:.1f}", f"{each.kupiec_p:.2f}") if each else "---"
        return f"{level:.0%}", _amount(var), _amount(es), *judged

    header = (f"in {book.currency}", "value at risk", "shortfall", "days breached", "expected", "Kupiec's p")
    yield table(header, [row(0.99, risk.var, risk.es), row(0.95, risk.var_95, risk.es_95)])
    if (worst := book.worst_days) and worst.var is not None and worst.var_ordinary is not None:
        yield (
            f"The 99% figure would be {money(worst.var_ordinary, book.currency)} with ordinary correlations, and "
            f"{money(worst.var, book.currency)} with those of the market's worst {worst.count} {worst.unit}s "
            f"of {worst.of:,}."
        )
    volatility = "" if book.volatility is None else f"Yearly volatility is {book.volatility:.0%} of net value. "
    yield f"{volatility}Independent bets: {book.effective_bets:.1f} in {counted(len(book.positions), 'holding')}."


def _hedge(book: Book) -> Iterator[RenderableType]:
    if not book.risk or not book.positions:
        return
    titles = {"btc": "BTC beta", "btc_worst": "worst", "market": "market beta", "market_worst": "worst"}
    keys = [key for key in titles if getattr(book.beta_exposures, key) is not None]

    def betas(found: Betas) -> Iterator[str]:
        return ("-" if (beta := getattr(found, key)) is None else f"{beta:z.2f}" for key in keys)

    rows = [(each.asset, _amount(each.var), _share(each.var_share), *betas(each.betas)) for each in book.positions]
    rows.append(("the book", _amount(book.risk.var), "", *betas(book.betas)))
    if keys:
        rows.append(("  in money", "", "", *(_amount(getattr(book.beta_exposures, key)) for key in keys)))
    yield heading("Where the risk is")
    yield table((f"in {book.currency}", "at risk", "share", *(titles[key] for key in keys)), rows)
    if keys and book.worst_days:
        yield note(f"Each beta is on ordinary {book.worst_days.unit}s, and then on the worst.")
    if old := [each.asset for each in book.positions if each.price_note and each.var]:
        yield note(f"Without a price, a coin counts as moving with the median coin: {some_of(old)}.")


def _scenarios(book: Book) -> Iterator[RenderableType]:
    if not (worst := book.worst_days) or not book.positions:
        return
    yield heading("What if")
    cases = [(each.shock, each.profit) for each in book.what_if if each.profit is not None]
    cases += [
        (f"{fall.start:%Y-%m-%d %H:%M} to {fall.end:%m-%d %H:%M}, market {signed_percent(fall.market)}", fall.profit)
        for fall in book.past_falls
    ]
    yield table(
        ("today's positions, through", f"profit in {book.currency}", "of net"),
        [(case, _amount(p, True), _share(p / book.value if book.value > 0 else None)) for case, p in cases],
    )
    yield from (note(f"{each.shock} is left out: {each.withheld}.") for each in book.what_if if each.withheld)
    if guessed := sorted({*worst.guessed, *(asset for fall in book.past_falls for asset in fall.guessed)}):
        yield note(f"The median coin stands in for {some_of(guessed)} at times when there was no price.")
