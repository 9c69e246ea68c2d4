"""Time and peak memory at a usual size and at ten times it, and the gain from a second worker."""

import timeit
import tracemalloc
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from scipy import sparse

from benchmarks import data, graphs
from benchmarks.data import Options
from benchmarks.race import GAP, best_time
from dirtyowl import fast, reference
from dirtyowl.verify.context import Context
from dirtyowl.verify.figures import Table
from dirtyowl.verify.registry import select_claims
from dirtyowl.verify.result import run_claim
from dirtyowl.verify.trials import Workers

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


def _graph(seed: int, p: int) -> tuple[Build, int]:
    _, S, sectors = data.graph(seed, p, "factor")
    problem = reference.GraphicalDirtyProblem(S, graphs.pairs(sectors), 1.0, 8.0)
    lam = fast.lam_max(problem) / 10
    return partial(replace, problem, covariance=S, lam1=lam, lam2=8 * lam), 2 * S.nbytes


def _problems(seed: int) -> Iterator[tuple[str, Build, int]]:
    sizes = [(200, 20_000), (200, 200_000), (20_000, 200), (200_000, 200)]
    for n, p in sizes:
        yield f"OWL {n}x{p}", *_owl(seed, n, p, "independent")
    for n, p in [(10_000, 200_000), (100_000, 2_000_000)]:
        yield f"OWL {n}x{p} sparse", *_owl(seed, n, p, "sparse")
    for m in (10, 100):
        yield f"dirty, {m} tasks of 200x3000", *_multitask(seed, m)
    for p in (200, 640):
        yield f"dirty graph, p = {p}", *_graph(seed, p)


def _measure(build: Build, size: int) -> list[float]:
    def solve() -> None:
        fast.solve(build(), GAP)

    solve()
    tracemalloc.start()
    solve()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return [1e3 * best_time(solve), size / 1e6, peak / size]


def _gain(name: str, work: Callable[[int], Any]) -> list[Any]:
    """The best of two runs each, after one that starts the workers."""
    work(2)
    one, two = (min(timeit.repeat(partial(work, jobs), number=1, repeat=2)) for jobs in (1, 2))
    return [name, one, two, one / two]


def workers(options: Options) -> list[Table]:
    """The gain from a second worker, which needs an idle core."""
    name, X, y = data.synthetic(options.seed, 500, 3000, "chained")
    (claim,) = select_claims(["owl.error-rate"])

    def tune(jobs: int) -> None:
        fast.OWLRegressorCV(n_jobs=jobs).fit(X, y)

    def verify(jobs: int) -> None:
        run_claim(claim, Context(options.seed, executor=Workers(jobs)))

    rows = [_gain(f"OWLRegressorCV, 5 folds of {name}", tune), _gain(claim.id, verify)]
    return [Table("Wall-clock seconds.", ["job", "1 worker", "2 workers", "gain"], rows)]


def sizes(options: Options) -> list[Table]:
    """Single fits at a usual size and at ten times it."""
    rows = [[name, *_measure(build, size)] for name, build, size in _problems(options.seed)]
    caption = "At a tenth of the largest penalty. The peak includes the problem's own copy of X."
    return [Table(caption, ["problem", "ms", "input, MB", "peak allocation / input"], rows)]


STUDIES = {"growth": sizes, "workers": workers}
