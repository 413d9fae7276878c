"""Sends one receiver its digest, once a day."""

import asyncio
from datetime import UTC, datetime, time

import structlog

from lockstep.alerts.digest import write_digest
from lockstep.alerts.receivers import Receiver, Undelivered
from lockstep.backoff import backoff
from lockstep.status.board import Board
from lockstep.store.store import Store
from lockstep.times import DAY, MINUTE, from_datetime, to_datetime

_POLL, _LONGEST_WAIT = 0.5, 30.0
# After a start the monitors are given this long to catch up, or the digest would only say that they are doing so.
_GRACE = 15 * MINUTE

log = structlog.get_logger()


def last_due(at: time, now: int) -> int:
    """The latest moment, up to `now`, at that time of day."""
    some_day = from_datetime(datetime.combine(to_datetime(now).date(), at, at.tzinfo or UTC))
    return now - (now - some_day) % DAY


async def send_digests(receiver: Receiver, at: time, store: Store, board: Board, dashboard: str) -> None:
    """One that fell due while the daemon was down is sent late, and only the last of several."""
    key, started, failures = f"receiver {receiver.name}", board.clock.now(), 0
    if (sent := await asyncio.to_thread(store.read, key, "digest")) is None:
        await asyncio.to_thread(store.write, key, "digest", sent := started)
    statuses = [status for name, status in board.monitors.items() if receiver.hears_of(name)]
    while True:
        now = board.clock.now()
        settled = now > started + _GRACE or all(status.current and not status.catching_up for status in statuses)
        if (due := last_due(at, now)) > sent and settled:
            fired = await asyncio.to_thread(store.alerts.fired_since, due - DAY)
            try:
                await receiver.send_digest(write_digest(due, statuses, fired, dashboard))
            except Undelivered as failure:
                if (failures := failures + 1) == 1:
                    log.warning("digest not sent; will retry", receiver=receiver.name, cause=str(failure))
            else:
                await asyncio.to_thread(store.write, key, "digest", sent := due)
                failures = 0
        await asyncio.sleep(backoff(failures, _POLL, _LONGEST_WAIT))
