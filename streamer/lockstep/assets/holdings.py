"""What a user has said that they hold, over time."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

ALWAYS = -(2**62)


class Statement(NamedTuple):
    time: int
    """It holds from the first close after this."""
    units: dict[str, float]
    """The whole book."""


@dataclass(frozen=True, eq=False)
class Holdings(Mapping[str, float]):
    """As a mapping: every asset that is ever held, with its units in the last statement."""

    statements: tuple[Statement, ...] = ()
    units_as_of: int = ALWAYS
    """Until this time a new price level needs no settling, as the units were stated later."""
    cash_as_of: int = ALWAYS
    """Until this time the perpetuals' profit is in the cash already."""

    @classmethod
    def of(cls, units: dict[str, float]) -> Self:
        return cls((Statement(ALWAYS, units),) if units else ())

    @cached_property
    def _ever(self) -> dict[str, float]:
        return {name: 0.0 for statement in self.statements for name in statement.units} | self.latest

    def __getitem__(self, name: str) -> float:
        return self._ever[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._ever)

    def __len__(self) -> int:
        return len(self._ever)

    @property
    def latest(self) -> dict[str, float]:
        return self.statements[-1].units if self.statements else {}

    @property
    def dated(self) -> bool:
        return bool(self.statements) and self.statements[0].time != ALWAYS

    def count_before(self, time: int) -> int:
        """The last of so many statements is in force at a close at `time`."""
        return bisect_left(self.statements, time, key=lambda statement: statement.time)

    def since(self, time: int) -> Self:
        """Without the statements that had been replaced by `time`."""
        return replace(self, statements=self.statements[max(self.count_before(time) - 1, 0) :])

    def stated_at(self, time: int) -> Self:
        """Undated holdings as they were at this time, and supposed to have been held before."""
        return self if self.dated else replace(self, units_as_of=time, cash_as_of=time)

    def followed_by(self, statement: Statement) -> Self:
        earlier = self.statements[: self.count_before(statement.time)]
        unchanged = earlier and earlier[-1].units == statement.units
        return replace(self, statements=earlier if unchanged else (*earlier, statement))

    def renamed(self, new_name: Callable[[str], str]) -> Self:
        """Names that become one have their units added up."""
        names = {name: new_name(name) for name in self}

        def again(statement: Statement) -> Statement:
            totals: dict[str, float] = defaultdict(float)
            for name, units in statement.units.items():
                totals[names[name]] += units
            return Statement(statement.time, dict(totals))

        return replace(self, statements=tuple(map(again, self.statements)))
