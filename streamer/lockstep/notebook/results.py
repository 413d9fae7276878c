"""Results as labelled frames, of the same kind as the frame that went in."""

import io
from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Generic, TypeVar

import msgspec
import polars as pl
from rich.console import Console

from lockstep.cli.summary import book, coupling, data, networks, trees
from lockstep.errors import UserError
from lockstep.notebook.book import positions_of, risk_of, scenarios_of
from lockstep.notebook.frames import TIME, Deliver, Frame, labelled, time_column
from lockstep.offline.analyze import shortfalls, write_analysis
from lockstep.offline.folder import results_folder
from lockstep.offline.post_mortem import PostMortem, write_results
from lockstep.offline.replay import Row
from lockstep.snapshot.book import Book
from lockstep.snapshot.coupling import CouplingSection
from lockstep.snapshot.snapshot import Snapshot

Part = TypeVar("Part")


class Analysis(Generic[Frame]):
    """One window's measures. `snapshot` holds all of them, as `lockstep analyze --json` prints them."""

    def __init__(self, snapshot: Snapshot, notes: Sequence[str], deliver: Deliver[Frame]) -> None:
        self.snapshot = snapshot
        self.notes = list(notes)
        self._deliver = deliver

    def __repr__(self) -> str:
        text = io.StringIO()
        console = Console(file=text, width=100, markup=False, highlight=False, emoji=False, force_jupyter=False)
        for section in (book, data, coupling, networks, trees):
            console.print(*section.describe(self.snapshot), sep="\n")
        return text.getvalue().strip()

    @property
    def assets(self) -> tuple[str, ...]:
        return self.snapshot.assets

    @property
    def excluded(self) -> dict[str, str]:
        """Why each other asset was left out."""
        return self.snapshot.excluded

    @property
    def coupling(self) -> CouplingSection:
        return self._part({"coupling": self.snapshot.coupling} if self.snapshot.coupling else {}, "coupling")

    @property
    def book(self) -> Book:
        if self.snapshot.book is None:
            trouble = self.snapshot.unavailable.get("book")
            raise UserError(f"There is no book: {trouble.reason if trouble else 'no `holdings` are set'}.")
        return self.snapshot.book

    def positions(self) -> Frame:
        """Each holding's price, value, profit, part of the value at risk, and betas."""
        return self._deliver(positions_of(self.book), "asset")

    def risk(self) -> Frame:
        """The next day's value at risk and expected shortfall at each `level`, with the backtest."""
        return self._deliver(risk_of(self.book), "level")

    def scenarios(self) -> Frame:
        """The book's profit after each move in `book.what_if`, and through the market's deepest falls."""
        return self._deliver(scenarios_of(self.book), "scenario")

    def t_values(self, network: str = "rank_returns") -> Frame:
        """A row for each source and a column for each target."""
        section = self._part(self.snapshot.networks, network)
        return self._deliver(labelled(pl.Series("source", section.assets), section.assets, section.t_values), "source")

    def links(self, network: str = "rank_returns") -> Frame:
        """`source`, `target`, `t`, and whether the link `survives` Benjamini-Hochberg. The strongest come first."""
        section = self._part(self.snapshot.networks, network)
        links = (
            labelled(pl.Series("source", section.assets), section.assets, section.t_values)
            .unpivot(index="source", variable_name="target", value_name="t")
            .filter(pl.col("source") != pl.col("target"), pl.col("t").abs() > section.critical_t)
            .sort(pl.col("t").abs(), descending=True)
            .with_columns(survives=pl.int_range(pl.len()) < section.survivors)
        )
        return self._deliver(links, None)

    def nodes(self, network: str = "rank_returns") -> Frame:
        """Each asset's degrees, clustering, spillover and community."""
        section = self._part(self.snapshot.networks, network)
        columns = {name: values for name, values in msgspec.structs.asdict(section.nodes).items() if values is not None}
        return self._deliver(pl.DataFrame({"asset": section.assets, **columns}).fill_nan(None), "asset")

    def correlation(self, method: str = "kendall") -> Frame:
        section = self._part(self.snapshot.trees, method)
        return self._deliver(labelled(pl.Series("asset", section.assets), section.assets, section.matrix), "asset")

    def tree(self, method: str = "kendall") -> Frame:
        """The spanning tree's edges, strongest first: `source`, `target`, `weight` and `reliability`."""
        return self._deliver(pl.DataFrame(msgspec.to_builtins(self._part(self.snapshot.trees, method).edges)), None)

    def save(self, out: str | PathLike[str], title: str = "Analysis") -> None:
        """Write report.html and snapshot.json into a new or empty folder."""
        with results_folder(Path(out)) as folder:
            write_analysis(folder, self.snapshot, title, self.notes)

    def _part(self, parts: Mapping[str, Part], name: str) -> Part:
        if name not in parts:
            choices = f"There is {', '.join(parts)}." if parts else "Check `engines`."
            raise UserError(" ".join([f"There is no result for {name!r}.", choices, *shortfalls(self.snapshot)]))
        return parts[name]


class Replayed(Generic[Frame]):
    """What the monitor would have seen and said, bar by bar."""

    def __init__(
        self, outcome: PostMortem, rows: list[Row], file_notes: Sequence[str], deliver: Deliver[Frame]
    ) -> None:
        self._outcome, self._rows, self._file_notes = outcome, rows, file_notes
        self.notes = [*file_notes, *outcome.notes, *shortfalls(outcome.snapshot)]
        readings = pl.from_dicts([{"time": time} | readings for time, readings in rows], infer_schema_length=None)
        self.history = deliver(readings.with_columns(time_column([time for time, _ in rows])), "time")
        """A row for each bar, with the columns of history.csv."""
        fields = ("signal", "direction", "state", "severity", "summary", "id", "subject")
        alerts = {"time": pl.Series([alert.time for alert in outcome.alerts], dtype=TIME)} | {
            field: pl.Series([getattr(alert, field) for alert in outcome.alerts], dtype=pl.String) for field in fields
        }
        earlier = [alert.follows.id if alert.follows else None for alert in outcome.alerts]
        alerts["follows"] = pl.Series(earlier, dtype=pl.String)
        self.alerts = deliver(pl.DataFrame(alerts), None)
        """A row for each firing and each resolving."""
        self.before = Analysis(outcome.before, file_notes, deliver) if outcome.before else None
        """The picture as the period opened, if there were bars before it."""
        self.after = Analysis(outcome.snapshot, file_notes, deliver)
        """The picture at the last bar."""

    def __repr__(self) -> str:
        fired = sum(alert.state == "firing" for alert in self._outcome.alerts)
        return f"<Replayed: {len(self._rows):,} bars, {fired:,} alerts; see .history, .alerts, .before and .after>"

    def save(self, out: str | PathLike[str], title: str = "Replay") -> None:
        """Write history.csv, alerts.jsonl and report.html into a new or empty folder."""
        with results_folder(Path(out)) as folder:
            write_results(folder, self._outcome, self._rows, title, self._file_notes)
