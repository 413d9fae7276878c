"""A monitor's `networks` table."""

from typing import Any

from pydantic import Field

from lockstep.settings.section import Duration, Section, Window
from lockstep.times import DAY


class NetworkSettings(Section):
    window: Window = 8_760
    """Bars in the window."""
    lags: int = Field(default=1, ge=1)
    """Earlier bars that each prediction uses. The window needs five bars for every asset and lag."""
    alpha: float = Field(default=0.01, gt=0, lt=1)
    """The share of absent links that show by chance."""
    false_discovery_rate: float = Field(default=0.05, gt=0, lt=1)
    """The most that false links are expected to make up of the survivors (Benjamini-Hochberg)."""
    horizon: int = Field(default=10, ge=2, le=100)
    """Bars over which a shock is followed, for spillover and impulse responses."""
    resolution: float = Field(default=0.75, gt=0, le=2)
    """The γ of the communities that assets are labelled with; higher gives more and smaller ones."""
    random_graphs: int = Field(default=1_000, ge=20, le=10_000)
    """Random graphs of each kind that a network is compared with; fewer are drawn above 400 assets."""
    survey_every: Duration = DAY
    """How often communities, random graphs, link ages and shocks are worked out."""


MINUTE_DEFAULTS: dict[str, Any] = {"window": 720, "survey_every": "1h"}
