"""`lockstep status`."""

import sys
from typing import Annotated

from cyclopts import Parameter

from lockstep.cli.options import Config, Port, overrides


def status(
    *,
    config: Config = None,
    port: Port = None,
    json: Annotated[bool, Parameter(help="Print it as JSON.")] = False,
) -> None:
    """Ask the daemon on this machine how it is doing. Exits 1 unless every monitor is live."""
    from lockstep.cli.daemon_status import ask_daemon, print_status
    from lockstep.settings.root import load_settings
    from lockstep.snapshot.record import to_json

    monitors = ask_daemon(load_settings(config, overrides(port), forgive_holdings=True).http)
    if json:
        print(to_json(monitors).decode())
    else:
        print_status(monitors)
    if any(monitor["phase"] != "live" for monitor in monitors):
        sys.exit(1)
