"""`lockstep unmute`."""

from lockstep.cli.options import Config, DataDir


def unmute(*, config: Config = None, data_dir: DataDir = None) -> None:
    """End every mute now."""
    from lockstep.cli.mutes import clear_mutes

    clear_mutes(config, data_dir)
