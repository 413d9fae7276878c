"""What the user sees on standard error: logs and progress bars, which share a console so as not to collide."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import structlog
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn
from rich.text import Text

from lockstep.interrupt import stop_if_asked
from lockstep.settings.log import LogSettings

# Markup is off because asset and file names are other people's text.
console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)


class _ConsoleLogger:
    def msg(self, line: str) -> None:
        console.print(Text.from_ansi(line))

    debug = info = warning = error = critical = msg


def configure_logs(settings: LogSettings) -> None:
    as_json = settings.format == "json" or (settings.format == "auto" and not console.is_terminal)
    renderers: list[Any] = (
        [structlog.processors.format_exc_info, structlog.processors.JSONRenderer()]
        if as_json
        # Plain tracebacks: the rich ones print local variables, which may hold secrets.
        else [structlog.dev.ConsoleRenderer(exception_formatter=structlog.dev.plain_traceback, sort_keys=False)]
    )
    structlog.configure(
        processors=[
            structlog.processors.add_log_level,
            structlog.processors.TimeStamper(fmt="iso" if as_json else "%H:%M:%S", utc=True),
            *renderers,
        ],
        wrapper_class=structlog.make_filtering_bound_logger(getattr(logging, settings.level.upper())),
        logger_factory=lambda *_: _ConsoleLogger(),
    )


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
