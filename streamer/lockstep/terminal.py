"""What the user sees on standard error: one console for notes, logs and progress bars, so that none collide."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

from lockstep.interrupt import stop_if_asked

# Markup is off because asset and file names are other people's text.
console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)


_bars = Progress(
    TextColumn("{task.description}", markup=False),
    BarColumn(),
    TaskProgressColumn(),
    TimeRemainingColumn(),
    console=console,
    transient=True,
    redirect_stdout=False,
)


@contextmanager
def progress(description: str, total: int, shown: bool = True) -> Iterator[Callable[[int], None]]:
    """Show a bar, on a terminal, while the block runs. Yields the function that advances it."""
    task = _bars.add_task(description, total=total, visible=shown)
    if console.is_terminal and shown:
        _bars.start()

    def advance(done: int) -> None:
        stop_if_asked()
        _bars.advance(task, done)

    try:
        yield advance
    finally:
        _bars.remove_task(task)
        if console.is_terminal and not _bars.tasks:
            _bars.stop()
