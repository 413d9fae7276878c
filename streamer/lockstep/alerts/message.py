"""An alert in words."""

import re
from typing import Any

from lockstep.snapshot.signals import MARKET, Alert
from lockstep.times import format_minute
from lockstep.wording import printable, sentence

# Apprise escapes markup for each service, but chat services still act on mentions and Markdown links in plain text.
_ACTIVE = re.compile(r"(?<=@)|(?<=\])(?=\()")
_KINDS = {"warning": "warning", "critical": "critical alert"}


def title(alert: Alert) -> str:
    about = alert.signal if alert.subject == MARKET else f"{alert.signal} ({alert.subject})"
    return as_text(f"Lockstep {alert.monitor}: {about} {_state(alert)}")


def details(alert: Alert) -> list[str]:
    """The lines that follow the summary."""
    reasons, lines = alert.reasons, []
    if earlier := alert.follows:
        kind, when = _KINDS[earlier.severity], format_minute(earlier.time)
        lines.append(f"Follows the {earlier.signal} {kind} of {when}, {earlier.id}.")
    if (percentile := reasons.get("percentile")) is not None:
        share = "all" if percentile >= 100 else f"{int(percentile)}%"
        lines.append(f"{sentence(reasons.get('measure', 'that'))} is above {share} of this monitor's past readings.")
    if reasons.get("assets") and not reasons.keys() & {"loop", "moves", "kind"}:
        lines.append(f"Most of all: {', '.join(reasons['assets'])}.")
    if data := reasons.get("data"):
        lines.append(_data(data))
    lines.append(f"At {format_minute(alert.time)}. Alert {alert.id}.")
    return [as_text(line) for line in lines]


def summary(alert: Alert) -> str:
    return as_text(alert.summary)


def body(alert: Alert) -> str:
    return "\n".join([summary(alert), *details(alert), alert.link])


def _state(alert: Alert) -> str:
    return alert.severity if alert.state == "firing" else "resolved"


def _data(data: dict[str, Any]) -> str:
    parts = [f"{data['assets_measured']} assets measured"]
    if data["assets_excluded"]:
        parts.append(f"{data['assets_excluded']} left out")
    parts.append(f"{data['unknown_share']:.1%} of returns unknown" if data["unknown_share"] else "no holes")
    if data["zero_share"] >= 0.2:
        parts.append(f"{data['zero_share']:.0%} of returns zero")
    if data["bars_skipped"]:
        parts.append(f"bars skipped: {data['bars_skipped']}")
    return f"Data: {', '.join(parts)}."


def as_text(line: str) -> str:
    """Asset names are other people's text: they may neither break a line nor ping a channel."""
    return _ACTIVE.sub("\u200b", printable(line))
