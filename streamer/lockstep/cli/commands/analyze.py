"""`lockstep analyze`."""

from typing import Annotated

from cyclopts import Parameter

from lockstep.cli.file_options import Engines, Files, From, To, engine_names, period
from lockstep.cli.options import Config


def analyze(
    files: Files,
    /,
    *,
    json: Annotated[bool, Parameter(help="Print the snapshot as JSON.")] = False,
    engines: Engines = None,
    config: Config = None,
    start: From = None,
    end: To = None,
) -> None:
    """Measure a price file as one window."""
    from lockstep.cli.summary import print_summary
    from lockstep.feeds.files.read import read_prices
    from lockstep.offline.analyze import analyze as measure
    from lockstep.settings.root import load_settings
    from lockstep.snapshot.record import to_json

    settings = load_settings(config)
    snapshot = measure(read_prices(files).between(*period(start, end)), settings, engine_names(engines))
    if json:
        print(to_json(snapshot).decode())
    else:
        print_summary(snapshot)
