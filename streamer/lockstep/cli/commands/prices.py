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
    from lockstep.files.write import needs_more_than_closes, write_long, write_wide
    from lockstep.offline.setup import within
    from lockstep.settings.root import load_settings

    span = period(start, end)
    settings = load_settings(config, overrides(data_dir=data_dir))
    if files:
        panel = Inputs(files, hints, only_monitors(settings, [monitor] if monitor else [])).bars_for(monitor)
    else:
        from lockstep.store.export import stored_bars

        panel = stored_bars(settings, monitor)
    panel = within(panel, *span)
    if more := needs_more_than_closes(panel) and not closes:
        added = "The column `watched` gives" if long else "After the closes come traded values, and `watched` gives"
        say([f"{added} the assets watched at each time, which a replay needs. --closes leaves that out."])
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        if long:
            write_long(panel, sys.stdout, watched=more)
        else:
            write_wide(panel, sys.stdout, traded=more, watched=more)
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader, such as `head`, has had enough. Python would complain again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
