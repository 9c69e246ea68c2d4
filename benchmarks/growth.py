"""Time and peak memory at a usual size and at ten times it, and the gain from a second worker."""

import time
import tracemalloc
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from scipy import sparse

from benchmarks import data
from benchmarks.data import Options
from benchmarks.race import GAP, best_time
from dirtyowl import fast, reference
from dirtyowl.verify.figures import Table

Build = Callable[[], Any]


def _owl(seed: int, n: int, p: int, kind: str) -> tuple[Build, int]:
    _, X, y = data.synthetic(seed, n, p, kind)
    problem = reference.OWLProblem(X, y, reference.bh_weights(p))
    size = X.data.nbytes + X.indices.nbytes + X.indptr.nbytes if sparse.issparse(X) else X.nbytes
    return partial(replace, problem, X=X, lam=fast.lam_max(problem) / 10), size


def _multitask(seed: int, m: int) -> tuple[Build, int]:
    Xs, ys = data.tasks(seed, m, 200, 3000, "independent")
    problem = reference.MultiTaskDirtyProblem(Xs, ys, 1.0, data.middle_ratio(m, 2), a=2)
    lam = fast.lam_max(problem) / 10
    return partial(replace, problem, Xs=Xs, lam1=lam, lam2=lam * problem.lam2), m * Xs[0].nbytes


def _problems(seed: int) -> Iterator[tuple[str, Build, int]]:
    sizes = [(200, 20_000), (200, 200_000), (20_000, 200), (200_000, 200)]
    for n, p in sizes:
        yield f"OWL {n}x{p}", *_owl(seed, n, p, "independent")
    for n, p in [(10_000, 200_000), (100_000, 2_000_000)]:
        yield f"OWL {n}x{p} sparse", *_owl(seed, n, p, "sparse")
    for m in (10, 100):
        yield f"dirty, {m} tasks of 200x3000", *_multitask(seed, m)


def _measure(build: Build, size: int) -> list[float]:
    def solve() -> None:
        fast.solve(build(), GAP)

    solve()
    tracemalloc.start()
    solve()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return [1e3 * best_time(solve), size / 1e6, peak / size]


def _wall_time(call: Callable[[], Any]) -> float:
    times = []
    for _ in range(3):
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return min(times)


def _workers(seed: int) -> list[Any]:
    name, X, y = data.synthetic(seed, 500, 3000, "chained")
    fits = (partial(fast.OWLRegressorCV(cv=6, n_jobs=jobs).fit, X, y) for jobs in (1, 2))
    one, two = map(_wall_time, fits)
    return [f"OWLRegressorCV, 6 folds of {name}", one, two, one / two]


def tables(options: Options) -> list[Table]:
    """The growth of single fits, and of cross-validation with its workers."""
    rows = [[name, *_measure(build, size)] for name, build, size in _problems(options.seed)]
    caption = "At a tenth of the largest penalty. The peak includes the problem's own copy of X."
    return [
        Table(caption, ["problem", "ms", "input, MB", "peak allocation / input"], rows),
        Table(
            "Wall-clock seconds.",
            ["job", "1 worker", "2 workers", "gain"],
            [_workers(options.seed)],
        ),
    ]
