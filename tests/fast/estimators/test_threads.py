"""Iterators advance side by side, and no thread waits for the slowest of a row."""

import threading

import pytest

from dirtyowl.fast.estimators.threads import side_by_side, workers


@pytest.mark.parametrize("count", [1, 2])
def test_rows_keep_their_order(count):
    with workers(count) as pool:
        rows = list(side_by_side([iter(range(k, k + 2)) for k in (0, 10, 20)], pool))
    assert rows == [[0, 10, 20], [1, 11, 21]]


def test_a_free_thread_starts_on_the_next_row():
    ahead = threading.Event()

    def quick():
        yield "first"
        ahead.set()
        yield "second"

    def slow():
        yield ahead.wait(30)
        raise RuntimeError("a row that nobody asks for must not raise")

    with workers(2) as pool:
        assert next(side_by_side([quick(), slow()], pool)) == ["first", True]
