"""How a feed is doing."""

from dataclasses import dataclass, field
from typing import Literal, SupportsInt, get_args

DropReason = Literal["duplicate", "late", "malformed", "overflow"]


@dataclass
class FeedHealth:
    problem: str | None = None
    """What is wrong now, in words for the user."""
    problems: dict[str, str] = field(default_factory=dict)
    """The same, by the part of the feed that has it."""
    lag_seconds: float | None = None
    """From the close of the newest bar until it was sealed."""
    skew_seconds: float = 0.0
    """How far the exchange's clock is ahead of this machine's."""
    errors: int = 0
    gaps: int = 0
    revisions: int = 0
    rejected: int = 0
    repaired: int = 0
    reconnects: int = 0
    trades: int = 0
    dropped: dict[str, int] = field(default_factory=lambda: dict.fromkeys(get_args(DropReason), 0))
    """Trades not used, by reason."""

    def report(self, part: str, problem: str | None) -> None:
        """Set or clear one part's problem."""
        self.problems = {name: text for name, text in (self.problems | {part: problem}).items() if text}
        self.problem = " ".join(dict.fromkeys(self.problems.values())) or None

    def forget_problems(self) -> None:
        self.problem, self.problems = None, {}

    def drop(self, reason: DropReason, count: SupportsInt) -> None:
        self.dropped[reason] += int(count)
