"""A snapshot cut down to what the page draws."""

from typing import Any

import msgspec

from lockstep.snapshot.record import to_json
from lockstep.snapshot.snapshot import Snapshot


def picture_of(snapshot: Snapshot | bytes) -> Any:
    return msgspec.json.decode(snapshot if isinstance(snapshot, bytes) else to_json(snapshot))
