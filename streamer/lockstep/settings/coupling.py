"""A monitor's `coupling` table."""

from typing import Annotated

from pydantic import AfterValidator, Field, StringConstraints

from lockstep.settings.section import Section, Window


def _distinct(assets: tuple[str, ...]) -> tuple[str, ...]:
    if not 2 <= len(set(assets)) == len(assets):
        raise ValueError("a group needs two or more assets, each named once")
    return assets


GroupName = Annotated[str, StringConstraints(min_length=1, max_length=64)]
Group = Annotated[tuple[str, ...], AfterValidator(_distinct)]


class CouplingSettings(Section):
    window: Window = 720
    """Bars in the window."""
    short_window: Window = 168
    """Bars in the market index's second, quicker window."""
    coarse_bars: int = Field(default=5, ge=2, le=1_000)
    """The market index is also given on returns over this many bars, which assets that lag do not drag down."""
    ica_assets: int = Field(default=20, ge=2, le=100)
    """The ICA runs on at most this many of the largest assets, and on at most one for every 10 bars."""
    ica_sources: int | None = Field(default=None, ge=2, le=100)
    """Unmix only this many principal components. By default there are as many sources as assets."""
    groups: dict[GroupName, Group] = Field(default={}, max_length=50)
    """Sets or pairs of watched assets that get indices of their own, such as `{ majors = ["BTC", "ETH"] }`."""
