"""The `[exchanges.NAME]` tables."""

from pydantic import Field, HttpUrl

from lockstep.settings.section import Section


class ExchangeSettings(Section):
    url: HttpUrl | None = None
    """Send every request here instead, with the exchange's own host as the first part of the path."""
    requests_per_second: float = Field(default=10, gt=0)
    """The most REST requests a second."""
