"""Stopping a command on Ctrl-C or SIGTERM, so that it cleans up after itself."""

import signal
import sys

_asked = False


def stop_on_signals() -> None:
    def stop(*_: object) -> None:
        global _asked
        _asked = True
        # An object that is cut off half made, as numba's may be, would print a traceback from its finaliser.
        sys.unraisablehook = lambda _: None
        raise KeyboardInterrupt

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, stop)


def stop_if_asked() -> None:
    """For long loops: numba swallows an exception that is raised while it hands back a kernel's result."""
    if _asked:
        raise KeyboardInterrupt
