"""A command's price files, read aloud: what was understood goes to standard error."""

from dataclasses import replace
from pathlib import Path

from lockstep.bars.panel import Panel
from lockstep.cli.file_options import say
from lockstep.files.hints import Hints
from lockstep.files.read import read_files
from lockstep.offline.columns import own_assets, with_stand_ins
from lockstep.offline.setup import bar_of, levels_of, nearest_monitor
from lockstep.settings.root import Settings
from lockstep.wording import some_of


class Inputs:
    def __init__(self, files: list[Path], hints: Hints | None, settings: Settings) -> None:
        self._files = files
        self._hints = hints or Hints()
        self._settings = settings
        self._panels: dict[str | None, Panel] = {}
        self.title = some_of([file.absolute().name for file in files], 2)
        self.notes: list[str] = []
        self.panel = self._read(self._hints.bar)

    def panel_for(self, name: str | None, stand_ins: bool = True) -> Panel:
        """All the bars; or, for a named monitor, its own assets, gathered into its own bars if those are longer.

        `stand_ins` adds a column for each holding that only another market's can price.
        """
        panel = self.panel if name is None else self._own_bars(name)
        monitor = self._settings.monitors[name or nearest_monitor(panel, self._settings)]
        if stand_ins:
            panel, notes = with_stand_ins(panel, monitor)
            self._note(notes)
        if name is not None:
            panel, missing = own_assets(panel, name, monitor)
            if missing:
                self._note([f"Monitor {name!r} lists assets that the files lack: {some_of(missing)}."])
        return panel

    def _own_bars(self, name: str) -> Panel:
        monitor, bar = self._settings.monitors[name], bar_of(self.panel)
        own_bars = monitor.sampling != "clock" or (monitor.bar > bar and monitor.bar % bar == 0)
        rule = str(monitor.bar_rule).removesuffix(" time")
        return self._read(rule) if own_bars and not self._hints.bar else self.panel

    def _read(self, bar: str | None) -> Panel:
        if bar not in self._panels:
            read = read_files(self._files, replace(self._hints, bar=bar), levels_of(self._settings))
            self._panels[bar] = read.panel
            self._note(read.notes)
        return self._panels[bar]

    def _note(self, sentences: list[str]) -> None:
        new = [sentence for sentence in sentences if sentence not in self.notes]
        self.notes += new
        say(new)
