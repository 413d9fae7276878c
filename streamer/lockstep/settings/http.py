"""The `[http]` table."""

import os
from ipaddress import ip_address

from pydantic import Field, IPvAnyAddress, SecretStr

from lockstep.settings.section import Section

TOKEN_VARIABLE = "LOCKSTEP_HTTP_TOKEN"


class HttpSettings(Section):
    host: IPvAnyAddress = ip_address("127.0.0.1")
    """The address to listen on. Any but loopback needs a bearer token in the environment variable
    `LOCKSTEP_HTTP_TOKEN`, or `allow_unauthenticated`."""
    port: int = Field(default=19464, ge=0, le=65535)
    """The port; 0 takes any free one."""
    allow_unauthenticated: bool = False
    """Without a token, answer anyone who can reach the port, under any host name. Replies include your holdings."""

    @property
    def token(self) -> SecretStr | None:
        token = os.environ.get(TOKEN_VARIABLE, "").strip()
        return SecretStr(token) if token else None
