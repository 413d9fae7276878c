"""A monitor's `rules.NAME` tables: the user's own alerts."""

from typing import Annotated, Literal, Self

from pydantic import StringConstraints, model_validator

from lockstep.settings.section import Duration, Section

RuleName = Annotated[str, StringConstraints(pattern=r"^[\w-]{1,64}$")]


class RuleSettings(Section):
    column: Annotated[str, StringConstraints(strip_whitespace=True)]
    """A column of the history, such as `book_drawdown`."""
    above: float | None = None
    """It fires when the column is above this. A share is a fraction: 10% is 0.1."""
    below: float | None = None
    """It fires when the column is below this."""
    lasting: Duration | None = None
    """How long that must have been so. By default, one bar."""
    hold: Duration | None = None
    """How long it must have ceased to be so before the alert resolves. By default, 24 bars."""
    severity: Literal["info", "warning", "critical"] = "warning"
    """An `info` alert is recorded and never sent."""

    @model_validator(mode="after")
    def _has_one_limit(self) -> Self:
        if (self.above is None) == (self.below is None):
            raise ValueError("give either `above` or `below`; for a band, write two rules")
        return self
