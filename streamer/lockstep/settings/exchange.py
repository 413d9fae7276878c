"""The `[exchanges.NAME]` tables."""

from pydantic import Field, HttpUrl

from lockstep.settings.section import Section


class ExchangeSettings(Section):
    url: HttpUrl | None = None
    """Send every request and socket here instead, with the exchange's own host as the first part of the path."""
    requests_per_second: float | None = Field(default=None, gt=0)
    """The most REST requests a second. By default, half of what the exchange allows, and at most 10."""
