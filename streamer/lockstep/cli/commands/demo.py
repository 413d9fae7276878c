"""`lockstep demo`."""

import asyncio
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from lockstep.cli.options import Port, overrides

_WELCOME = """
Lockstep demo. The market is SIMULATED, and nothing leaves this machine.
Once history is loaded, {speed} hours pass each second and a coupling jump comes within seconds.

  Open      {url}
  Metrics   {url}/metrics
  JSON      {url}/api/monitors/demo

The first start also compiles the engines. Stop with Ctrl-C.
"""


def demo(
    *,
    port: Port = None,
    config: Annotated[Path | None, Parameter(help="A settings file, for its [http] table.")] = None,
) -> None:
    """Watch a simulated exchange on this machine, and see an alert within a minute."""
    from lockstep.daemon.daemon import run_until_signalled
    from lockstep.demo.demo import BARS_PER_SECOND
    from lockstep.demo.demo import demo as running_demo
    from lockstep.logs import configure_logs
    from lockstep.settings.log import LogSettings
    from lockstep.settings.root import load_settings

    http = load_settings(config, overrides(port), forgive_holdings=True).http
    configure_logs(LogSettings(format="text"))

    async def main() -> None:
        async with running_demo({"http": http}) as daemon:
            print(_WELCOME.format(url=daemon.url, speed=BARS_PER_SECOND), flush=True)
            await asyncio.Event().wait()

    run_until_signalled(main())
