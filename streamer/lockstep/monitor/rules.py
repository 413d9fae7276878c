"""Rules on a column that does not exist, refused before they can stay silent."""

import difflib
from collections.abc import Sequence

from lockstep.errors import UserError
from lockstep.monitor.market import Market
from lockstep.monitor.members import Members
from lockstep.monitor.monitor import everything
from lockstep.monitor.signals.rule import columns_of
from lockstep.settings.monitor import MonitorSettings
from lockstep.wording import some_of


def check_rules(name: str, settings: MonitorSettings, assets: Sequence[str]) -> None:
    if not settings.rules:
        return
    columns = list(columns_of(everything(Members(Market(name, settings, assets)))))
    for title, rule in settings.rules.items():
        if rule.column not in columns:
            close = difflib.get_close_matches(rule.column.lower(), columns, n=1, cutoff=0.75)
            hint = f"Did you mean {close[0]!r}?" if close else f"It has {some_of(columns, 200)}."
            if rule.column.startswith("book_") and not settings.holdings:
                hint = "The book's columns need `holdings`."
            raise UserError(f"Monitor {name!r}, rule {title!r}: its history has no column {rule.column!r}. {hint}")
