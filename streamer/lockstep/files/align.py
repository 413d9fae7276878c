"""Tables' series set on one time axis."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from lockstep.bars.panel import Panel
from lockstep.bars.rule import BarRule
from lockstep.errors import UserError
from lockstep.files.account import Account
from lockstep.files.cadence import Cadence, bar_for_trades, closures, distinct, find_cadence, floor
from lockstep.files.duplicates import merge
from lockstep.files.hints import Hints
from lockstep.files.series import Series, Sheet
from lockstep.times import DAY, MINUTE, SECOND, YEAR, format_duration, format_time, parse_duration
from lockstep.wording import some_of
from lockstep_core.arrays import Ints

MAX_CELLS = 250_000_000
_MOST_EMPTY_ROWS = 2_000_000

# A row or two this far from all the rest have a mistyped year.
_STRAY_GAP = 300 * DAY


def align(sheets: Sequence[Sheet], hints: Hints, account: Account) -> Panel:
    if hints.bar == "rows":
        rows = _merged([(sheet, series) for sheet in sheets for series in sheet.series], hints, account)
        return _uneven_panel(_priced(rows, account), distinct(*(sheet.times for sheet in sheets)))
    rule = _rule(hints.bar) if hints.bar else None
    if rule and rule.sampling != "clock":
        return _trade_bars([series for sheet in sheets for series in sheet.series], rule, account)
    cadences = _cadences(sheets)
    bar = _common_bar(sheets, cadences, rule.size if rule else None)
    # Markets whose days begin at different hours are lined up by the UTC date.
    by_date = (bar == DAY or rule) and _mixed(cadences)
    by_length: dict[int, list[tuple[Sheet, Series]]] = defaultdict(list)
    for sheet, cadence in zip(sheets, cadences, strict=True):
        if cadence:
            for series in _on_opens(sheet, cadence, hints, account):
                moved = replace(series, times=floor(series.times, bar)) if by_date and cadence.bar == bar else series
                by_length[cadence.bar].append((sheet, moved))
    parts = []
    for length, found in by_length.items():
        merged = _merged(found, hints, account)
        parts += [(found[0][0], series if length == bar else _gathered(series, bar)) for series in merged]
    if ticks := [sheet for sheet, cadence in zip(sheets, cadences, strict=True) if cadence is None]:
        made = _trade_bars([series for sheet in ticks for series in sheet.series], BarRule("clock", bar), account)
        parts += [(ticks[0], series) for series in _series_of(made)]
    merged = _priced(_merged(parts, hints, account), account)
    times = _with_outages(distinct(*(series.times for series in merged)), bar, account)
    ends = times + bar
    ends[:-1] = times[1:] if bar >= 28 * DAY else np.minimum(ends[:-1], times[1:])
    return _panel(merged, times, ends)


def _rule(text: str) -> BarRule:
    if text == "refresh":
        return BarRule("refresh")
    if counted := re.fullmatch(r"([1-9]\d{0,8}) ?trades", text):
        return BarRule("trades", int(counted[1]))
    try:
        length = parse_duration(text)
    except ValueError as error:
        raise UserError(f"Bad --bar: {error}.") from None
    if length > YEAR:
        raise UserError(f"Bad --bar: {text} is over a year. Choose a shorter one.")
    return BarRule("clock", length)


def _merged(found: Sequence[tuple[Sheet, Series]], hints: Hints, account: Account) -> list[Series]:
    by_asset: dict[str, list[tuple[Sheet, Series]]] = defaultdict(list)
    for sheet, series in found:
        by_asset[series.asset].append((sheet, series))
    return [merge(parts, hints, account) for parts in by_asset.values()]


def _cadences(sheets: Sequence[Sheet]) -> list[Cadence | None]:
    """None for trades. A table too short to show its own rhythm takes the others'."""
    found = [_cadence(sheet) if len(sheet.times) > 2 else None for sheet in sheets]
    short = [at for at, sheet in enumerate(sheets) if len(sheet.times) <= 2]
    if short:
        times = distinct(*(sheet.times for sheet in sheets))
        usual = next(filter(None, found), None) or (find_cadence(times) if len(times) > 1 else None)
        if len(times) < 2:
            raise UserError(f"{sheets[0].table.path} has only one time, which gives no bar length. Give more rows.")
        for at in short:
            found[at] = usual
    return found


def _cadence(sheet: Sheet) -> Cadence | None:
    cadence = find_cadence(sheet.times)
    if cadence and sheet.may_be_trades and cadence.bar < MINUTE:
        sized = any(not np.isnan(series.traded).all() for series in sheet.series)
        if sized or any(len(distinct(series.times)) < len(series) for series in sheet.series):
            return None
    return cadence


def _mixed(cadences: Sequence[Cadence | None]) -> bool:
    """Whether bars of one length open at different times of day."""
    phases = {_opening(cadence) if cadence else 0 for cadence in cadences}
    return len(phases) > 1 or None in phases


def _ends_a_bar(cadence: Cadence) -> int:
    """What a stamp such as 23:59:59.999 lacks to be the next bar's open, or else 0."""
    lack = 0 if cadence.phase is None else -cadence.phase % min(cadence.bar, MINUTE)
    return lack if lack in (1, SECOND) and cadence.bar >= MINUTE else 0


def _opening(cadence: Cadence) -> int | None:
    return None if cadence.phase is None else (cadence.phase + _ends_a_bar(cadence)) % cadence.bar


def _common_bar(sheets: Sequence[Sheet], cadences: Sequence[Cadence | None], bar: int | None) -> int:
    timed = {cadence: sheet.table.path for sheet, cadence in zip(sheets, cadences, strict=True) if cadence}
    if bar:
        for cadence, path in timed.items():
            if bar % cadence.bar:
                length = format_duration(cadence.bar)
                raise UserError(f"{path} has bars of {length}, so --bar must be a multiple of that.")
        return bar
    if not timed:
        return min(bar_for_trades(sheet.times) for sheet in sheets)
    short, long = min(timed, key=lambda cadence: cadence.bar), max(timed, key=lambda cadence: cadence.bar)
    if short.bar != long.bar:
        raise UserError(
            f"{timed[short]} has bars of {format_duration(short.bar)}, and {timed[long]} has bars of "
            f"{format_duration(long.bar)}. Give files of one length, or add --bar {format_duration(long.bar)}."
        )
    phases = {_opening(cadence): path for cadence, path in timed.items() if cadence.phase is not None}
    if len(phases) > 1 and long.bar != DAY:
        one, other, *_ = phases.values()
        raise UserError(
            f"The bars of {one} and {other} open at different times, so they cannot be lined up. "
            f"Check their time zones, or gather both into longer bars with --bar {'1d' if long.bar < DAY else '1w'}."
        )
    return long.bar


def _on_opens(sheet: Sheet, cadence: Cadence, hints: Hints, account: Account) -> list[Series]:
    lack = _ends_a_bar(cadence)
    at_close = sheet.stamped_at_close or (lack and hints.stamps != "open")
    if at_close and not lack:
        account.say(
            "Snapshots and closing times say when a price was known, so each is the close of the bar that opened "
            "one bar earlier (--stamps open keeps the times as written)."
        )
    found = []
    for series in sheet.series:
        opens, near = cadence.opens(series.times)
        if not near.all():
            place = sheet.table.place(series.lines[~near][0])
            account.tally("Left out {:,} prices whose time falls between bars", int((~near).sum()), place)
        found.append(replace(series, times=opens + (lack - cadence.bar if at_close else 0)).take(near))
    return found


def _trade_bars(found: Sequence[Series], rule: BarRule, account: Account) -> Panel:
    """By the rules of a live monitor of trades."""
    # Only now, as it loads numba.
    from lockstep.bars.trades import Trades, bars_from_trades

    found = _priced(found, account)
    columns = {asset: column for column, asset in enumerate(dict.fromkeys(series.asset for series in found))}
    # Trades of one instant keep the file's order, which is backwards if it runs newest first.
    trades = Series.joined(
        [part.take(slice(None, None, -1 if part.times[0] > part.times[-1] else 1)) for part in found]
    )
    of_asset = np.repeat([columns[series.asset] for series in found], [len(series) for series in found])
    account.say(
        f"Gathered {len(trades):,} trades, or prices at uneven times, into bars of {rule} (--bar changes that)."
    )
    panel = bars_from_trades(
        list(columns), Trades(trades.times, of_asset, trades.closes, trades.traded / trades.closes), rule
    )
    if np.isnan(panel.closes).all():
        raise UserError(f"{len(trades):,} trades do not finish one bar of {rule}. Choose a smaller --bar.")
    return panel


def _series_of(panel: Panel) -> list[Series]:
    return [
        Series(asset, panel.times, closes, traded, np.zeros(len(panel), np.int64)).take(~np.isnan(closes))
        for asset, closes, traded in zip(panel.assets, panel.closes.T, panel.traded.T, strict=True)
    ]


def _gathered(series: Series, bar: int) -> Series:
    """Each bar's last price and total value, from rows in time order."""
    if not len(series):
        return series
    opens = floor(series.times, bar)
    firsts = np.flatnonzero(np.diff(opens, prepend=opens[0] - 1))
    traded = np.add.reduceat(np.nan_to_num(series.traded), firsts)
    traded[np.logical_and.reduceat(np.isnan(series.traded), firsts)] = np.nan
    return replace(series.take(np.append(firsts[1:], len(opens)) - 1), times=opens[firsts], traded=traded)


def _priced(found: Sequence[Series], account: Account) -> list[Series]:
    priced = [series for series in found if len(series)]
    if not priced:
        raise UserError("The files have times but no prices. Check that the export worked.")
    if empty := sorted({series.asset for series in found} - {series.asset for series in priced}):
        account.say(f"Left out for having no price at all: {some_of(empty)}.")
    return priced


def _uneven_panel(merged: Sequence[Series], times: Ints) -> Panel:
    """Each bar lasts until the next opens, as bars in event time do."""
    last = int(np.median(np.diff(times))) if len(times) > 1 else 1
    return _panel(merged, times, np.append(times[1:], times[-1] + last))


def _panel(merged: Sequence[Series], times: Ints, ends: Ints) -> Panel:
    if len(times) * len(merged) > MAX_CELLS:
        raise UserError(
            f"{len(merged):,} assets over {len(times):,} bars are past the limit of {MAX_CELLS:,} prices. "
            "Give fewer files, or longer bars with --bar."
        )
    panel = Panel.blank([series.asset for series in merged], times, ends)
    for column, series in enumerate(merged):
        rows = np.searchsorted(times, series.times)
        panel.closes[rows, column], panel.traded[rows, column] = series.closes, series.traded
    return panel


def _with_outages(opens: Ints, bar: int, account: Account) -> Ints:
    """The opens, and those of the bars that are missing while the market is open."""
    missing = np.maximum(np.diff(opens) // bar - 1, 0)
    shut = closures(opens, bar)
    if missing[shut].any() and bar <= DAY:
        account.say("The market shuts at times, such as weekends. Those times are not bars, and not outages.")
    missing[shut] = 0
    rows = len(opens) + int(missing.sum())
    stray = max(missing[:2].max(initial=0), missing[-2:].max(initial=0)) > max(_STRAY_GAP // bar, 10 * len(opens))
    if stray or missing.sum() > max(_MOST_EMPTY_ROWS, len(opens)):
        before, after = opens[missing.argmax() :][:2].tolist()
        raise UserError(
            f"There are no prices between {format_time(before)} and {format_time(after)}, a gap of "
            f"{missing.max():,} bars. Correct the time if it is mistyped, or give the two periods separately."
        )
    counts = np.append(missing, 0) + 1
    steps = np.arange(rows) - np.repeat(np.cumsum(counts) - counts, counts)
    times: Ints = np.repeat(opens, counts) + bar * steps
    return times
