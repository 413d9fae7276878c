"""A scorecard in words and tables."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from rich.console import RenderableType

from lockstep.cli.summary import real_events
from lockstep.cli.summary.layout import heading, note, table
from lockstep.scorecard.card import Card, Line
from lockstep.settings.signals import nearer_minutes
from lockstep.times import SECOND
from lockstep.wording import some_of

_MOST_DATES = 15


def describe(card: Card) -> Iterator[RenderableType]:
    period, years = ("week", 7 / 365) if nearer_minutes(card.bar_seconds * SECOND) else ("year", 1)
    yield heading(f"Scorecard, {card.start:%Y-%m-%d} to {card.end:%Y-%m-%d}")
    yield note(f"{len(card.assets)} assets: {some_of(card.assets, 20)}. Loops among {len(card.loop_assets)}.")
    yield from real_events.describe(card.real, period, card.real.years / years)
    yield heading("Planted events")
    if not card.lines:
        yield note("None was planted. That takes --offsets of 1 or more, and about 2,400 bars (6,600 of a minute).")
        return
    yield table(
        ("detector", "budget", "alarms", "planted", "times", "found", "delay"),
        [
            (line.detector, line.budget or "-", f"{line.alarms_a_year * years:.1f}", *_trial(line))
            for line in card.lines
        ],
    )
    yield note(
        f"Alarms are for a {period} of the prices as they are, after {card.warm_up:,} bars of warm-up. "
        "Delay is the median, in bars, a miss counting as never."
    )
    if card.false_coupling:
        raised, allowed = card.false_coupling
        yield note(f"With the volatility steps planted, coupling fired {raised} times; its budget allows {allowed}.")
    for line in card.lines:
        if line.budget and (missed := [event.time for event in line.planted if event.delay is None]):
            yield note(f"{line.detector} missed those planted at {_dates(missed)}.")


def _trial(line: Line) -> tuple[str, str, str, str]:
    if line.found is None:
        return line.event, "0", "-", "-"
    delay = "never" if line.median_delay is None else f"{line.median_delay:.0f}"
    return line.event, str(len(line.planted)), f"{line.found:.0%}", delay


def _dates(times: Sequence[datetime]) -> str:
    return some_of([f"{time:%Y-%m-%d %H:%M}" for time in times], _MOST_DATES)
