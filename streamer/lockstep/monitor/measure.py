"""What a monitor runs: measures, each of which fills one part of the snapshot."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, Generic, TypeVar

from lockstep.monitor.members import Roster
from lockstep.monitor.slow import SlowTask
from lockstep.snapshot.record import Record
from lockstep.snapshot.step import Readings, Step
from lockstep_core import Engine, NotEnoughData

AnyEngine = TypeVar("AnyEngine", bound=Engine[Any])


class Measure(ABC):
    """Any method may raise `NotEnoughData`, which is published as the reason for waiting.

    Work that depends on the path goes in `advance`, and what it remembers in `state`. The rest must depend
    on the market's buffers alone: it is skipped on bars that nobody looks at, and may run on another machine.
    """

    name: str
    """Its place in the snapshot: "coupling", or "networks.rank_returns" for a key within a section."""

    slow_tasks: Sequence[SlowTask[Any]] = ()

    columns: Sequence[str] = ()
    """The columns of history that it can give."""
    checkpoint_columns: Sequence[str] = ()
    """Those, apart from `columns`, that it gives only at checkpoints."""

    warm_up = 0
    """Bars of history, beyond the market's buffers, that it should see before going live."""

    def advance(self, step: Step) -> None:
        """Take the newest bar, adding to the step's readings and alerts. Called for every bar, in order."""

    def readings(self) -> Readings:
        """Columns of history that depend on the window alone."""
        return {}

    @abstractmethod
    def report(self) -> Record:
        """Its part of the snapshot."""

    def state(self) -> Any:
        """What `restore` needs, as plain JSON values. Name assets, as their columns may change."""

    def restore(self, state: Any) -> None:
        """Carry on from `state`; the market and the rosters are already as they were then."""


class RosterEngine(Generic[AnyEngine]):
    """Keeps an engine on a roster's window, feeding it only when asked and rebuilding it for new members."""

    def __init__(self, roster: Roster, build: Callable[[int], AnyEngine]) -> None:
        self._roster = roster
        self._build = build
        self._engine: AnyEngine | None = None
        self._assets: tuple[str, ...] = ()
        self._count = 0

    def engine(self) -> AnyEngine:
        roster, count = self._roster, self._roster.fitness.market.count
        require_assets(roster)
        # Held back until it is fed, so that one that fails halfway is not used again.
        engine, self._engine = self._engine, None
        if engine is None or roster.assets != self._assets:
            engine = self._build(len(roster.assets))
            engine.extend(roster.returns())
        elif count > self._count:
            engine.extend(roster.returns(min(count - self._count, roster.window)))
        self._engine, self._assets, self._count = engine, roster.assets, count
        return engine


def require_assets(roster: Roster, least: int = 2) -> None:
    if len(roster.assets) < least:
        raise NotEnoughData(f"needs {least} fit assets, and has {len(roster.assets)}")


def require_bars(roster: Roster, least: int) -> None:
    if roster.bars < least:
        raise NotEnoughData(f"needs {least:,} bars, and has {roster.bars:,}")
