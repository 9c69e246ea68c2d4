"""The dirty graphical model against CVXPY, and the graphical lasso against its experts."""

import io
import math
from collections.abc import Iterator
from contextlib import redirect_stdout
from dataclasses import replace
from functools import partial
from itertools import product
from typing import Any

import numpy as np

from benchmarks import conic, data
from benchmarks.data import Options
from benchmarks.race import Case, Entrant, Job
from dirtyowl import fast
from dirtyowl.reference import GraphicalDirtyProblem
from dirtyowl.reference.solution import Array


def pairs(sectors: Any) -> Any:
    """A label for each pair of sectors."""
    return np.minimum.outer(sectors, sectors) * sectors.size + np.maximum.outer(sectors, sectors)


def _problem(graph: data.Graph, ratio: float, a: float, divisor: int) -> GraphicalDirtyProblem:
    unit = GraphicalDirtyProblem(graph.correlation, pairs(graph.sectors), 1.0, ratio, a)
    lam = fast.lam_max(unit) / divisor
    return replace(unit, lam1=lam, lam2=lam * ratio)


def _ours(problem: GraphicalDirtyProblem) -> list[Entrant]:
    S = problem.S.copy()

    def estimator(tol: float) -> Any:
        given = problem.lam1, problem.lam2, problem.groups, problem.a
        return fast.DirtyGraphicalLasso(*given, covariance="precomputed", tol=tol).fit(S).precision_

    function = Entrant("function", lambda tol: fast.solve(replace(problem, covariance=S), tol).coef)
    return [function, Entrant("estimator", estimator)]


def _case(name: str, problem: GraphicalDirtyProblem, peers: list[Entrant]) -> Case:
    """One certified dual point judges all, so that no peer pays for a loose bound."""
    return Case(name, _ours(problem), peers, partial(problem.gap, dual=fast.solve(problem).dual))


def against_cvxpy(options: Options) -> Iterator[Case]:
    kinds = ["block"] if options.small else ["chained", "block"]
    for kind, a, divisor in product(kinds, (2, math.inf), data.FRACTIONS):
        graph = data.graph(options.seed, 60, kind)
        problem = _problem(graph, data.middle_ratio(100, a), a, divisor)
        yield _case(f"{graph.name}, a = {a:g}, 1/{divisor}", problem, [conic.dirty_graph(problem)])


def _scikit_learn(S: Array, alpha: float, tol: float) -> Any:
    from sklearn.covariance import graphical_lasso

    try:
        return graphical_lasso(S, alpha, tol=tol, enet_tol=tol / 100, max_iter=100)[1]
    except FloatingPointError:  # its iterate lost definiteness
        return np.eye(len(S))


def _skglm(S: Array, alpha: float, tol: float) -> Any:
    from skglm.covariance import GraphicalLasso

    model = GraphicalLasso(alpha, tol=100 * tol, inner_tol=tol / 10)
    return model.fit(S, mode="precomputed").precision_


def _gglasso(S: Array, alpha: float, tol: float) -> Any:
    from gglasso.solver.single_admm_solver import block_SGL

    with redirect_stdout(io.StringIO()):
        return block_SGL(S, alpha, np.eye(len(S)), tol=tol / 100, rtol=tol)["Theta"]


def lassos(options: Options) -> Iterator[Case]:
    graphs = [data.graph(options.seed, 200, kind) for kind in ("chained", "factor")]
    if not options.small:
        graphs += data.real_graphs(options.folder)
    solvers = {"scikit-learn": _scikit_learn, "skglm": _skglm, "gglasso": _gglasso}
    tolerances = 10.0 ** -np.arange(1, 9)
    for graph, divisor in product(graphs, data.FRACTIONS):
        problem = _problem(graph, math.inf, 2, divisor)
        peers = [
            Entrant(name, partial(solver, problem.S.copy(), problem.lam1), tolerances.tolist())
            for name, solver in solvers.items()
        ]
        yield _case(f"{graph.name}, 1/{divisor}", problem, peers)


def sectors(options: Options) -> Iterator[Case]:
    """No library solves this, so it is timed beside our own graphical lasso."""
    graphs = [data.graph(options.seed, 200, "block"), *data.real_graphs(options.folder)]
    for graph, divisor in product(graphs, data.FRACTIONS):
        size = 2 * (graph.sectors.size // np.unique(graph.sectors).size) ** 2
        plain = _problem(graph, math.inf, 2, divisor)
        peer = _ours(plain)[0]._replace(name="groups off", gap=_case("", plain, []).gap)
        problem = _problem(graph, data.middle_ratio(size, 2), 2, divisor)
        yield _case(f"{graph.name}, 1/{divisor}", problem, [peer])


JOBS = [
    Job("graph-conic", "dirty graphical, p = 60", "CVXPY", against_cvxpy, 500),
    Job("graph", "graphical lasso", "scikit-learn, skglm, gglasso", lassos, 2),
    Job("graph-sectors", "pairs of sectors as groups", "our graphical lasso", sectors, 0),
]
