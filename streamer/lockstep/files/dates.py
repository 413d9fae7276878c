"""Calendar dates in any common spelling, and the order of their parts."""

import re
from collections.abc import Sequence
from datetime import date
from functools import lru_cache
from typing import get_args

from lockstep.files.hints import DateOrder

_ENGLISH = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_MONTHS = {name: number for number, name in enumerate(_ENGLISH, 1)} | {"mär": 3, "mai": 5, "okt": 10, "dez": 12}
_WEEKDAY_OR_ORDINAL = re.compile(r"\b(mon|tue|wed|thu|fri|sat|sun)[a-z]*|(?<=\d)(st|nd|rd|th)\b|[年月日]")
_EPOCH = date(1970, 1, 1)


@lru_cache(maxsize=1 << 16)
def day_number(text: str, order: DateOrder) -> int | None:
    """Days since 1970, or None if it is no date. `order` matters only where the spelling leaves it open."""
    text = _WEEKDAY_OR_ORDINAL.sub(" ", text.lower())
    text = re.sub(r"^(\d{4}-\d\d)$", r"\1-01", text)
    if re.search(r"[^\w\s,./-]", text):
        return None
    parts = re.findall(r"\d+|[^\W\d_]+", re.sub(r"^(\d{4})(\d\d)(\d\d)$", r"\1-\2-\3", text))
    if len(parts) != 3:
        return None
    if len(parts[0]) == 4 and parts[0].isdecimal():
        order = "year-first"
    elif not parts[0].isdecimal():
        order = "month-first"
    elif not parts[1].isdecimal():
        order = "day-first"
    positions = {"year-first": (0, 1, 2), "month-first": (2, 0, 1), "day-first": (2, 1, 0)}[order]
    year, month, day = (parts[at] for at in positions)
    try:
        century = 0 if len(year) == 4 else 2000 if int(year) < 69 else 1900
        found = date(century + int(year), int(_MONTHS.get(month[:3], month)), int(day))
    except (ValueError, OverflowError):
        return None
    return (found - _EPOCH).days if len(year) in (2, 4) and 1800 <= found.year < 2200 else None


def readings(texts: Sequence[str]) -> dict[DateOrder, list[int | None]]:
    """The dates under each order that fits the most of them. Orders that agree count as one."""
    if all(re.match(r"\d{4}", text) for text in texts):
        return {"year-first": [day_number(text, "year-first") for text in texts]}
    tried = {order: [day_number(text, order) for text in texts] for order in get_args(DateOrder)}
    fewest = min(days.count(None) for days in tried.values())
    fitting: dict[DateOrder, list[int | None]] = {}
    for order, days in tried.items():
        # 31/01/24 could be in 2031, but then the file would leap a year with every row.
        leaps = order == "year-first" and any(_span(days) >= _span(other) for other in fitting.values())
        if days.count(None) == fewest and days not in fitting.values() and not leaps:
            fitting[order] = days
    return fitting


def _span(days: list[int | None]) -> int:
    known = [day for day in days if day is not None]
    return max(known, default=0) - min(known, default=0)
