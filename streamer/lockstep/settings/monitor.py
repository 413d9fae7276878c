"""The `[monitors.NAME]` tables."""

import math
from typing import Any, Literal, Self, get_args

from pydantic import Field, ModelWrapValidatorHandler, ValidationInfo, field_validator, model_validator

from lockstep.assets.holdings import Holdings
from lockstep.settings import book, feed, networks, nonlinear, signals
from lockstep.settings.book import BookSettings
from lockstep.settings.coupling import CouplingSettings
from lockstep.settings.limits import LimitSettings
from lockstep.settings.members import MemberSettings
from lockstep.settings.networks import NetworkSettings
from lockstep.settings.nonlinear import NonlinearSettings
from lockstep.settings.rules import RuleName, RuleSettings
from lockstep.settings.section import Section, overlay
from lockstep.settings.signals import SignalSettings
from lockstep.settings.trees import TreeSettings
from lockstep.times import WEEK, parse_duration

EngineName = Literal["networks", "coupling", "trees", "nonlinear"]

# The sections whose `window` becomes the whole file under `analyze`.
WINDOWED_SECTIONS = ("networks", "coupling", "trees", "nonlinear")

_SPARE_BARS = 200

_MINUTE_DEFAULTS = feed.MINUTE_DEFAULTS | {
    "book": book.MINUTE_DEFAULTS,
    "networks": networks.MINUTE_DEFAULTS,
    "nonlinear": nonlinear.MINUTE_DEFAULTS,
    "signals": signals.MINUTE_DEFAULTS,
}


def bar_distance(one: int, other: int) -> float:
    """How unlike two bar lengths are."""
    return abs(math.log(one / other))


class MonitorSettings(feed.FeedSettings):
    engines: tuple[EngineName, ...] = Field(default=get_args(EngineName), min_length=1)
    """The engines to run."""
    book: BookSettings = BookSettings()
    networks: NetworkSettings = NetworkSettings()
    coupling: CouplingSettings = CouplingSettings()
    trees: TreeSettings = TreeSettings()
    nonlinear: NonlinearSettings = NonlinearSettings()
    members: MemberSettings = Field(default=MemberSettings(), validate_default=True)
    signals: SignalSettings = SignalSettings()
    rules: dict[RuleName, RuleSettings] = Field(default={}, max_length=100)
    limits: LimitSettings = LimitSettings()

    @property
    def bars_of_profit(self) -> int:
        """How far back the book's profit and drawdown look."""
        return max(self.coupling.window, min(WEEK // self.bar, self.book.history))

    def holdings_that_bear_on(self, time: int) -> Holdings:
        """Without those that were sold too long before to count in any figure, with some bars to spare."""
        return self.holdings.since(time - (self.bars_of_profit + _SPARE_BARS) * self.bar)

    @field_validator("members")
    @classmethod
    def _with_volatility_columns(cls, members: MemberSettings, info: ValidationInfo) -> MemberSettings:
        """A column named as a volatility is a level, so it need not be declared twice."""
        named = info.data.get("nonlinear", NonlinearSettings()).level_columns
        levels = tuple(dict.fromkeys((*members.levels, *named)))
        return members.model_copy(update={"levels": levels}) if named else members

    @model_validator(mode="wrap")
    @classmethod
    def _defaults_for_bar(cls, table: Any, validate: ModelWrapValidatorHandler[Self]) -> Self:
        given = isinstance(table, dict) and "bar" in table
        if not (given and signals.nearer_minutes(parse_duration(str(table["bar"])))):
            return validate(table)
        settings = validate(overlay(_MINUTE_DEFAULTS, table))
        _mark_unset(settings, _MINUTE_DEFAULTS, table)
        return settings


def _mark_unset(section: Section, defaults: dict[str, Any], table: dict[str, Any]) -> None:
    """Defaults are not the user's choices, and must not follow the settings to bars of another length."""
    section.model_fields_set.difference_update(defaults.keys() - table.keys())
    for key, default in defaults.items():
        if isinstance(default, dict) and isinstance(given := table.get(key, {}), dict):
            _mark_unset(getattr(section, key), default, given)
