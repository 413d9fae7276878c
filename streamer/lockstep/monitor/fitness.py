"""Which assets' data is fit to be measured over a window, and why the others' is not."""

import numpy as np
from numpy.typing import NDArray

from lockstep.assets.kinds import Kind
from lockstep.monitor.market import Market
from lockstep.times import YEAR
from lockstep_core.arrays import Floats

LEVEL = "a level, not a price"
LISTED_AS_PEGGED = "on the list of pegged tokens"
SHORT = "too short a history"
SILENT = "silent: no recent price"
UNKNOWN = "over 2% of returns unknown"
FROZEN = "frozen: the price has stopped moving"
STALLING = "over 2% of returns unknown, as the price often stands still"
THIN = "over 50% of returns are zero"
PEGGED = "pegged: yearly volatility under 3%"
COPY_OF = "a near-copy of "

# Each limit, and the stricter one that an asset must meet to return once it has broken it.
_UNKNOWN_SHARE = (0.02, 0.015)
_ZERO_SHARE = (0.5, 0.45)
_VOLATILITY = (0.03, 0.04)
_CORRELATION = (0.98, 0.97)

QUIET_BARS = 48


class Fitness:
    """An asset leaves on the bar that its data turns bad, and joins or returns only at a review."""

    def __init__(self, market: Market, window: int) -> None:
        market.remember(window + 1)
        self.market = market
        self.window = window
        self.reasons: dict[int, str] = dict.fromkeys(range(len(market.assets)), SHORT)
        self.recount()

    @property
    def bars(self) -> int:
        return min(self.window, len(self.market.returns))

    def recount(self) -> None:
        """Count again from the buffer."""
        returns = self.market.returns.last(self.window)
        unknown, still = np.isnan(returns), ~(np.abs(returns[-QUIET_BARS:]) > 0)
        self._unknown = unknown.sum(axis=0)
        self._zeros = (returns == 0).sum(axis=0)
        self._still_for = np.logical_and.accumulate(still[::-1], axis=0).sum(axis=0)

    def zero_share(self) -> Floats:
        share: Floats = self._zeros / np.maximum(self.bars - self._unknown, 1)
        return share

    def holed(self) -> set[int]:
        """The columns that are left out only for their unknown returns, and have moved of late."""
        gaps = (UNKNOWN, STALLING, SILENT, FROZEN, SHORT)
        moving = (self._still_for < QUIET_BARS) & (self.bars >= QUIET_BARS)
        return {column for column, reason in self.reasons.items() if reason in gaps and moving[column]}

    def advance(self) -> bool:
        """Count the newest bar. True if an asset left."""
        returns = self.market.returns.last(self.window + 1)
        self._unknown += np.isnan(returns[-1])
        self._zeros += returns[-1] == 0
        if len(returns) > self.window:
            self._unknown -= np.isnan(returns[0])
            self._zeros -= returns[0] == 0
        self._still_for = np.where(np.abs(returns[-1]) > 0, 0, self._still_for + 1)
        suspect = (self._unknown > _UNKNOWN_SHARE[0] * self.bars) | (self._still_for >= QUIET_BARS)
        leaving = [column for column in np.flatnonzero(suspect).tolist() if column not in self.reasons]
        self.reasons |= {column: self._gap_reason(column) or UNKNOWN for column in leaving}
        return bool(leaving)

    def review(self, largest_first: list[int], stocks: dict[int, str]) -> None:
        """Judge every asset afresh. `stocks` are left out for the reasons given."""
        returns = np.nan_to_num(self.market.returns.last(self.window).astype(np.float32), copy=False)
        volatility = np.sqrt(np.einsum("ti,ti->i", returns, returns) / self._years())
        zero_share = self.zero_share()
        reasons = {}
        for column, asset in enumerate(self.market.assets):
            was = self.reasons.get(column)
            reason = self._declared_reason(asset) or stocks.get(column) or self._gap_reason(column)
            if reason and reason != STALLING:
                reasons[column] = reason
            elif volatility[column] < _VOLATILITY[was == PEGGED]:
                reasons[column] = PEGGED
            elif zero_share[column] > _ZERO_SHARE[was == THIN]:
                reasons[column] = THIN
            elif reason:
                reasons[column] = reason
        # Of two near-copies the monitor's own market's stays, or else the present member, or else the larger.
        candidates = sorted(
            (column for column in largest_first if column not in reasons),
            key=lambda column: (self.market.assets[column] not in self.market.at_home, column in self.reasons),
        )
        self.reasons = reasons | self._near_copies(returns[:, candidates], candidates)

    def _years(self) -> float:
        times = self.market.times.last(self.window)
        return float(times[-1, 0] - times[0, 0] + self.market.settings.bar) / YEAR

    def _declared_reason(self, asset: str) -> str | None:
        if asset in self.market.settings.members.levels:
            return LEVEL
        return LISTED_AS_PEGGED if self.market.kinds[asset] is Kind.PEGGED else None

    def _gap_reason(self, column: int) -> str | None:
        limit = _UNKNOWN_SHARE[self.reasons.get(column) in (UNKNOWN, STALLING)] * self.bars
        too_many, quiet = self._unknown[column] > limit, self._still_for[column] >= QUIET_BARS
        if not (too_many or quiet):
            return None
        missing = np.isnan(self.market.closes.last(self.window)[:, column])
        if too_many and missing[: max(int(limit), 1)].all():
            return SHORT
        if quiet or missing[-int(limit) - 1 :].all():
            return SILENT if missing[-1] else FROZEN
        # A missing price costs at most two returns.
        return STALLING if self._unknown[column] > 2 * np.count_nonzero(missing) + 1 else UNKNOWN

    def _near_copies(self, returns: NDArray[np.float32], columns: list[int]) -> dict[int, str]:
        if self.bars < QUIET_BARS:
            return {}
        # Clipped, or one crash bar would make every asset a copy of every other.
        reach = 4 * np.abs(returns).mean(axis=0)
        np.clip(returns, -reach, reach, out=returns)
        returns -= returns.mean(axis=0)
        products = returns.T @ returns
        scale = np.sqrt(np.maximum(products.diagonal(), 1e-30))
        correlation = products / np.outer(scale, scale)
        copies: dict[int, str] = {}
        for later, earlier in np.argwhere(np.tril(correlation > min(_CORRELATION), -1)).tolist():
            column, original = columns[later], columns[earlier]
            limit = _CORRELATION[self.reasons.get(column, "").startswith(COPY_OF)]
            if correlation[later, earlier] > limit and original not in copies:
                copies.setdefault(column, COPY_OF + self.market.assets[original])
        return copies
