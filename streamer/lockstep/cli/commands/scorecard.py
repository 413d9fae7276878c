"""`lockstep scorecard`."""

from typing import Annotated

from cyclopts import Parameter

from lockstep.cli.file_options import FileHints, Files, From, To, comma_separated, period
from lockstep.cli.options import Config, MonitorName, only_monitors


def scorecard(
    files: Files,
    /,
    *,
    assets: Annotated[
        str | None, Parameter(help="The assets to use, largest first, separated by commas. By default the largest.")
    ] = None,
    signals: Annotated[str, Parameter(help="The signals to score, with commas.")] = "crash,coupling,stress,cycles",
    offsets: Annotated[int, Parameter(help="Passes over the file with events planted, or 0 for none.")] = 4,
    json: Annotated[bool, Parameter(help="Print it as JSON, with every notice and event.")] = False,
    config: Config = None,
    monitor: MonitorName = None,
    start: From = None,
    end: To = None,
    hints: FileHints = None,
) -> None:
    """Judge the signals on price files: against their real crashes and coupling jumps, then against planted ones."""
    from threadpoolctl import threadpool_limits

    from lockstep.cli.inputs import Inputs
    from lockstep.cli.summary.output import print_parts
    from lockstep.cli.summary.scorecard import describe
    from lockstep.offline.setup import settings_for, within
    from lockstep.scorecard.protocol import check_options, score
    from lockstep.settings.root import load_settings
    from lockstep.snapshot.record import to_json

    span, scored = period(start, end), comma_separated(signals)
    check_options(scored, offsets)
    named = [name.strip() for name in (assets or "").split(",") if name.strip()]
    settings = only_monitors(load_settings(config), [monitor] if monitor else [])
    panel = within(Inputs(files, hints, settings).panel_for(monitor), *span)
    with threadpool_limits(1):
        card = score(panel, settings_for(panel, settings, None, {}, monitor)[1], named, scored, offsets)
    if json:
        print(to_json(card).decode())
    else:
        print_parts(describe(card))
