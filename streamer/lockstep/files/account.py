"""What was understood of the files, in plain sentences."""

from collections import Counter, defaultdict

import numpy as np

from lockstep.bars.panel import Panel
from lockstep.files.table import Table
from lockstep.times import DAY, format_duration, format_time
from lockstep.wording import counted, some_of
from lockstep_core.arrays import Bools, Ints


class Account:
    """Gathers remarks while files are read, so that a thousand like files make one sentence."""

    def __init__(self) -> None:
        self._files: dict[str, list[str]] = defaultdict(list)
        self._counts: Counter[str] = Counter()
        self._first: dict[str, str] = {}
        self._remarks: dict[str, None] = {}

    def describe(self, table: Table, description: str) -> None:
        self._files[description].append(table.path.name)

    def count(self, sentence: str, table: Table, rows: Ints | Bools) -> None:
        """Add a table's rows to the count that stands for {} in the sentence."""
        if len(lines := table.lines[rows]):
            self.tally(sentence, len(lines), table.place(lines.min()))

    def tally(self, sentence: str, count: int, place: str) -> None:
        self._counts[sentence] += count
        self._first.setdefault(sentence, place)

    def say(self, sentence: str) -> None:
        self._remarks[sentence] = None

    def sentences(self, panel: Panel) -> list[str]:
        return [
            *_extent(panel),
            *(f"{some_of(list(dict.fromkeys(files)), 3)}: {text}." for text, files in self._files.items()),
            *self._remarks,
            *(f"{_with_count(text, count)} (first: {self._first[text]})." for text, count in self._counts.items()),
            *_gaps(panel),
        ]


def _with_count(sentence: str, count: int) -> str:
    if count == 1:
        for plural, singular in (("rows", "row"), ("prices", "price"), ("closes", "close"), ("have", "has")):
            sentence = sentence.replace(f" {plural} ", f" {singular} ", 1)
    return sentence.format(count)


def _when(panel: Panel, row: int) -> str:
    time = int(panel.times[row])
    return format_time(time)[:10] if not (panel.times % DAY).any() else format_time(time)


def _extent(panel: Panel) -> list[str]:
    bar = format_duration(int(np.median(panel.ends - panel.times)))
    assets, bars = f"{counted(len(panel.assets), 'asset')} ({some_of(panel.assets)})", counted(len(panel), "bar")
    return [f"Read {assets}: {bars} of {bar}, opening from {_when(panel, 0)} to {_when(panel, -1)}."]


def _gaps(panel: Panel) -> list[str]:
    priced = ~np.isnan(panel.closes)
    traded = priced.any(axis=1)
    sentences = []
    if not traded.all():
        edges = np.flatnonzero(np.diff(traded, prepend=True, append=True)).reshape(-1, 2)
        start, stop = edges[np.argmax(edges[:, 1] - edges[:, 0])].tolist()
        sentences.append(
            f"Bars with no price at all, which count as outages: {np.count_nonzero(~traded):,}. "
            f"The longest gap is {stop - start:,}, from {_when(panel, start)}."
        )
        priced = priced[traded]
    first, after = priced.argmax(axis=0), len(priced) - priced[::-1].argmax(axis=0)
    for lead, chosen in (
        ("Starting late", first > 0),
        ("Ending early", after < len(priced)),
        ("With gaps of their own", priced.sum(axis=0) < after - first),
    ):
        if chosen.any():
            sentences.append(f"{lead}: {some_of([panel.assets[column] for column in np.flatnonzero(chosen)])}.")
    return sentences
