"""One row for each of an asset's bars, out of files that may repeat or contradict each other."""

from collections.abc import Sequence

import numpy as np

from lockstep.errors import UserError
from lockstep.files.account import Account
from lockstep.files.hints import Hints
from lockstep.files.series import Series, Sheet
from lockstep.times import format_time

# Closer prices differ only by rounding.
_SAME_PRICE = 1e-4

# More disagreements than this share are two different markets, and not a few unfinished bars.
_MOST_UNFINISHED = 0.2


def merge(found: Sequence[tuple[Sheet, Series]], hints: Hints, account: Account) -> Series:
    """In time order. Of two rows that disagree, the one with more volume is the finished bar."""
    joined = Series.joined([series for _, series in found])
    order = np.argsort(joined.times, kind="stable")
    series = joined.take(order)
    leads = np.diff(series.times, prepend=series.times[:1] - 1) != 0
    if leads.all():
        return series
    sheet_of = np.repeat(np.arange(len(found)), [len(part) for _, part in found])[order]

    def place(row: int) -> str:
        return found[int(sheet_of[row])][0].table.place(series.lines[row])

    firsts, bar_of = np.flatnonzero(leads), np.cumsum(leads) - 1
    if hints.duplicates:
        sentence = f"Left out {{:,}} rows as duplicates, keeping the {hints.duplicates} for each bar"
        account.tally(sentence, len(series) - len(firsts), place(int(leads.argmin())))
        return series.take(firsts if hints.duplicates == "first" else np.append(firsts[1:], len(series)) - 1)
    traded = np.nan_to_num(series.traded)
    nearly_most = traded >= 0.99 * np.maximum.reduceat(traded, firsts)[bar_of]
    kept = np.minimum.reduceat(np.where(nearly_most, np.arange(len(series)), len(series)), firsts)
    differs = ~np.isclose(series.closes, series.closes[kept[bar_of]], rtol=_SAME_PRICE, atol=0)
    # A rounded copy has the same volume, and a price that agrees to four digits.
    rounded = (traded > 0) & np.isclose(series.closes, series.closes[kept[bar_of]], rtol=10 * _SAME_PRICE, atol=0)
    differs &= ~(nearly_most & rounded)
    unfinished = ~nearly_most & (np.abs(series.closes - series.closes[kept[bar_of]]) < np.abs(series.closes) / 2)
    unsettled = differs if differs.sum() > max(1, _MOST_UNFINISHED * len(firsts)) else differs & ~unfinished
    if unsettled.any():
        row = int(unsettled.argmax())
        other = int(kept[bar_of[row]])
        raise UserError(
            f"{series.asset!r} has two prices for {format_time(int(series.times[row]))}: {series.closes[other]:.10g} "
            f"({place(other)}) and {series.closes[row]:.10g} ({place(row)}). Keep one with --duplicates first or "
            "--duplicates last. If they are different assets, give them different names or use --asset-column; "
            "if the clocks went back, use --timezone."
        )
    repeated = ~differs
    repeated[kept] = False
    for sentence, rows in (
        ("Left out {:,} rows as duplicates", repeated),
        ("Left out {:,} rows as unfinished duplicates, with another price and less volume", differs),
    ):
        if rows.any():
            account.tally(sentence, int(rows.sum()), place(int(rows.argmax())))
    return series.take(kept)
