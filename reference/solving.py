"""The one entry to the oracles."""

from dirtyowl.reference.problem import Problem
from dirtyowl.reference.solution import Solution


def solve(problem: Problem) -> Solution:
    """The minimiser of a problem, with a certificate recomputed in NumPy.

    Raises
    ------
    InfeasibleError, UnboundedError
        If the problem has no minimiser.
    TooLargeError
        At once, if the problem is beyond the oracle; `dirtyowl.fast.solve` handles it.
    CertificationError
        If no answer could be proved optimal.
    """
    if not isinstance(problem, Problem):
        raise TypeError(f"solve needs a problem such as OWLProblem, got {type(problem).__name__}")
    from dirtyowl.reference.oracles import oracle  # loads CVXPY

    return oracle(problem)
