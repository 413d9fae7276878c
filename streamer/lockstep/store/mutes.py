"""Mutes, in a file beside the store, as the daemon is the store's only writer."""

from collections.abc import Sequence
from pathlib import Path

import msgspec

from lockstep.errors import UserError
from lockstep.snapshot.record import to_json
from lockstep.status.mutes import Mute

FILE_NAME = "mutes.json"


def read_mutes(folder: Path) -> list[Mute]:
    path = folder / FILE_NAME
    try:
        return msgspec.json.decode(path.read_bytes(), type=list[Mute])
    except FileNotFoundError:
        return []
    except (OSError, msgspec.DecodeError) as error:
        raise UserError(f"Cannot read {path} ({error}), so nothing is muted. `lockstep unmute` clears it.") from None


def write_mutes(folder: Path, mutes: Sequence[Mute]) -> None:
    path = folder / FILE_NAME
    try:
        # Whole or not at all, as the daemon may be reading.
        (draft := path.with_suffix(".new")).write_bytes(to_json(mutes))
        draft.replace(path)
    except OSError as error:
        raise UserError(f"Cannot write {path}: {error.strerror}. Run this as the daemon's user.") from None
