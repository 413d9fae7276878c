"""Times and durations. Inside Lockstep both are whole milliseconds, times since the epoch in UTC."""

import re
from datetime import UTC, datetime, timedelta

SECOND = 1_000
MINUTE = 60 * SECOND
HOUR = 60 * MINUTE
DAY = 24 * HOUR
WEEK = 7 * DAY
YEAR = 365 * DAY
FIRST_MONDAY = 4 * DAY
"""The epoch was a Thursday."""

_UNITS = {"d": DAY, "h": HOUR, "m": MINUTE, "s": SECOND, "ms": 1}
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def parse_duration(text: str) -> int:
    """Read a duration such as "90s", "15m", "1h", "7d" or "2w"."""
    match = re.fullmatch(r"\s*(\d+)\s*(ms|[smhHdDwW])\s*", text)
    if not match or int(match[1]) == 0:
        raise ValueError(f'{text!r} is not a duration; write one like "30s", "15m", "1h" or "7d"')
    return int(match[1]) * (_UNITS | {"w": WEEK})[match[2].lower()]


def format_duration(duration: int) -> str:
    unit = next(unit for unit, length in _UNITS.items() if duration % length == 0)
    return f"{duration // _UNITS[unit]}{unit}"


def to_datetime(time: int) -> datetime:
    return _EPOCH + timedelta(milliseconds=int(time))


def from_datetime(moment: datetime) -> int:
    """A moment without a zone is taken as UTC."""
    return (moment.replace(tzinfo=moment.tzinfo or UTC) - _EPOCH) // timedelta(milliseconds=1)


def format_minute(moment: datetime) -> str:
    """For a reader, as in 2021-05-19 13:00 UTC."""
    return f"{moment:%Y-%m-%d %H:%M} UTC"


def format_time(time: int) -> str:
    """RFC 3339, as in 2021-05-19T13:00:00Z."""
    precision = "milliseconds" if time % SECOND else "seconds"
    return to_datetime(time).isoformat(timespec=precision).replace("+00:00", "Z")
