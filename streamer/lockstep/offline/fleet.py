"""Several monitors' replays, each into a folder of its own."""

import tempfile
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from urllib.parse import quote

from threadpoolctl import threadpool_limits

from lockstep.offline.cluster import Cluster
from lockstep.offline.job import Job
from lockstep.offline.post_mortem import write_post_mortem
from lockstep.snapshot.signals import Alert

Packed = tuple[list[Alert], dict[str, bytes]]


def folder_name(monitor: str) -> str:
    """A monitor's name may hold any character, a slash or two dots among them."""
    return quote(monitor, safe=" ").replace(".", "%2E")


def replay_fleet(
    jobs: Iterable[Job],
    count: int,
    out: Path,
    file_notes: Sequence[str],
    advance: Callable[[int], None],
    cluster: Cluster | None,
) -> Iterator[tuple[str, list[Alert]]]:
    """Each monitor's name and alerts. With as many monitors as workers, a worker takes a whole monitor."""
    waiting: deque[tuple[str, int, Callable[[], Packed]]] = deque()

    def collect() -> tuple[str, list[Alert]]:
        name, bars, packed = waiting.popleft()
        alerts, files = packed()
        for file, contents in files.items():
            (out / folder_name(name) / file).write_bytes(contents)
        advance(bars)
        return name, alerts

    for job in jobs:
        folder = out / folder_name(job.name)
        folder.mkdir()
        if cluster is None or count < cluster.slots:
            yield job.name, write_post_mortem(job, folder, job.name, file_notes, advance, cluster).alerts
            continue
        waiting.append((job.name, len(job.panel), cluster.submit(replay_whole, job, file_notes)))
        if len(waiting) > 2 * cluster.slots:
            yield collect()
    while waiting:
        yield collect()


def replay_whole(job: Job, file_notes: Sequence[str]) -> Packed:
    """The files come back as bytes, as a worker may share no disk with the command."""
    threadpool_limits(1)
    with tempfile.TemporaryDirectory() as folder:
        alerts = write_post_mortem(job, Path(folder), job.name, file_notes, lambda _: None).alerts
        return alerts, {file.name: file.read_bytes() for file in Path(folder).iterdir()}
