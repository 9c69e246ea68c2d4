"""Run trials on a Dask cluster. Needs the ``dask`` extra."""

from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from itertools import chain
from typing import Any

from threadpoolctl import threadpool_limits

from dirtyowl.verify.data import Dataset
from dirtyowl.verify.fingerprint import code_digest
from dirtyowl.verify.trials import Trial, WorkersError

TIMEOUT = 10  # seconds to wait for the scheduler, and then for a first worker
TASKS_PER_THREAD = 16  # enough to share out uneven trials; more would only load the scheduler
LARGEST_TASK = 16  # trials, which bounds the work that an interruption can waste


class Cluster:
    """An executor on a Dask client. The scheduler recomputes whatever a lost worker held."""

    def __init__(self, client: Any) -> None:
        self.client = client
        self._sent: dict[Dataset | None, Any] = {None: None}

    def __call__(self, trials: Sequence[Trial]) -> Iterator[Any]:
        """Yield the results in order, as they arrive."""
        from distributed import KilledWorker

        try:
            yield from chain.from_iterable(future.result() for future in self._submit(trials))
        except (KilledWorker, CancelledError, OSError) as error:
            if isinstance(error, OSError) and self.client.status == "running":
                raise  # from a trial
            raise WorkersError(f"the cluster failed: {error}") from None

    def _submit(self, trials: Sequence[Trial]) -> list[Any]:
        if self.client.status != "running":
            raise WorkersError("the connection to the scheduler was lost")
        threads = max(1, sum(self.client.nthreads().values()))
        size = min(max(1, len(trials) // (threads * TASKS_PER_THREAD)), LARGEST_TASK)
        futures = []
        for start in range(0, len(trials), size):
            task = trials[start : start + size]
            bare = [replace(trial, data=None) for trial in task]
            data = [self._send(trial.data) for trial in task]
            futures.append(self.client.submit(_run, code_digest(), bare, data, pure=False))
        return futures

    def _send(self, data: Dataset | None) -> Any:
        """Sent once, and as a task: scattered data would die with the workers that hold it."""
        if data not in self._sent:
            self._sent[data] = self.client.submit(_first, [data], pure=False)
        return self._sent[data]


@contextmanager
def connect(address: str) -> Iterator[Cluster]:
    """The cluster of the scheduler at `address`, once it has a worker."""
    try:
        from distributed import Client
    except ImportError:
        raise WorkersError("a scheduler needs Dask: pip install 'dirtyowl[dask]'") from None
    try:
        client = Client(address, timeout=TIMEOUT, set_as_default=False)
    except (OSError, ValueError) as error:
        raise WorkersError(f"cannot reach a Dask scheduler at {address!r}: {error}") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=TIMEOUT)
        except TimeoutError:
            raise WorkersError(f"the scheduler at {address!r} has no workers") from None
        yield Cluster(client)


def _first(items: Sequence[Any]) -> Any:
    return items[0]


@cache
def _use_one_thread() -> None:
    """For good, since a worker's threads would otherwise restore the limit under one another."""
    threadpool_limits(limits=1)


def _run(digest: str, trials: Sequence[Trial], data: Sequence[Dataset | None]) -> list[Any]:
    if digest != code_digest():
        raise WorkersError(
            "a worker has other code or library versions than this process; "
            "install the same ones there and restart it"
        )
    _use_one_thread()
    return [replace(trial, data=item)() for trial, item in zip(trials, data, strict=True)]
