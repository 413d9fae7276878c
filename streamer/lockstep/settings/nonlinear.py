"""A monitor's `nonlinear` table."""

from typing import Any, Literal, Self

from pydantic import Field, model_validator

from lockstep.settings.section import Duration, Section, Window

MARKET = "market"


class NonlinearSettings(Section):
    window: Window = 8_760
    """Bars of history behind the forecasts and the generalized correlations."""
    horizon: Duration | None = None
    """The period whose volatility is forecast. If unset it is a day; for bars under an hour, the longest round period,
    up to a day, of which the window holds 240."""
    targets: tuple[str, ...] = Field(default=(), max_length=12)
    """The assets whose volatility is forecast; `"market"` is the equal-weight average of all. If empty: those named in
    `implied`, `realised` and `dvol`, or else BTC and ETH, or else the only asset, or else the market."""
    implied: dict[str, str] = Field(default={}, max_length=12)
    """For an asset, the column that holds its implied volatility, such as `{SPX = "VIX"}`. That is then forecast in
    place of realised volatility. The column counts as a level."""
    realised: dict[str, str] = Field(default={}, max_length=12)
    """For an asset, a column that holds the variance of its log return over each bar, measured from finer data. It
    stands in for the squared return. The column counts as a level."""
    dvol: tuple[Literal["BTC", "ETH"], ...] = ()
    """Fetch Deribit's DVOL index for these assets, as their implied volatility, in columns such as `BTC-DVOL`."""
    pairs: tuple[tuple[str, str], ...] = Field(default=(), max_length=20)
    """Pairs of columns to test for nonlinear dependence, such as `[["BTC", "ETH"]]`: returns, or a level as it is."""
    interval: float = Field(default=0.9, ge=0.5, le=0.99)
    """The share of outcomes that a forecast's interval should hold."""
    alpha: float = Field(default=0.05, ge=0.005, lt=0.5)
    """The level of the tests behind a published direction or link."""

    @model_validator(mode="after")
    def _check_names(self) -> Self:
        for one, other in (*self.pairs, *self.implied.items(), *self.realised.items()):
            if one == other:
                raise ValueError(f"{one!r} is paired with itself; name two different columns")
        return self

    @property
    def dvol_columns(self) -> tuple[str, ...]:
        return tuple(self._dvol.values())

    @property
    def implied_columns(self) -> dict[str, str]:
        return self._dvol | self.implied

    @property
    def level_columns(self) -> tuple[str, ...]:
        return (*self.dvol_columns, *self.implied.values(), *self.realised.values())

    @property
    def _dvol(self) -> dict[str, str]:
        return {asset: f"{asset}-DVOL" for asset in self.dvol}


MINUTE_DEFAULTS: dict[str, Any] = {"window": 4_320}
