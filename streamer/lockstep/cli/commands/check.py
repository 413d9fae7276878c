"""`lockstep check`."""

import asyncio
from typing import Annotated

from cyclopts import Parameter

from lockstep.cli.options import Config


def check(
    *,
    config: Config = None,
    offline: Annotated[bool, Parameter(help="Make no request to an exchange.")] = False,
) -> None:
    """Check the settings, estimate memory, and try each exchange. Stores nothing and sends no alert."""
    from lockstep.alerts.receivers import open_receivers
    from lockstep.daemon.trial import try_monitors
    from lockstep.settings.root import load_settings
    from lockstep.web.access import access_guard
    from lockstep.wording import printable

    settings = load_settings(config)
    access_guard(settings.http)
    receivers = [receiver.name for receiver in open_receivers(settings.alerts)]

    async def main() -> None:
        async for line in try_monitors(settings, offline):
            print(printable(line), flush=True)

    asyncio.run(main())
    print(f"Alerts go to {', '.join(receivers)}." if receivers else "Alerts go to the log, the page and /metrics only.")
    print("The settings are valid. No exchange was tried." if offline else "Ready to run.")
