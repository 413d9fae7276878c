"""`lockstep run`."""

import asyncio

from lockstep.cli.options import Config, DataDir, MonitorNames, Port, only_monitors, overrides


def run(*, config: Config = None, port: Port = None, data_dir: DataDir = None, monitor: MonitorNames = None) -> None:
    """Watch live markets. Needs no config and no key."""
    from lockstep.clock import Clock
    from lockstep.daemon.daemon import run_until_signalled, running
    from lockstep.logs import configure_logs
    from lockstep.settings.root import load_settings

    settings = only_monitors(load_settings(config, overrides(port, data_dir), forgive_holdings=True), monitor or [])
    configure_logs(settings.log)

    async def main() -> None:
        async with running(settings, Clock()):
            await asyncio.Event().wait()

    run_until_signalled(main())
