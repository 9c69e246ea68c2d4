"""The entries to the oracles, which load CVXPY on first use."""

from typing import overload

import numpy as np
from numpy.typing import ArrayLike

from dirtyowl.reference import validation
from dirtyowl.reference.dirty_base import DirtyModel
from dirtyowl.reference.owl_problems import ConstrainedOWLProblem, OWLProblem, OWLProxProblem
from dirtyowl.reference.problem import Problem
from dirtyowl.reference.solution import Array, DirtySolution, Solution


@overload
def solve(problem: DirtyModel, *, form: str | None = None) -> DirtySolution: ...
@overload
def solve(problem: Problem, *, form: str | None = None) -> Solution: ...
def solve(problem: Problem, *, form: str | None = None) -> Solution:
    """The minimiser of a problem, with a certificate recomputed in NumPy.

    A non-convex dirty problem goes to `global_search`.

    Parameters
    ----------
    problem : Problem
    form : {"sum", "split"}, optional
        For a convex dirty problem, whether CVXPY is given program (6) of Yang and Lozano, in the
        sum, or program (2), in the two parts. By default either may be used.

    Raises
    ------
    InfeasibleError, UnboundedError
        If the problem has no minimiser.
    TooLargeError
        At once, if the problem is beyond the oracle; `dirtyowl.fast.solve` handles it.
    CertificationError
        If no answer could be proved optimal.
    """
    from dirtyowl.reference.oracles import dirty, dirty_epigraph, owl

    if isinstance(problem, DirtyModel) and problem.convex:
        if form is not None:
            validation.as_choice(form, "form", dirty_epigraph.FORMS)
        return dirty.solve_convex(problem, form)
    if form is not None:
        raise ValueError("form applies to convex dirty problems only")
    if isinstance(problem, DirtyModel):
        return global_search(problem)
    if isinstance(problem, OWLProblem | ConstrainedOWLProblem):
        return owl.solve_owl(problem)
    if isinstance(problem, OWLProxProblem):
        return owl.solve_owl_prox(problem)
    raise TypeError(f"solve needs a problem such as OWLProblem, got {type(problem).__name__}")


def global_search(problem: DirtyModel) -> DirtySolution:
    """The lowest stationary point of a dirty problem with at most 8 penalised variables.

    The search is deterministic and starts from every support. `gap` certifies that the answer is
    stationary; that it is the global minimum is not proved.
    """
    from dirtyowl.reference.oracles.search import search

    return search(_as_dirty(problem))


def fit_on_support(problem: DirtyModel, support: ArrayLike) -> Array:
    """The coefficients that minimise the loss alone and are zero outside `support`.

    `support` is a boolean mask shaped like the coefficients. The penalty and the radius play no
    part, a graph's diagonal is always free, and ``problem.intercept`` gives the intercept.
    """
    from dirtyowl.reference.oracles.support_fit import fit

    mask, shape = np.asarray(support), _as_dirty(problem).group_index.shape
    if mask.dtype != bool or mask.shape != shape:
        raise ValueError(f"support must be a boolean mask of shape {shape}, such as coef != 0")
    return fit(problem, mask)


def _as_dirty(problem: object) -> DirtyModel:
    if not isinstance(problem, DirtyModel):
        raise TypeError(f"a dirty problem is needed, got {type(problem).__name__}")
    return problem
