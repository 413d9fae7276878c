"""A study's prices as a monitor would hold them, with the whole file as its window."""

from lockstep.bars.panel import Panel
from lockstep.errors import UserError
from lockstep.monitor.market import Market
from lockstep.monitor.members import Members, Roster
from lockstep.offline.setup import settings_for
from lockstep.settings.monitor import WINDOWED_SECTIONS
from lockstep.settings.root import Settings
from lockstep.settings.section import MAX_WINDOW, MIN_WINDOW


def whole_market(prices: Panel, settings: Settings) -> tuple[Market, Roster]:
    """The market, and the assets that are fit over all of it."""
    if not MIN_WINDOW < len(prices) <= MAX_WINDOW:
        raise UserError(
            f"There are {len(prices):,} bars, and this needs over {MIN_WINDOW} and at most {MAX_WINDOW:,}. "
            "Check the file, and --from and --to."
        )
    name, chosen = settings_for(prices, settings, None, dict.fromkeys(WINDOWED_SECTIONS, len(prices)))
    members = Members(Market(name, chosen, prices.assets))
    roster = members.roster(len(prices))
    members.market.load(prices)
    members.restore(None)
    return members.market, roster
