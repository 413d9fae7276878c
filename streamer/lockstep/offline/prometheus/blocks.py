"""Prometheus blocks from a data folder."""

import shutil
import subprocess
import tempfile
from pathlib import Path

from threadpoolctl import threadpool_limits

from lockstep.errors import UserError
from lockstep.offline.prometheus.openmetrics import PastSamples
from lockstep.settings.root import Settings
from lockstep.store.export import as_it_ran, stored_bars
from lockstep.times import DAY, HOUR

# Blocks must not reach into the time that a running Prometheus still holds in memory.
_LEFT_TO_PROMETHEUS = 3 * HOUR


def write_blocks(settings: Settings, out: Path, target_labels: dict[str, str], days: int, now: int) -> tuple[int, int]:
    """Add blocks to `out`, which may be Prometheus's own data folder. Returns the numbers of samples and blocks."""
    promtool = shutil.which("promtool")
    if promtool is None:
        raise UserError("This needs promtool, which comes with Prometheus. Put it on the PATH.")
    try:
        out.mkdir(parents=True, exist_ok=True)
        # Inside `out`, so that each block appears there whole, by a rename.
        workshop = tempfile.TemporaryDirectory(dir=out, prefix="lockstep-")
    except OSError as error:
        raise UserError(f"Cannot write to {out}: {error.strerror}. Choose another --out.") from None
    with workshop as folder, threadpool_limits(1):
        samples = PastSamples(target_labels)
        for name in settings.monitors:
            panel = stored_bars(settings, name)
            samples.replay(name, as_it_ran(settings, name), panel, now - days * DAY, now - _LEFT_TO_PROMETHEUS)
        if not len(samples):
            raise UserError(f"No stored bar of the last {days} days is over three hours old. Try more --days.")
        text, blocks = Path(folder, "samples.txt"), Path(folder, "blocks")
        samples.write(text)
        # promtool reads the whole file once for each block, so blocks are long.
        command = [promtool, "tsdb", "create-blocks-from", "--max-block-duration=168h", "openmetrics"]
        done = subprocess.run([*command, text, blocks], capture_output=True, text=True)
        if done.returncode:
            raise UserError(f"promtool could not make the blocks: {done.stderr.strip()}")
        made = [meta.parent.rename(out / meta.parent.name) for meta in list(blocks.glob("*/meta.json"))]
    return len(samples), len(made)
