"""Empties the outbox, at least once for each notice and for as long as it takes."""

import asyncio
import time
from collections import Counter
from collections.abc import Sequence

import structlog

from lockstep.alerts.receivers import Receiver, Undelivered
from lockstep.backoff import backoff
from lockstep.snapshot.signals import Alert, with_full_link
from lockstep.status.board import Board
from lockstep.status.delivery import DeliveryHealth
from lockstep.store.outbox import Outbox

# In wall-clock seconds, as receivers do not run on the market's clock.
_POLL, _LONGEST_WAIT = 0.25, 30.0

log = structlog.get_logger()


class Courier:
    """Serves one receiver, so that one that is down delays no other."""

    def __init__(self, receiver: Receiver, outbox: Outbox, board: Board, dashboard: str) -> None:
        self._receiver = receiver
        self._outbox = outbox
        self._monitors = board.monitors
        self._dashboard = dashboard
        self._repeat_at = 0.0
        self._health = {name: DeliveryHealth() for name in board.monitors}
        for name, status in board.monitors.items():
            status.delivery[receiver.name] = self._health[name]

    async def run(self) -> None:
        failures = 0
        while True:
            delivered, repeated = await self._deliver(), await self._repeat()
            failures = 0 if delivered and repeated else failures + 1
            await asyncio.sleep(backoff(failures, _POLL, _LONGEST_WAIT))

    async def _deliver(self) -> bool:
        """True if nothing is left. A notice that is refused holds up only its own resolving."""
        live = [name for name, status in self._monitors.items() if status.phase == "live" and not status.catching_up]
        due = await asyncio.to_thread(self._outbox.due, self._receiver.name, live)
        due = await self._worth_sending(due)
        pending = Counter(alert.monitor for alert in due)
        for name, health in self._health.items():
            health.pending = pending[name]
        sent, stuck = set[str](), set[str]()
        for alert in due:
            if alert.id in stuck or not await self._attempt(alert, late=alert.id in sent):
                stuck.add(alert.id)
                continue
            await asyncio.to_thread(self._outbox.mark_sent, self._receiver.name, alert)
            sent.add(alert.id)
            health = self._health_of(alert)
            health.pending, health.sent = health.pending - 1, health.sent + 1
            log.info("alert sent", receiver=self._receiver.name, id=alert.id, state=alert.state)
        return not stuck

    async def _worth_sending(self, due: list[Alert]) -> list[Alert]:
        """What is muted waits, and is dropped if it resolves meanwhile."""
        unheard = {alert.id for alert in due if alert.state == "firing"}
        # A program must learn that an alert is over, or it goes on paging for it.
        muted = {each.id for each in due if self._is_muted(each) and (each.id in unheard or self._receiver.is_a_chat)}
        coming, worth = unheard - muted, []
        for alert in due:
            successor = alert.reasons.get("replaced_by")
            # In a chat, "resolved" just before the graver notice that takes its place would mislead.
            needless = self._receiver.is_a_chat and successor in coming
            if alert.state == "resolved" and (needless or alert.id in unheard & muted):
                await asyncio.to_thread(self._outbox.mark_sent, self._receiver.name, alert)
            elif alert.id in muted:
                continue
            elif not successor or successor in coming:
                worth.append(alert)
            elif not (alert.monitor in self._monitors and self._monitors[alert.monitor].catching_up):
                worth.append(await asyncio.to_thread(self._outbox.with_sequel, alert))
        return worth

    def _is_muted(self, alert: Alert) -> bool:
        status = self._monitors.get(alert.monitor)
        return status is not None and any(mute.covers(alert) for mute in status.mutes)

    async def _repeat(self) -> bool:
        every = self._receiver.repeat_every
        if every is None or time.monotonic() < self._repeat_at:
            return True
        firing = await asyncio.to_thread(self._outbox.firing, self._receiver.name)
        # Those of a monitor that is no longer run will never resolve, so they are left to lapse.
        outcomes = [await self._attempt(alert) for alert in firing if alert.monitor in self._monitors]
        if all(outcomes):
            self._repeat_at = time.monotonic() + every
        return all(outcomes)

    async def _attempt(self, alert: Alert, late: bool = False) -> bool:
        health = self._health_of(alert)
        try:
            await self._receiver.send(with_full_link(alert, self._dashboard), late)
        except Undelivered as failure:
            if health.problem != str(failure):
                log.warning("alert not sent; will retry", receiver=self._receiver.name, id=alert.id, cause=str(failure))
            health.failures, health.problem = health.failures + 1, str(failure)
            return False
        health.problem = None
        return True

    def _health_of(self, alert: Alert) -> DeliveryHealth:
        return self._health.get(alert.monitor) or DeliveryHealth()


def couriers_for(receivers: Sequence[Receiver], outbox: Outbox, board: Board, dashboard: str) -> list[Courier]:
    """Also tells the outbox who gets what, so call it before any monitor starts."""
    outbox.receivers_of = lambda alert: [receiver.name for receiver in receivers if receiver.wants(alert)]
    return [Courier(receiver, outbox, board, dashboard) for receiver in receivers]
