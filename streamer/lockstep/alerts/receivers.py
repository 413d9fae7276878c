"""The three kinds of receiver. An address may hold a secret, so no message here ever quotes one, or a reply."""

import asyncio
import os
from abc import ABC, abstractmethod
from collections.abc import Awaitable
from datetime import UTC, datetime, timedelta
from typing import Any

import aiohttp
from yarl import URL

from lockstep.alerts import message
from lockstep.alerts.digest import Digest
from lockstep.errors import UserError
from lockstep.settings.alerts import AlertSettings, ReceiverSettings
from lockstep.snapshot.record import to_json
from lockstep.snapshot.signals import MARKET, Alert

_TIMEOUT = 15


class Undelivered(Exception):
    """Its text is safe to show."""


class Receiver(ABC):
    repeat_every: float | None = None
    """Seconds after which it must be told again of an alert that is still firing."""
    is_a_chat = False

    def __init__(self, name: str, settings: ReceiverSettings) -> None:
        self.name = name
        self.digest_at = settings.digest
        self._settings = settings

    def hears_of(self, monitor: str) -> bool:
        return not self._settings.monitors or monitor in self._settings.monitors

    def wants(self, alert: Alert) -> bool:
        return alert.severity in (self._settings.severity, "critical") and self.hears_of(alert.monitor)

    async def send(self, alert: Alert, late: bool = False) -> None:
        """Returns once the receiver has taken it, or raises `Undelivered`.

        A resolving is `late` if it waited in the outbox together with its firing.
        """
        await self._explained(self._send(alert, late))

    async def send_digest(self, digest: Digest) -> None:
        await self._explained(self._send_digest(digest))

    @staticmethod
    async def _explained(sending: Awaitable[None]) -> None:
        try:
            async with asyncio.timeout(_TIMEOUT):
                await sending
        except Undelivered:
            raise
        except TimeoutError:
            raise Undelivered(f"no answer in {_TIMEOUT} seconds") from None
        except aiohttp.ClientSSLError:
            raise Undelivered("no secure connection; check its certificate") from None
        except aiohttp.ClientConnectorError:
            raise Undelivered("cannot connect; check the address, and that it is up") from None
        except Exception as error:
            raise Undelivered(f"sending failed ({type(error).__name__})") from None

    @abstractmethod
    async def _send(self, alert: Alert, late: bool) -> None: ...

    @abstractmethod
    async def _send_digest(self, digest: Digest) -> None: ...

    def _address(self) -> str:
        url = self._settings.url
        return self._from_environment(self._settings.url_env or "") if url is None else url.get_secret_value().strip()

    def _from_environment(self, variable: str) -> str:
        if not (value := os.environ.get(variable, "").strip()):
            raise UserError(f"Receiver {self.name!r} needs the environment variable {variable}, which is not set.")
        return value


class AppriseReceiver(Receiver):
    is_a_chat = True

    def __init__(self, name: str, settings: ReceiverSettings) -> None:
        # It takes a second to load.
        from apprise import Apprise

        super().__init__(name, settings)
        self._apprise = Apprise()
        if not self._apprise.add(self._address()) or len(self._apprise) != 1:
            raise UserError(f"Receiver {name!r} needs one Apprise URL, such as tgram://BOT_TOKEN/CHAT_ID. Check it.")

    async def _send(self, alert: Alert, late: bool) -> None:
        kind = "success" if alert.state == "resolved" else "failure" if alert.severity == "critical" else "warning"
        await self._notify(message.title(alert), message.body(alert), kind)

    async def _send_digest(self, digest: Digest) -> None:
        await self._notify(digest.title, digest.text, "info")

    async def _notify(self, title: str, body: str, kind: str) -> None:
        if not await asyncio.to_thread(self._apprise.notify, body, title, notify_type=kind, body_format="text"):
            raise Undelivered("the service did not take it; check the Apprise URL, and that the service is up")


class WebhookReceiver(Receiver):
    def __init__(self, name: str, settings: ReceiverSettings) -> None:
        super().__init__(name, settings)
        try:
            self._url = URL(self._address())
        except ValueError:
            self._url = URL()
        if self._url.scheme not in ("http", "https") or not self._url.host:
            raise UserError(f"Receiver {name!r} needs an address that starts with http:// or https://. Check it.")
        self._headers = {"Content-Type": "application/json"}
        if settings.token_env:
            if self._url.user or self._url.password:
                raise UserError(f"Receiver {name!r} has both a token and a login in its address. Keep one.")
            self._headers["Authorization"] = f"Bearer {self._from_environment(settings.token_env)}"

    async def _send(self, alert: Alert, late: bool) -> None:
        await self._post(self._url, alert, {"Idempotency-Key": f"{alert.id}-{alert.state}"})

    async def _send_digest(self, digest: Digest) -> None:
        await self._post(self._url, digest, {"Idempotency-Key": digest.id})

    async def _post(self, url: URL, body: Any, headers: dict[str, str]) -> None:
        # A redirect would turn the POST into a GET, which succeeds and delivers nothing.
        async with (
            aiohttp.ClientSession(headers=self._headers | headers, trust_env=True) as session,
            session.post(url, data=to_json(body), allow_redirects=False) as response,
        ):
            if response.status // 100 != 2:
                raise Undelivered(f"it answered HTTP {response.status}")


class AlertmanagerReceiver(WebhookReceiver):
    """Alertmanager drops an alert that is not repeated, so that a dead daemon leaves none firing."""

    repeat_every = 60.0
    _LAPSE = timedelta(minutes=4)
    # It notifies nobody of an alert that ends within its `group_wait`, as one would that had waited in the outbox.
    _TIME_TO_NOTIFY = timedelta(minutes=1)

    def __init__(self, name: str, settings: ReceiverSettings) -> None:
        super().__init__(name, settings)
        path = self._url.path.rstrip("/").removesuffix("/api/v2/alerts")
        self._url = self._url.with_path(f"{path}/api/v2/alerts", keep_query=True)

    async def _send(self, alert: Alert, late: bool) -> None:
        now = datetime.now(UTC)
        left = self._LAPSE if alert.state == "firing" else self._TIME_TO_NOTIFY if late else timedelta()
        posted = {
            "labels": {
                "alertname": "LockstepShift",
                "alert_id": alert.id,
                **{key: getattr(alert, key) for key in ("monitor", "signal", "direction", "severity")},
                # Labels are an alert's identity there, and one that fired under format 1 has none for its subject.
                **({} if alert.subject == MARKET else {"subject": alert.subject}),
            },
            "annotations": {"summary": message.summary(alert), "description": " ".join(message.details(alert))},
            "startsAt": min(alert.time, now),
            "endsAt": now + left,
            "generatorURL": alert.link,
        }
        await self._post(self._url, [posted], {})


_KINDS: dict[str, type[Receiver]] = {
    "apprise": AppriseReceiver,
    "webhook": WebhookReceiver,
    "alertmanager": AlertmanagerReceiver,
}


def open_receivers(settings: AlertSettings) -> list[Receiver]:
    """Reads and checks every address, and sends nothing."""
    return [_KINDS[receiver.kind](name, receiver) for name, receiver in settings.receivers.items()]
