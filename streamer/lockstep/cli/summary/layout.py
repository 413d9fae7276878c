"""The summary's building blocks."""

from collections.abc import Iterable, Sequence

from rich import box
from rich.table import Table
from rich.text import Text


def heading(title: str) -> Text:
    return Text(f"\n{title}", style="bold")


def note(text: str) -> Text:
    return Text(text, style="dim")


def table(header: Sequence[str], rows: Iterable[Sequence[str]], numbers: bool = True) -> Table:
    """With `numbers`, every column after the first is set to the right."""
    grid = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for position, title in enumerate(header):
        grid.add_column(Text(title), justify="right" if numbers and position else "left", overflow="fold")
    for row in rows:
        grid.add_row(*map(Text, row))
    return grid
