"""`lockstep replay`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from lockstep.cli.file_options import Engines, FileHints, Files, From, To, engine_names, period
from lockstep.cli.options import Config, MonitorNames, only_monitors


def replay(
    files: Files,
    /,
    *,
    out: Annotated[Path, Parameter(help="A new or empty folder for the results.")],
    engines: Engines = None,
    window: Annotated[int | None, Parameter(help="Bars in the networks' window, and at most in the others'.")] = None,
    config: Config = None,
    monitor: MonitorNames = None,
    all_monitors: Annotated[bool, Parameter(help="Replay every monitor in the config.")] = False,
    start: From = None,
    end: To = None,
    workers: Annotated[int | None, Parameter(help="Share the work among this many processes here.")] = None,
    scheduler: Annotated[str | None, Parameter(help="Share the work on a Dask cluster, as tcp://HOST:8786.")] = None,
    hints: FileHints = None,
) -> None:
    """Feed price files through the monitor bar by bar, and see what would have fired.

    Bars before --from warm the windows and detectors up, and are not reported.
    """
    from lockstep.cli.inputs import Inputs
    from lockstep.cli.summary.period import print_fleet, print_post_mortem
    from lockstep.offline.cluster import check_options, open_cluster
    from lockstep.offline.fleet import replay_fleet
    from lockstep.offline.folder import results_folder
    from lockstep.offline.job import Job, plan
    from lockstep.offline.post_mortem import write_post_mortem
    from lockstep.offline.progress import replay_progress
    from lockstep.settings.root import load_settings

    first, stop = period(start, end)
    check_options(workers, scheduler)
    settings = only_monitors(load_settings(config), monitor or [])
    names: list[str | None] = [*settings.monitors] if monitor or all_monitors else [None]

    def job_for(name: str | None) -> Job:
        panel = inputs.panel_for(name)
        return plan(panel, settings, engines=engine_names(engines), window=window, start=first, end=stop, monitor=name)

    with results_folder(out) as folder:
        inputs = Inputs(files, hints, settings)
        # Every job is checked before any starts, and made again at its turn, as each holds a copy of its bars.
        total = sum(len(job_for(name).panel) for name in names)
        with open_cluster(workers, scheduler) as cluster, replay_progress(total) as advance:
            if several := all_monitors or len(names) > 1:
                fired = dict(replay_fleet(map(job_for, names), len(names), folder, inputs.notes, advance, cluster))
            else:
                outcome = write_post_mortem(job_for(names[0]), folder, inputs.title, inputs.notes, advance, cluster)
    if several:
        print_fleet(fired)
    else:
        print_post_mortem(outcome)
    print(f"Wrote history.csv, alerts.jsonl and report.html to {out}{', in a folder for each monitor' * several}")
