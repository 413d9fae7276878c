"""`lockstep prices`."""

import io
import os
import sys
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from lockstep.cli.file_options import Closes, FileHints, From, To, period, say
from lockstep.cli.options import Config, DataDir, MonitorName, only_monitors, overrides


def prices(
    files: Annotated[list[Path] | None, Parameter(help="Price files or folders. Without any, the stored bars.")] = None,
    /,
    *,
    long: Annotated[bool, Parameter(help="A row for each asset and bar, with its traded value.")] = False,
    closes: Closes = False,
    config: Config = None,
    data_dir: DataDir = None,
    monitor: MonitorName = None,
    start: From = None,
    end: To = None,
    hints: FileHints = None,
) -> None:
    """Print the bars as Lockstep reads them, as one clean wide CSV."""
    from lockstep.cli.inputs import Inputs
    from lockstep.files.write import write_long, write_wide
    from lockstep.offline.setup import within
    from lockstep.settings.root import load_settings

    span = period(start, end)
    settings = load_settings(config, overrides(data_dir=data_dir), forgive_holdings=True)
    if files:
        inputs = Inputs(files, hints, only_monitors(settings, [monitor] if monitor else []))
        panel = within(inputs.panel_for(monitor, stand_ins=False), *span)
        watched = traded = bool(panel.watchlists) and not closes
    else:
        from lockstep.offline.needs import needs_traded_values, needs_watchlists
        from lockstep.store.export import chosen_monitor, stored_bars

        panel = within(stored_bars(settings, monitor), *span)
        chosen = settings.monitors[chosen_monitor(settings, monitor)]
        watched = not closes and needs_watchlists(panel, chosen)
        traded = watched or (not closes and needs_traded_values(panel, chosen))
    if added := ["traded values"] * (traded and not long) + ["the lists of assets watched"] * watched:
        say([f"The last columns hold {' and '.join(added)}, which a replay needs. --closes leaves them out."])
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        if long:
            write_long(panel, sys.stdout, watched)
        else:
            write_wide(panel, sys.stdout, traded, watched)
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader, such as `head`, has had enough. Python would complain again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
