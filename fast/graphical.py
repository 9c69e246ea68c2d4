"""The graphical dirty problems, for one task or several."""

from collections.abc import Iterator, Sequence

from dirtyowl.fast.continuation import path_terms, walk
from dirtyowl.fast.dirty_penalty import Terms, levels_at
from dirtyowl.fast.graphs.edges import Edges, edges_of
from dirtyowl.fast.graphs.path import GraphSolver
from dirtyowl.fast.solving import Settings, lam_max, solutions
from dirtyowl.reference.dirty_graphical import DirtyGraph
from dirtyowl.reference.solution import DirtySolution


@solutions.register(DirtyGraph)
def _path(
    problem: DirtyGraph, lams: Sequence[float] | None, settings: Settings
) -> Iterator[DirtySolution]:
    tol, max_iter, start = settings
    goals, solver = path_terms(problem, lams), GraphSolver(problem, start)

    def pass_through(terms: Terms, tol: float, most: int) -> int:
        return solver.solve(terms, tol, most)[1]

    walks = not problem.convex and start is None
    last = min(levels_at(problem, _largest(problem, solver.edges))) if walks else 0.0
    for terms in goals:
        level = min(terms.lam1, terms.lam2)
        steps = 0 if problem.convex else walk(pass_through, terms, last / level, max_iter // 2)
        gap, more = solver.solve(terms, tol, max_iter - steps)
        last = level if solver.x.any() or not walks else min(last, level)
        yield solver.solution(terms, gap, steps + more, tol)


@lam_max.register(DirtyGraph)
def _largest_lam(problem: DirtyGraph) -> float:
    return _largest(problem, edges_of(problem))


def _largest(problem: DirtyGraph, edges: Edges) -> float:
    return edges.norm(*levels_at(problem, 1.0), problem.a).dual_norm(edges.covariances)
