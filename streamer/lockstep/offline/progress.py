"""A replay's progress and time left: a bar on a terminal, and a line now and then in a log."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

from lockstep.terminal import console, progress

_LINE_EVERY_SECONDS = 10


@contextmanager
def replay_progress(total: int, now: Callable[[], float] = time.monotonic) -> Iterator[Callable[[int], None]]:
    started = said = now()
    done = 0

    def advance(bars: int) -> None:
        nonlocal said, done
        on_the_bar(bars)
        done += bars
        if not console.is_terminal and (moment := now()) - said >= _LINE_EVERY_SECONDS and done < total:
            said = moment
            left = timedelta(seconds=round((moment - started) * (total - done) / done))
            console.print(f"Replayed {done:,} of {total:,} bars ({done / total:.0%}); about {left} left.")

    with progress("replaying", total) as on_the_bar:
        yield advance
