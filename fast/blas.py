"""Hold BLAS to one thread while a solver runs.

NumPy and SciPy each ship a BLAS with its own pool of spinning threads. Solvers alternate between
the two, which more than doubles their time unless the pools rest.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from threadpoolctl import ThreadpoolController


@contextmanager
def one_thread() -> Iterator[None]:
    """Unlike `threadpool_limits`, this leaves alone a pool that another thread is holding."""
    busy = [(pool, count) for pool in _pools() if (count := pool.get_num_threads() or 1) > 1]
    try:
        for pool, _ in busy:
            pool.set_num_threads(1)
        yield
    finally:
        for pool, count in busy:
            pool.set_num_threads(count)


@cache
def _pools() -> list[Any]:
    """Finding the loaded libraries takes milliseconds."""
    return list(ThreadpoolController().select(user_api="blas").lib_controllers)
