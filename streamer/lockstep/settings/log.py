"""The `[log]` table."""

from typing import Literal

from lockstep.settings.section import Section


class LogSettings(Section):
    level: Literal["debug", "info", "warning", "error"] = "info"
    """The least severe lines that are written."""
    format: Literal["auto", "text", "json"] = "auto"
    """`auto` writes text to a terminal and JSON lines elsewhere."""
