"""`lockstep backfill`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter, validators

from lockstep.cli.options import Config, DataDir, MonitorNames, only_monitors, overrides


def backfill(
    *,
    out: Annotated[Path, Parameter(help="Prometheus's data folder, or any other. Blocks are only added to it.")],
    instance: Annotated[str | None, Parameter(help="The address that Prometheus scrapes, as in its config.")] = None,
    job: Annotated[str, Parameter(help="The name of Prometheus's scrape job.")] = "lockstep",
    days: Annotated[int, Parameter(help="How far back to go.", validator=validators.Number(gte=1))] = 90,
    monitor: MonitorNames = None,
    config: Config = None,
    data_dir: DataDir = None,
) -> None:
    """Turn stored history into Prometheus blocks, so that dashboards do not start empty."""
    from lockstep.clock import Clock
    from lockstep.offline.prometheus.blocks import write_blocks
    from lockstep.settings.root import load_settings

    settings = only_monitors(load_settings(config, overrides(data_dir=data_dir), forgive_holdings=True), monitor or [])
    labels = {"job": job, "instance": instance or f"127.0.0.1:{settings.http.port}"}
    samples, blocks = write_blocks(settings, out, labels, days, Clock().now())
    print(f"Wrote {samples:,} samples in {blocks} blocks to {out}, as job {job} on instance {labels['instance']}.")
    print(f"Prometheus deletes them unless its --storage.tsdb.retention.time is over {days}d.")
