"""The entry point: the commands, and how errors leave the process."""

import io
import sys
from importlib import import_module
from importlib.metadata import version

from cyclopts import App, CycloptsError, Group, Parameter

from lockstep.errors import UserError
from lockstep.interrupt import stop_on_signals
from lockstep.wording import printable

# Each is the function of that name in the module of that name.
_COMMANDS = {
    "Watch a market": (
        "demo",
        "init",
        "check",
        "run",
        "status",
        "mute",
        "unmute",
        "send_test_alert",
        "backfill",
        "backup",
    ),
    "Study files": ("analyze", "replay", "prices", "download", "scorecard", "reproduce"),
}

app = App(
    name="lockstep",
    help="Watches a market and says when its assets start moving together.",
    version=lambda: version("lockstep-monitor"),
    default_parameter=Parameter(negative=()),
)
for title, names in _COMMANDS.items():
    group = Group.create_ordered(title)
    for place, name in enumerate(names):
        app.command(getattr(import_module(f"lockstep.cli.commands.{name}"), name), group=group, sort_key=place)
app["--help"].group = app["--version"].group = Group.create_ordered("About")


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Arrows and asset names must not stop a summary on a terminal that cannot show them.
        sys.stdout.reconfigure(errors="backslashreplace")
    stop_on_signals()
    try:
        app(exit_on_error=False)
    except* CycloptsError:
        # Cyclopts has printed it.
        sys.exit(2)
    except* UserError as errors:
        cause: BaseException = errors
        while isinstance(cause, BaseExceptionGroup):
            cause = cause.exceptions[0]
        print("lockstep:", "\n".join(map(printable, str(cause).splitlines())), file=sys.stderr)
        sys.exit(2)
