"""Time solvers side by side, each at the loosest setting that reaches the same recomputed gap."""

import math
import os
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from numba.core import event

from benchmarks.data import Options

GAP = 1e-6
TOLERANCES = (1e-2, 1e-3, 1e-4, 1e-5, 1e-6, 3e-7, 1e-7, 1e-8, 1e-9, 1e-10, 1e-12, 1e-14)
PATIENCE = 20.0  # seconds; after a run this long that misses the gap, a solver has no time


class Entrant(NamedTuple):
    """`run` takes a tolerance and returns an answer; all of the call is timed."""

    name: str
    run: Callable[[float], Any]
    tolerances: Sequence[float] = TOLERANCES
    gap: Callable[[Any], float] | None = None  # if it solves another problem than its case


class Case(NamedTuple):
    """Our interfaces against the fastest peer; `gap` recomputes an answer's accuracy."""

    name: str
    ours: Sequence[Entrant]
    peers: Sequence[Entrant]
    gap: Callable[[Any], float]
    one_pass: Callable[[], Any] | None = None  # reads the data once


class Job(NamedTuple):
    """A row of the table, with its targets for the speed-up."""

    key: str
    title: str
    against: str
    cases: Callable[[Options], Iterator[Case]]
    mean_target: float
    least_target: float = 0.0


def run_case(case: Case) -> dict[str, Any]:
    """The case's record. A wrong answer has no time, so it gives no speed-up either."""
    ours = {entrant.name: _climb(entrant, case.gap) for entrant in case.ours}
    peers = {entrant.name: _climb(entrant, case.gap) for entrant in case.peers}
    times = [record["seconds"] for record in peers.values() if record["seconds"]]
    return {
        "name": case.name,
        "ours": ours,
        "peers": peers,
        "peer_seconds": min(times, default=None),
        "pass_seconds": best_time(case.one_pass) if case.one_pass else None,
    }


def best_time(call: Callable[[], Any], known: float = math.inf) -> float:
    """The least CPU time of a few calls, of which one may be `known` already."""
    spent, count = (0.0, 0) if math.isinf(known) else (known, 1)
    while count < 2 + 28 * (spent < 0.05) and spent < 1.0:
        seconds, _ = _timed(call)
        known, spent, count = min(known, seconds), spent + seconds, count + 1
    return known


def _climb(entrant: Entrant, gap: Callable[[Any], float]) -> dict[str, Any]:
    """Tighten the tolerance until the gap is reached; the runs form a convergence curve."""
    curve: list[tuple[float, float]] = []
    for tol in entrant.tolerances:

        def call(tol: float = tol) -> Any:
            return entrant.run(tol)

        with event.install_recorder("numba:compiler_lock") as compilation:
            seconds, answer = _timed(call)
        if compilation.buffer:
            seconds, answer = _timed(call)
        reached = (entrant.gap or gap)(answer)
        if reached <= GAP or seconds < 1e-3:  # one cold call this short is mostly noise
            seconds = best_time(call, seconds)
        curve.append((seconds, min(max(reached, 1e-16), 1e3)))
        if reached <= GAP:
            return {"seconds": seconds, "tol": tol, "curve": curve}
        if seconds > PATIENCE:
            break
    return {"seconds": None, "tol": None, "curve": curve}


def _timed(call: Callable[[], Any]) -> tuple[float, Any]:
    with warnings.catch_warnings(action="ignore"):
        start = _cpu_seconds()
        answer = call()
        return _cpu_seconds() - start, answer


def _cpu_seconds() -> float:
    times = os.times()
    return times.children_user + times.children_system + time.process_time()
