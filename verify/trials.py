"""Independent seeded trials, and the executors that run them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from joblib import Parallel, delayed, parallel_config

from dirtyowl.reference.solution import Array
from dirtyowl.verify.plain import to_plain


@dataclass(frozen=True)
class Trial:
    """A picklable unit of work whose result is plain data.

    `key` is unique within a run. With the code, seed, level and solvers it fixes the result.
    """

    key: str
    work: Callable[[], Any]

    def __call__(self) -> Any:
        """Do the work."""
        return to_plain(self.work())


Executor = Callable[[Sequence[Trial]], Iterable[Any]]
"""Yields the result of each trial, in order. Progress and storage wrap one in another."""


def in_process(trials: Sequence[Trial]) -> Iterable[Any]:
    """Run the trials one after another."""
    return (trial() for trial in trials)


@dataclass(frozen=True)
class Workers:
    """Run the trials in `jobs` processes; -1 means one per core."""

    jobs: int

    def __call__(self, trials: Sequence[Trial]) -> Iterable[Any]:
        """Yield the results in order, as they arrive."""
        # The rounding of threaded BLAS depends on the number of threads.
        with parallel_config(backend="loky", inner_max_num_threads=1):
            parallel = Parallel(n_jobs=self.jobs, return_as="generator")
        results: Iterable[Any] = parallel(delayed(trial)() for trial in trials)
        return results


def column(rows: Sequence[dict[str, Any]], name: str) -> Array:
    """One measurement from the result of every trial."""
    return np.array([row[name] for row in rows], dtype=float)
