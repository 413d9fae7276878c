"""The part of a scorecard that judges by what really happened."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta

from rich.console import RenderableType

from lockstep.cli.summary.layout import heading, note, table
from lockstep.scorecard.card import Notice, RealEvents, RealJump, RealLoop, Share
from lockstep.times import SECOND, format_duration
from lockstep.wording import signed_percent


def describe(real: RealEvents, period: str, periods: float) -> Iterator[RenderableType]:
    """Rates are for a `period`, of which the prices hold `periods`."""
    yield note(f"Events are labelled in hindsight, after {real.warm_up:,} bars of warm-up. Rates are for a {period}.")
    yield from _crashes(real, periods)
    if real.jump_lines:
        yield from _jumps(real, periods)
    yield from _notices(real.notices)
    if real.loops is not None:
        yield from _loops(real.loops)


def _crashes(real: RealEvents, periods: float) -> Iterator[RenderableType]:
    yield heading(f"Real crashes, of {real.crash_fall:.0%} within {real.crash_bars} bars: {len(real.crashes)}")
    rows = [
        (
            line.detector,
            *(f"{count / periods:.1f}" for count in (line.notices, line.incidents, line.without_crash)),
            _counted(line.caught),
            _percent(line.ahead),
        )
        for line in real.crash_lines
    ]
    yield table(("detector", "notices", "incidents", "no crash", "caught", "ahead"), rows)
    yield note("Caught: a notice after the high and by the low. Ahead: the mean share of the fall still to come.")
    if real.crashes:
        events = [
            (_when(each.low), f"{each.fall:.1%}", f"{each.ahead:.0%}", _fired(each.notices, each.low))
            for each in real.crashes
        ]
        yield table(("low, UTC", "fall", "ahead", "what fired, and when against the low"), events, numbers=False)


def _jumps(real: RealEvents, periods: float) -> Iterator[RenderableType]:
    yield heading(f"Real coupling jumps: {len(real.jumps)}")
    rows = [
        (line.detector, f"{line.notices / periods:.1f}", _counted(line.borne_out), _counted(line.found))
        for line in real.jump_lines
    ]
    yield table(("detector", "notices", "borne out", "found"), rows)
    yield note("Borne out: correlation stayed up over the next 72 bars. Found: a notice within 72 bars of a jump.")
    if real.jumps:
        events = [
            (
                _when(each.time),
                _change(each),
                _fired(each.notices, each.time),
            )
            for each in real.jumps
        ]
        yield table(("UTC", "correlation", "what fired, and when against the jump"), events, numbers=False)
    if skill := real.forecast:
        yield note(
            f"The correlation forecast's squared error was {skill.error_ratio:.2f} of that of the last 168 bars' "
            f"level. Its 90% interval held {skill.within_interval:.0%} of outcomes."
        )


def _notices(notices: Sequence[Notice]) -> Iterator[RenderableType]:
    yield heading(f"Notices, and the 72 bars after each: {len(notices)}")
    verdicts = {True: " borne out", False: " not borne out", None: ""}
    rows = [
        (
            _when(notice.time),
            _name(notice),
            signed_percent(notice.lowest),
            signed_percent(notice.last),
            _change(notice) + verdicts[notice.borne_out],
        )
        for notice in notices
    ]
    if rows:
        yield table(("UTC", "notice", "lowest", "at the end", "correlation"), rows, numbers=False)


def _loops(loops: Sequence[RealLoop]) -> Iterator[RenderableType]:
    yield heading(f"Feedback loops, and volatility in the 168 bars after each: {len(loops)}")
    if loops:
        rows = [
            (_when(each.time), " → ".join(each.loop), f"× {each.of_loop:.2f}", f"× {each.of_median_asset:.2f}")
            for each in loops
        ]
        yield table(("UTC", "loop", "its members", "the median asset"), rows, numbers=False)
        yield note(f"After a bar taken at random, the median asset's is × {loops[0].of_median_asset_usually:.2f}.")


def _fired(notices: Sequence[Notice], event: datetime) -> str:
    return ", ".join(f"{_name(notice)} {_offset(notice.time - event)}" for notice in notices) or "nothing"


def _name(notice: Notice) -> str:
    return f"critical {notice.signal}" if notice.severity == "critical" else notice.signal


def _offset(gap: timedelta) -> str:
    seconds = gap.total_seconds()
    return f"{'-' if seconds < 0 else '+'}{format_duration(round(abs(seconds) * SECOND))}" if seconds else "at it"


def _when(time: datetime) -> str:
    return f"{time:%Y-%m-%d %H:%M}"


def _change(event: Notice | RealJump) -> str:
    before, after = event.correlation_before, event.correlation_after
    return " → ".join("?" if level is None else f"{level:.2f}" for level in (before, after))


def _percent(share: Share) -> str:
    return "-" if share.value is None else f"{share.value:.0%}"


def _counted(share: Share) -> str:
    return f"{share.hits:.0f} of {share.of}" + (f" ({_percent(share)})" if share.of else "")
