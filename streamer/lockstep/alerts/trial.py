"""A test alert, sent straight to each receiver."""

import asyncio
import secrets
from collections.abc import Sequence
from datetime import UTC, datetime

from lockstep.alerts.receivers import Receiver, Undelivered
from lockstep.snapshot.signals import Alert, with_full_link


async def try_receivers(receivers: Sequence[Receiver], dashboard: str) -> dict[str, str | None]:
    """Each receiver's problem, or None if it took the alert."""
    alert = Alert(
        id=f"test-{secrets.token_hex(6)}",
        time=datetime.now(UTC).replace(microsecond=0),
        monitor="test",
        severity="warning",
        signal="coupling",
        direction="up",
        state="firing",
        summary="This is a test from `lockstep send-test-alert`. Nothing has happened in the market.",
        reasons={"test": True},
        link="/",
    )

    async def problem(receiver: Receiver) -> str | None:
        try:
            await receiver.send(with_full_link(alert, dashboard))
        except Undelivered as failure:
            return str(failure)
        return None

    problems = await asyncio.gather(*map(problem, receivers))
    return {receiver.name: found for receiver, found in zip(receivers, problems, strict=True)}
