"""Adding and ending mutes."""

from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import cast, get_args

from lockstep.cli.file_options import comma_separated
from lockstep.cli.options import only_monitors, overrides
from lockstep.clock import Clock
from lockstep.errors import UserError
from lockstep.settings.root import Settings, load_settings
from lockstep.snapshot.signals import Signal
from lockstep.status.mutes import Mute, in_force
from lockstep.store.database import FILE_NAME
from lockstep.store.mutes import read_mutes, write_mutes
from lockstep.times import DAY, format_minute, from_datetime, parse_duration, to_datetime
from lockstep.wording import printable

_MOST_DAYS = 90


def add_mute(
    config: Path | None, data_dir: Path | None, until: str, monitors: list[str], signals: str | None, spare: bool
) -> None:
    settings, now = _settings(config, data_dir), Clock().now()
    only_monitors(settings, monitors)
    named = [] if signals is None else comma_separated(signals)
    if signals is not None and not (named and set(named) <= set(get_args(Signal))):
        raise UserError(f"--signals is {signals!r}. Choose from {', '.join(get_args(Signal))}.")
    new = Mute(to_datetime(_end(until, now)), tuple(monitors), cast(tuple[Signal, ...], tuple(named)), spare)
    # The same mute given again takes the new end, sooner or later.
    kept = [
        old
        for old in in_force(read_mutes(settings.store.data_dir), now)
        if (old.monitors, old.signals) != (new.monitors, new.signals)
    ]
    write_mutes(settings.store.data_dir, [*kept, new])
    for mute in (*kept, new):
        print(printable(str(mute)))


def clear_mutes(config: Path | None, data_dir: Path | None) -> None:
    write_mutes(_settings(config, data_dir).store.data_dir, [])
    print("Nothing is muted.")


def _settings(config: Path | None, data_dir: Path | None) -> Settings:
    settings = load_settings(config, overrides(data_dir=data_dir), forgive_holdings=True)
    if not (settings.store.data_dir / FILE_NAME).exists():
        raise UserError(f"There is no store in {settings.store.data_dir}. Give the daemon's --config or --data-dir.")
    return settings


def _end(text: str, now: int) -> int:
    end = None
    with suppress(ValueError):
        end = now + parse_duration(text)
    with suppress(ValueError):
        end = end or from_datetime(datetime.fromisoformat(text.strip()))
    if end is None:
        raise UserError(f"{text!r} is neither a duration, such as 2h, nor a time, such as 2027-01-05T08:00.")
    if not now < end <= now + _MOST_DAYS * DAY:
        present = format_minute(to_datetime(now))
        raise UserError(f"A mute must end within the next {_MOST_DAYS} days. It is now {present}.")
    return end
