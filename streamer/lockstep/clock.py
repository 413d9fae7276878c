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
        # In naps, as the loop's timer stands still while the machine is suspended.
        await asyncio.sleep(0)
        while (left := until - self.now()) > 0:
            await asyncio.sleep(self._nap(left / SECOND))

    async def tick(self) -> None:
        """The pause of a loop that polls."""
        await asyncio.sleep(self._nap(0.1))

    def _nap(self, seconds: float) -> float:
        return min(seconds, 30)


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

    def _nap(self, seconds: float) -> float:
        # Short, so that a sleeper notices `set`.
        return min(seconds / self.speed, 0.02) if self.speed else 0.005
