"""The `[alerts]` table: where alerts are sent."""

import re
from datetime import time
from typing import Annotated, Literal, Self

from pydantic import Field, HttpUrl, SecretStr, StringConstraints, field_validator, model_validator

from lockstep.settings.section import Section

ReceiverName = Annotated[str, StringConstraints(pattern=r"^[\w-]{1,64}$")]


class ReceiverSettings(Section):
    kind: Literal["apprise", "webhook", "alertmanager"]
    """`apprise` for Slack, Telegram, mail and the like; `webhook` for the alert as JSON; or `alertmanager`."""
    url: SecretStr | None = None
    """Its address: an Apprise URL, or an HTTP one."""
    url_env: str | None = None
    """The environment variable that holds its address, in place of `url`."""
    token_env: str | None = None
    """The environment variable that holds a bearer token, for a webhook or Alertmanager."""
    severity: Literal["warning", "critical"] = "warning"
    """The least severe alerts that it gets."""
    monitors: tuple[str, ...] = ()
    """The monitors whose alerts it gets. If empty, all."""
    digest: time | None = None
    """The time of day, such as `"08:00"`, at which it gets a summary of the last day. In UTC, unless with an offset."""

    @field_validator("digest", mode="before")
    @classmethod
    def _is_a_time(cls, given: object) -> time:
        try:
            return time.fromisoformat(re.sub(r"^(?=\d:)", "0", str(given).strip()) if ":" in str(given) else "")
        except ValueError:
            raise ValueError('give a time of day, such as "08:00"') from None

    @field_validator("url_env", "token_env")
    @classmethod
    def _is_a_name(cls, name: str | None) -> str | None:
        # The name is shown in messages, so a secret put here by mistake must stop here.
        if name is not None and not (name.isidentifier() and name.isupper()):
            raise ValueError("give the name of an environment variable, in capitals, and not its value")
        return name

    @model_validator(mode="after")
    def _has_one_address(self) -> Self:
        if (self.url is None) == (self.url_env is None):
            raise ValueError("give its address as either `url` or `url_env`")
        if self.token_env and self.kind == "apprise":
            raise ValueError("an Apprise URL holds its own token; remove `token_env`")
        if self.digest is not None and self.kind == "alertmanager":
            raise ValueError("Alertmanager takes only alerts; give `digest` to an apprise or webhook receiver")
        return self


class AlertSettings(Section):
    dashboard: HttpUrl | None = None
    """The address at which you open Lockstep's page, for the link in each alert. By default, where it listens."""
    receivers: dict[ReceiverName, ReceiverSettings] = Field(default={}, max_length=20)
