"""The base of everything published, and its JSON form."""

from typing import Any

import msgspec
import numpy as np


class Record(msgspec.Struct, frozen=True):
    """Immutable, so that other threads can read it while the next one is made."""


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    raise NotImplementedError(type(value).__name__)


def to_json(value: Any) -> bytes:
    """Arrays become lists, NaN becomes null and times are RFC 3339."""
    return msgspec.json.encode(value, enc_hook=_plain)


def to_short_json(value: Any) -> bytes:
    """With matrices to four decimals, which is under half the size."""
    return msgspec.json.encode(value, enc_hook=lambda part: _plain(part.round(4) if np.ndim(part) == 2 else part))
