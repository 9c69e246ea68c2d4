"""Independent seeded trials, and the executors that run them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from dataclasses import dataclass
from typing import Any

import numpy as np
from joblib import Parallel, delayed, parallel_config

from dirtyowl.reference.solution import Array
from dirtyowl.verify.data import Dataset
from dirtyowl.verify.plain import to_plain

ATTEMPTS = 3  # at a trial during which a worker dies


class WorkersError(RuntimeError):
    """The workers cannot run the trials. It says nothing about any claim, and ends the run."""


@dataclass(frozen=True)
class Trial:
    """A picklable unit of work whose result is plain data.

    `key` starts with the id of its claim, and names the trial within a run. `work` is called with
    `data`, which is held apart so that a cluster can send it once.
    """

    key: str
    work: Callable[[Dataset | None], Any]
    data: Dataset | None = None

    def __call__(self) -> Any:
        """Do the work."""
        return to_plain(self.work(self.data))


Executor = Callable[[Sequence[Trial]], Iterable[Any]]
"""Yields the result of each trial, in order. Progress and storage wrap one in another."""


def in_process(trials: Sequence[Trial]) -> Iterable[Any]:
    """Run the trials one after another."""
    return (trial() for trial in trials)


@dataclass(frozen=True)
class Workers:
    """Run the trials in `jobs` processes; -1 means one per core."""

    jobs: int

    def __call__(self, trials: Sequence[Trial]) -> Iterator[Any]:
        """Yield the results in order, as they arrive. New workers take over if one dies."""
        done = failures = 0
        while done < len(trials):
            try:
                for result in self._start(trials[done:]):
                    done, failures = done + 1, 0
                    yield result
            except BrokenExecutor as error:
                failures += 1
                if failures == ATTEMPTS:
                    raise WorkersError(f"workers died at {trials[done].key}: {error}") from None

    def _start(self, trials: Sequence[Trial]) -> Iterable[Any]:
        # The rounding of threaded BLAS depends on the number of threads.
        with parallel_config(backend="loky", inner_max_num_threads=1):
            parallel = Parallel(n_jobs=self.jobs, return_as="generator")
        results: Iterable[Any] = parallel(delayed(trial)() for trial in trials)
        return results


def column(rows: Sequence[dict[str, Any]], name: str) -> Array:
    """One measurement from the result of every trial."""
    return np.array([row[name] for row in rows], dtype=float)
