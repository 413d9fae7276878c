"""The installed `lockstep` command."""

import subprocess
import sys
from pathlib import Path

LOCKSTEP = str(Path(sys.executable).with_name("lockstep"))


def lockstep(*arguments, **options):
    return subprocess.run([LOCKSTEP, *map(str, arguments)], capture_output=True, text=True, timeout=300, **options)


def refusal(*arguments, **options):
    """The one message with which the command exits 2."""
    done = lockstep(*arguments, **options)
    assert done.returncode == 2, done.stderr
    assert "Traceback" not in done.stderr
    [message] = [line for line in done.stderr.splitlines() if line.startswith("lockstep: ")]
    return message
