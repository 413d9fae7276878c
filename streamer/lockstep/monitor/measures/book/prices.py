"""What is wrong with a holding's price, in words."""

from lockstep.bars.returns import STILL_FOR
from lockstep.monitor.ledger.mark import Mark
from lockstep.times import format_minute, to_datetime
from lockstep.wording import counted, figure


def price_note(mark: Mark, floating: bool) -> str | None:
    since = format_minute(to_datetime(mark.time))
    if mark.refused:
        return f"kept from {since}, as it now trades at {figure(mark.refused)}; update the units"
    if mark.missed:
        return f"from {since}, {counted(mark.missed, 'bar')} old"
    if floating and mark.still >= STILL_FOR:
        return f"unchanged for {mark.still:,} bars"
    return None
