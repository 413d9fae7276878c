"""How delivery of one monitor's alerts to one receiver is going."""

from dataclasses import dataclass


@dataclass
class DeliveryHealth:
    pending: int = 0
    sent: int = 0
    failures: int = 0
    problem: str | None = None
    """Why the last attempt failed, in words that hold no part of the receiver's address."""
