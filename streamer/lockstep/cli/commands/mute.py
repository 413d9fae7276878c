"""`lockstep mute`."""

from typing import Annotated

from cyclopts import Parameter

from lockstep.cli.options import Config, DataDir, MonitorNames


def mute(
    until: Annotated[str, Parameter(help="How long, as 2h, or until when, as 2027-01-05T08:00 in UTC.")],
    /,
    *,
    signals: Annotated[str | None, Parameter(help="Only these signals, separated by commas.")] = None,
    except_critical: Annotated[bool, Parameter(help="Let critical notices through.")] = False,
    monitor: MonitorNames = None,
    config: Config = None,
    data_dir: DataDir = None,
) -> None:
    """Send no notices for a while. Alerts are still recorded, and those still firing at the end are sent then."""
    from lockstep.cli.mutes import add_mute

    add_mute(config, data_dir, until, monitor or [], signals, except_critical)
