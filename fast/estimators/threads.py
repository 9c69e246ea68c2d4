"""Advance several iterators side by side on threads."""

from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

from dirtyowl.fast.blas import one_thread

T = TypeVar("T")


@contextmanager
def workers(count: int) -> Iterator[Executor | None]:
    """A pool, or None for one worker. BLAS gets one thread either way, so rounding is the same."""
    pool = ThreadPoolExecutor(count)
    try:
        with one_thread():
            yield pool if count > 1 else None
            pool.shutdown()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)  # Ctrl-C does not wait for running fits


def side_by_side(
    iterators: Sequence[Iterator[T]], pool: Executor | None
) -> Generator[list[T], None, None]:
    """`zip`, for iterators of one length that never yield None.

    On a pool each runs up to one item ahead, so that no thread waits for the slowest of a row.
    """
    if pool is None:
        yield from map(list, zip(*iterators, strict=True))
        return
    pending = [pool.submit(next, iterator, None) for iterator in iterators]
    try:
        while True:
            row: list[T] = []
            for k, iterator in enumerate(iterators):
                if (item := pending[k].result()) is None:
                    return
                row.append(item)
                pending[k] = pool.submit(next, iterator, None)
            yield row
    finally:
        for future in pending:
            future.cancel()
