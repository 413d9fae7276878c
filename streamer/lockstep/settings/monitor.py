"""The `[monitors.NAME]` tables."""

import math
from typing import Any, Literal, get_args

from pydantic import Field, model_validator

from lockstep.settings import feed, networks, signals
from lockstep.settings.coupling import CouplingSettings
from lockstep.settings.members import MemberSettings
from lockstep.settings.networks import NetworkSettings
from lockstep.settings.section import overlay
from lockstep.settings.signals import SignalSettings
from lockstep.times import HOUR, MINUTE, parse_duration

EngineName = Literal["networks", "coupling"]

# The sections whose `window` becomes the whole file under `analyze`.
WINDOWED_SECTIONS = ("networks", "coupling")

_MINUTE_DEFAULTS = feed.MINUTE_DEFAULTS | {
    "networks": networks.MINUTE_DEFAULTS,
    "signals": signals.MINUTE_DEFAULTS,
}


def bar_distance(one: int, other: int) -> float:
    """How unlike two bar lengths are."""
    return abs(math.log(one / other))


class MonitorSettings(feed.FeedSettings):
    engines: tuple[EngineName, ...] = Field(default=get_args(EngineName), min_length=1)
    """The engines to run."""
    members: MemberSettings = MemberSettings()
    networks: NetworkSettings = NetworkSettings()
    coupling: CouplingSettings = CouplingSettings()
    signals: SignalSettings = SignalSettings()

    @model_validator(mode="before")
    @classmethod
    def _defaults_for_bar(cls, table: Any) -> Any:
        if not isinstance(table, dict) or "bar" not in table:
            return table
        bar = parse_duration(str(table["bar"]))
        return overlay(_MINUTE_DEFAULTS, table) if bar_distance(bar, MINUTE) < bar_distance(bar, HOUR) else table
