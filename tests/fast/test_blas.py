import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from dirtyowl import fast, reference
from dirtyowl.fast import operators


def threads():
    return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}


def test_blas_rests_during_a_solve_and_is_restored_even_after_an_error(monkeypatch):
    seen = []

    def failing(*operands):
        seen.append(threads())
        raise KeyboardInterrupt

    monkeypatch.setattr(operators, "prox", failing)
    with threadpool_limits(2, "blas"):
        before = threads()
        with pytest.raises(KeyboardInterrupt):
            fast.solve(reference.OWLProxProblem([1.0], [1.0]))
        assert threads() == before
    assert 2 in before
    assert seen == [{1}]
