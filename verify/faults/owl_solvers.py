"""OWL solvers with one mistake each. They solve other kinds of problem correctly."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from dirtyowl.reference import ConstrainedOWLProblem, OWLProblem
from dirtyowl.reference.solution import Array
from dirtyowl.verify.fault import Fault
from dirtyowl.verify.solvers import FAST

Kind = type | tuple[type, ...]
REGRESSIONS = (OWLProblem, ConstrainedOWLProblem)


def misreading(kind: Kind, **fields: Callable[[Any], Any]) -> Callable[[Any], Array]:
    """A solver that gets these fields wrong on problems of this kind, and solves what results."""
    return partial(_solve_misread, kind, fields)


def _solve_misread(kind: Kind, fields: dict[str, Callable[[Any], Any]], problem: Any) -> Array:
    misread = isinstance(problem, kind)
    changes = {name: read(problem) for name, read in fields.items() if misread}
    return FAST.coef(replace(problem, **changes))


def _one_copy_kept(problem: Any) -> Array:
    """Put the whole effect of each set of copies on its first member, as a vertex would."""
    coef = FAST.coef(problem).copy()
    if isinstance(problem, REGRESSIONS) and isinstance(problem.X, np.ndarray):
        for i, j in zip(*np.triu_indices(coef.size, 1), strict=True):
            for sign in (1, -1):
                if np.array_equal(problem.X[:, i], sign * problem.X[:, j]):
                    coef[i], coef[j] = coef[i] + sign * coef[j], 0.0
    return coef


def _rounded(problem: Any) -> Array:
    rounded: Array = np.vectorize(lambda value: float(f"{value:.3e}"))(FAST.coef(problem))
    return rounded


FAULTS = [
    Fault(
        "lasso-for-owl",
        "Solves the lasso with the mean weight",
        misreading(REGRESSIONS, weights=lambda p: np.full_like(p.weights, p.weights.mean())),
    ),
    Fault(
        "penalty-over-n",
        "Divides the penalty by n, as if the loss were a mean",
        misreading(OWLProblem, lam=lambda p: p.lam / p.y.size),
    ),
    Fault(
        "penalty-doubled",
        "Doubles the penalty",
        misreading(OWLProblem, lam=lambda p: 2 * p.lam),
    ),
    Fault(
        "penalty-ignores-lam",
        "Takes λ = 1, as the printed proofs do",
        misreading(OWLProblem, lam=lambda p: 1.0),
    ),
    Fault(
        "constraint-loose",
        "Allows a residual 10% larger than ε",
        misreading(ConstrainedOWLProblem, eps=lambda p: 1.1 * p.eps),
    ),
    Fault("one-copy-kept", "Keeps one of each set of identical columns", _one_copy_kept),
    Fault("rounded-output", "Rounds its answer to four digits", _rounded),
]
