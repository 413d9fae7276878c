"""The daemon's log, on the console that progress bars use."""

import logging
from typing import Any

import structlog
from rich.text import Text

from lockstep.settings.log import LogSettings
from lockstep.terminal import console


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
