"""`lockstep analyze`."""

from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from lockstep.cli.file_options import Engines, FileHints, Files, From, To, engine_names, period, say
from lockstep.cli.options import Config, MonitorName, only_monitors


def analyze(
    files: Files,
    /,
    *,
    json: Annotated[bool, Parameter(help="Print the snapshot as JSON.")] = False,
    out: Annotated[Path | None, Parameter(help="A new or empty folder for report.html and snapshot.json.")] = None,
    engines: Engines = None,
    config: Config = None,
    monitor: MonitorName = None,
    start: From = None,
    end: To = None,
    hints: FileHints = None,
) -> None:
    """Measure price files as one window."""
    from lockstep.cli.inputs import Inputs
    from lockstep.cli.summary import print_summary
    from lockstep.offline.analyze import analyze as measure
    from lockstep.offline.analyze import write_analysis
    from lockstep.offline.folder import results_folder
    from lockstep.offline.setup import within
    from lockstep.settings.root import load_settings
    from lockstep.snapshot.record import to_json

    span = period(start, end)
    settings = only_monitors(load_settings(config), [monitor] if monitor else [])
    with results_folder(out) if out else nullcontext() as folder:
        inputs = Inputs(files, hints, settings)
        snapshot = measure(within(inputs.panel_for(monitor), *span), settings, engine_names(engines))
        if folder:
            write_analysis(folder, snapshot, inputs.title, inputs.notes)
    if json:
        print(to_json(snapshot).decode())
    else:
        print_summary(snapshot)
    if out:
        say([f"Wrote report.html and snapshot.json to {out}"])
