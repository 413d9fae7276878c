"""The daemon's one source of time."""

import asyncio
import time

from lockstep.times import SECOND


class Clock:
    """The wall clock, in milliseconds."""

    speed = 1.0

    def now(self) -> int:
        return time.time_ns() // 1_000_000

    async def sleep(self, duration: float) -> None:
        await self.sleep_until(self.now() + duration)

    async def sleep_until(self, until: float) -> None:
        await asyncio.sleep(max(until - self.now(), 0) / SECOND)


class FastClock(Clock):
    """A clock that starts where it is told and runs `speed` times as fast as the wall's."""

    def __init__(self, start: int, speed: float = 1.0) -> None:
        self.speed = speed
        self._origin = (start, time.monotonic())

    def now(self) -> int:
        start, started = self._origin
        return start + int((time.monotonic() - started) * self.speed * SECOND)

    def set(self, now: int, speed: float) -> None:
        self._origin, self.speed = (now, time.monotonic()), speed

    async def sleep_until(self, until: float) -> None:
        # In short naps, so that a sleeper notices `set`.
        await asyncio.sleep(0)
        while (left := until - self.now()) > 0:
            await asyncio.sleep(min(left / SECOND / self.speed, 0.02) if self.speed else 0.02)
