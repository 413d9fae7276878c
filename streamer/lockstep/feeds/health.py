"""How a feed is doing."""

from dataclasses import dataclass


@dataclass
class FeedHealth:
    problem: str | None = None
    """What is wrong now, in words for the user."""
    errors: int = 0
