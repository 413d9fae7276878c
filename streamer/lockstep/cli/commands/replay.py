"""`lockstep replay`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from lockstep.cli.file_options import Engines, Files, From, To, engine_names, period
from lockstep.cli.options import Config


def replay(
    files: Files,
    /,
    *,
    out: Annotated[Path, Parameter(help="A new or empty folder for the results.")],
    engines: Engines = None,
    window: Annotated[int | None, Parameter(help="Bars in the networks' window.")] = None,
    config: Config = None,
    start: From = None,
    end: To = None,
) -> None:
    """Feed a price file through the monitor bar by bar, and see what would have fired."""
    from lockstep.cli.summary import print_summary
    from lockstep.feeds.files.read import read_prices
    from lockstep.offline.replay import replay as run_replay
    from lockstep.settings.root import load_settings

    settings = load_settings(config)
    panel = read_prices(files).between(*period(start, end))
    replayed = run_replay(panel, settings, out, engine_names(engines), window)
    print_summary(replayed.snapshot, replayed.alerts)
    print(f"Wrote history.csv and alerts.jsonl to {out}")
