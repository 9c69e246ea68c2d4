"""Exact solvers: CVXPY proposes, NumPy polishes, and the problem's own gap decides."""

from functools import singledispatch

from dirtyowl.reference.oracles.owl import solve_owl, solve_owl_prox
from dirtyowl.reference.owl_problems import OWLProxProblem, OWLRegression
from dirtyowl.reference.problem import Problem
from dirtyowl.reference.solution import Solution


@singledispatch
def oracle(problem: Problem) -> Solution:
    """Solve a problem by the oracle registered for its type."""
    raise TypeError(f"no oracle is registered for {type(problem).__name__}")


oracle.register(OWLRegression, solve_owl)
oracle.register(OWLProxProblem, solve_owl_prox)
