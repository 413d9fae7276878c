"""The `[http]` table."""

from pydantic import Field

from lockstep.settings.section import Section


class HttpSettings(Section):
    port: int = Field(default=19464, ge=0, le=65535)
    """The port on 127.0.0.1; 0 takes any free one."""
