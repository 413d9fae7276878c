"""Dask workers, started here or reached through a scheduler. All that Lockstep knows of Dask is in this file."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from importlib.metadata import version
from typing import Any, TypeVar

from lockstep.errors import UserError
from lockstep.terminal import console

Result = TypeVar("Result")

MAX_WORKERS = 256
PATIENCE_SECONDS = 30

_PACKAGE = "lockstep-monitor"


class Cluster:
    """Runs pure functions. Dask reruns the work of a worker that dies; if all is lost, this process does the rest."""

    def __init__(self, client: Any) -> None:
        self._client = client
        self._lost = False
        self.slots = max(1, sum(client.nthreads().values()))
        """How many tasks can run at once."""

    def submit(self, function: Callable[..., Result], *arguments: Any) -> Callable[[], Result]:
        """Start the work, and return what waits for its result."""
        work = partial(function, *arguments)
        # Arguments go with the task: data scattered to a worker would die with it.
        future = self._attempt(partial(self._client.submit, work, pure=False))
        return partial(self._result, future, work)

    def _result(self, future: Any, work: Callable[[], Result]) -> Result:
        result: Result | None = self._attempt(partial(self._wait, future))
        return work() if result is None else result

    def _wait(self, future: Any) -> Any:
        last_worker = time.monotonic()
        while time.monotonic() - last_worker < PATIENCE_SECONDS:
            try:
                return future.result(timeout=2)
            except TimeoutError:
                if self._client.nthreads():
                    last_worker = time.monotonic()
        raise OSError(f"no worker for {PATIENCE_SECONDS} s")

    def _attempt(self, call: Callable[[], Any]) -> Any:
        if self._lost:
            return None
        try:
            return call()
        except Exception as error:
            # A fault of Lockstep's own comes up again when the work is done here.
            self._lost = True
            cause = str(error).partition("\n")[0]
            console.print(f"The cluster failed ({type(error).__name__}: {cause}), so the rest is done in this process.")
            return None


def check_options(workers: int | None, scheduler: str | None) -> None:
    if workers is not None and scheduler is not None:
        raise UserError("--workers starts workers here, and --scheduler uses a cluster's. Give only one.")
    if workers is not None and not 1 <= workers <= MAX_WORKERS:
        raise UserError(f"--workers is {workers}, and must be from 1 to {MAX_WORKERS}.")


@contextmanager
def open_cluster(workers: int | None, scheduler: str | None) -> Iterator[Cluster | None]:
    """None if neither is given."""
    check_options(workers, scheduler)
    if workers is None and scheduler is None:
        yield None
        return
    try:
        import dask
        import distributed
    except ImportError:
        raise UserError("--workers and --scheduler need Dask. In your clone: pip install -e '.[cluster]'") from None
    with ExitStack() as stack:
        stack.enter_context(dask.config.set({"distributed.admin.large-graph-warning-threshold": "10GB"}))
        target = scheduler if workers is None else stack.enter_context(_local_cluster(distributed, workers))
        yield Cluster(stack.enter_context(_connect(distributed, target)))


def _local_cluster(distributed: Any, workers: int) -> Any:
    return distributed.LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        memory_limit=0,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
        # A scheduler runs whatever it is sent, so other users of this machine are kept out by throwaway keys.
        security=True,
        silence_logs=logging.CRITICAL,
    )


def _connect(distributed: Any, target: Any) -> Any:
    try:
        client = distributed.Client(target, timeout=PATIENCE_SECONDS / 3, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        cause = str(error).partition("\n")[0]
        raise UserError(f"Cannot reach a Dask scheduler at {target}: {cause}. Give it as tcp://HOST:8786.") from None
    try:
        client.wait_for_workers(1, timeout=PATIENCE_SECONDS)
        found = {client.run_on_scheduler(version, _PACKAGE), *client.run(version, _PACKAGE).values()}
    except TimeoutError:
        client.close()
        raise UserError(f"The scheduler at {target} has no workers. Start some with `dask worker {target}`.") from None
    except ImportError:
        found = set()
    if found != {version(_PACKAGE)}:
        client.close()
        raise UserError(f"The scheduler and all its workers need {_PACKAGE} {version(_PACKAGE)}. Install it on each.")
    return client
