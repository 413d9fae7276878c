"""The entry point: the commands, and how errors leave the process."""

import pkgutil
import sys
from importlib import import_module
from importlib.metadata import version

from cyclopts import App, CycloptsError, Parameter

from lockstep.cli import commands
from lockstep.errors import UserError

app = App(
    name="lockstep",
    help="Watches a market and says when its assets start moving together.",
    version=lambda: version("lockstep-monitor"),
    default_parameter=Parameter(negative=()),
)
for module in pkgutil.iter_modules(commands.__path__):
    app.command(getattr(import_module(f"{commands.__name__}.{module.name}"), module.name))


def main() -> None:
    try:
        app(exit_on_error=False)
    except* CycloptsError:
        # Cyclopts has printed it.
        sys.exit(2)
    except* UserError as errors:
        cause: BaseException = errors
        while isinstance(cause, BaseExceptionGroup):
            cause = cause.exceptions[0]
        print(f"lockstep: {cause}", file=sys.stderr)
        sys.exit(2)
