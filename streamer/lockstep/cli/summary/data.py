"""What was measured, and what was left out."""

from collections import defaultdict
from collections.abc import Iterator

from rich.console import RenderableType

from lockstep.cli.summary.layout import heading, table
from lockstep.snapshot.snapshot import Snapshot
from lockstep.times import SECOND, format_duration, format_minute
from lockstep.wording import counted, some_of

_BIASING_ZERO_SHARE = 0.2


def describe(snapshot: Snapshot) -> Iterator[RenderableType]:
    bar = format_duration(round(snapshot.bar_seconds * SECOND))
    yield heading("Data")
    last = format_minute(snapshot.time)
    yield f"{counted(len(snapshot.assets), 'asset')} over {counted(snapshot.bars, 'bar')} of {bar}, up to {last}."
    if snapshot.outages:
        yield f"Left out as outages: {counted(snapshot.outages, 'bar')}."
    if thin := [asset for asset, share in snapshot.zero_share.items() if share > _BIASING_ZERO_SHARE]:
        yield f"Over {_BIASING_ZERO_SHARE:.0%} of returns are zero, which lowers correlation, for {some_of(thin)}."
    by_reason = defaultdict(list)
    for asset, reason in snapshot.excluded.items():
        by_reason[reason].append(asset)
    if by_reason:
        rows = [
            (reason, some_of(assets)) for reason, assets in sorted(by_reason.items(), key=lambda item: -len(item[1]))
        ]
        yield table((f"left out ({len(snapshot.excluded)})", "assets"), rows, numbers=False)
    if snapshot.unavailable:
        yield heading("Not measured")
        yield from (f"{name}: {trouble.reason}" for name, trouble in snapshot.unavailable.items())
