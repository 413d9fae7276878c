"""A monitor's `book` table."""

import re
from datetime import datetime
from typing import Annotated, Any

from pydantic import Field

from lockstep.settings.section import MAX_WINDOW, Section, readable_by


def shocks_in(text: str) -> dict[str, float]:
    """
    >>> shocks_in("BTC −15%, eth +2.5 %")
    {'BTC': -0.15, 'eth': 0.025}
    """
    shocks = {}
    for part in text.replace("−", "-").replace("–", "-").split(","):
        match = re.fullmatch(r"(\S+?):?\s*([+-]\d{1,4}(?:\.\d+)?) ?%", part.strip())
        if not match or float(match[2]) <= -100 or match[1] in shocks:
            raise ValueError(f'{text!r} is not a move; write one like "BTC -15%" or "market -20%, ETH -30%"')
        shocks[match[1]] = float(match[2]) / 100
    return shocks


class BookSettings(Section):
    history: int = Field(default=8_760, ge=360, le=MAX_WINDOW)
    """Bars from which the worst days and the past falls are taken. The value at risk uses up to 2,880 hours of them."""
    what_if: tuple[Annotated[str, readable_by(shocks_in)], ...] = Field(
        default=("BTC -15%", "BTC +15%", "market -20%"), max_length=20
    )
    """Moves to put the book through, with the other assets following. One may name several, as in
    `"BTC -10%, ETH -25%"`."""
    stated: datetime | None = None
    """When undated holdings were true. Perpetuals' profit counts from then, and an earlier change of unit needs no
    settling."""
    repriced: tuple[str, ...] = ()
    """Holdings whose new price level after a halt is real, so that it counts as profit or loss."""


MINUTE_DEFAULTS: dict[str, Any] = {"history": 10_080}
