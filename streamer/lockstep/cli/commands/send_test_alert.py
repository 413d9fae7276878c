"""`lockstep send-test-alert`."""

import asyncio
import sys
from typing import Annotated

from cyclopts import Parameter

from lockstep.cli.options import Config
from lockstep.errors import UserError


def send_test_alert(
    *,
    config: Config = None,
    receiver: Annotated[str | None, Parameter(help="Try only this receiver.")] = None,
) -> None:
    """Send a test alert to each receiver in the config, and say which took it."""
    from lockstep.alerts.receivers import open_receivers
    from lockstep.alerts.trial import try_receivers
    from lockstep.settings.root import load_settings

    settings = load_settings(config, forgive_holdings=True)
    receivers = open_receivers(settings.alerts)
    if not receivers:
        raise UserError("There is no receiver. Add an [alerts.receivers.NAME] table to a config, and give --config.")
    chosen = [each for each in receivers if receiver in (None, each.name)]
    if not chosen:
        raise UserError(f"There is no receiver {receiver!r}. Choose from {', '.join(settings.alerts.receivers)}.")
    dashboard = str(settings.alerts.dashboard or f"http://127.0.0.1:{settings.http.port}")
    problems = asyncio.run(try_receivers(chosen, dashboard))
    for name, problem in problems.items():
        print(f"{name}: {f'FAILED: {problem}' if problem else 'delivered'}")
    if any(problems.values()):
        sys.exit(1)
