"""One life of the daemon, in a process of its own that may be killed."""

import asyncio

import numpy as np

from lockstep.logs import configure_logs
from lockstep.monitor.monitor import Monitor
from lockstep.settings.log import LogSettings
from lockstep.snapshot.record import to_json
from tests.support.exchanges.rig import NOW, Rig

MONITOR = {"engines": ["networks", "coupling", "trees", "nonlinear"]}


def rig_in(folder):
    """A market with a coupling jump, an outage, and an asset that leaves."""
    rig = Rig(folder, first_jump=NOW + 10)
    rig.venue.closes[NOW + 5] = rig.venue.closes[NOW + 20 :, 5] = np.nan
    return rig


def live(folder, bar, last, end):
    """Take the shared `bar` on, one at a time. At `last` it waits to be killed, unless that is the `end`."""
    configure_logs(LogSettings(level="error"))
    # Slow results carry their own time, and when they arrive is up to the machine.
    Monitor.slow_jobs = lambda self: []

    async def main():
        rig = rig_in(folder)
        rig.clock.set(rig.clock.now() + (bar.value - NOW) * rig.bar, 0)
        async with rig.serving(), rig.daemon(MONITOR):
            while True:
                # Past the deadline, for the rows that wait for an asset. The outage is sealed with the row after it.
                if bar.value != NOW + 6:
                    await rig.reach(bar.value, late=True)
                if bar.value >= last:
                    break
                bar.value += 1
            await asyncio.sleep(0 if last == end else 600)
            (folder / "snapshot.json").write_bytes(to_json(rig.status.snapshot))

    asyncio.run(main())
