"""OWL solvers with one mistake each."""

import warnings
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse

from dirtyowl import fast
from dirtyowl.reference import ConstrainedOWLProblem, OWLProblem
from dirtyowl.reference.solution import Array
from dirtyowl.verify.fault import Fault
from dirtyowl.verify.solvers import FAST

Kind = type | tuple[type, ...]
REGRESSIONS = (OWLProblem, ConstrainedOWLProblem)
FEW_STEPS = 5


def misreading(kind: Kind, **fields: Callable[[Any], Any]) -> Callable[[Any], Array]:
    """A solver that gets these fields wrong on problems of this kind, and solves what results."""
    return partial(_solve_misread, kind, fields)


def _solve_misread(kind: Kind, fields: dict[str, Callable[[Any], Any]], problem: Any) -> Array:
    misread = isinstance(problem, kind)
    changes = {name: read(problem) for name, read in fields.items() if misread}
    return FAST.coef(replace(problem, **changes))


def _misread(name: str, description: str, kind: Kind, **fields: Callable[[Any], Any]) -> Fault:
    return Fault(name, description, misreading(kind, **fields), breaks=kind)


def _dense(problem: Any) -> Array:
    X: Array = problem.X.toarray() if sparse.issparse(problem.X) else problem.X
    return X


def _one_copy_kept(problem: Any) -> Array:
    """Put the whole effect of each set of copies on its first member, as a vertex would."""
    X = _dense(problem)
    signs = np.where(X[0] < 0, -1.0, 1.0)
    first: dict[bytes, int] = {}
    owners = [first.setdefault(column.tobytes(), j) for j, column in enumerate((X * signs).T)]
    coef: Array = signs * np.bincount(owners, signs * FAST.coef(problem), signs.size)
    return coef


def _unsorted(problem: Any) -> Array:
    """The lasso with weight w_j on column j, by rescaling the columns."""
    weights = np.maximum(problem.weights, problem.weights[0] / problem.weights.size)
    lasso = replace(problem, X=_dense(problem) / weights, weights=np.ones_like(weights))
    coef: Array = FAST.coef(lasso) / weights
    return coef


def _stopped_early(problem: Any) -> Array:
    with warnings.catch_warnings(action="ignore"):
        return fast.solve(problem, max_iter=FEW_STEPS).coef


def _least_squares(problem: Any) -> Array:
    coef: Array = np.linalg.lstsq(_dense(problem), problem.y)[0]
    return coef


def _rounded(problem: Any) -> Array:
    rounded: Array = np.vectorize(lambda value: float(f"{value:.3e}"))(FAST.coef(problem))
    return rounded


FAULTS = [
    _misread(
        "lasso-for-owl",
        "Solves the lasso with the mean weight",
        REGRESSIONS,
        weights=lambda p: np.full_like(p.weights, p.weights.mean()),
    ),
    _misread(
        "penalty-over-n",
        "Divides the penalty by n, as if the loss were a mean",
        OWLProblem,
        lam=lambda p: p.lam / p.y.size,
    ),
    _misread("penalty-doubled", "Doubles the penalty", OWLProblem, lam=lambda p: 2 * p.lam),
    _misread(
        "penalty-ignores-lam", "Takes λ = 1, as the printed proofs do", OWLProblem, lam=lambda _: 1
    ),
    _misread(
        "constraint-loose",
        "Allows a residual 10% larger than ε",
        ConstrainedOWLProblem,
        eps=lambda p: 1.1 * p.eps,
    ),
    _misread(
        "design-over-n",
        "Divides the design by n, but not the response",
        REGRESSIONS,
        X=lambda p: p.X / p.y.size,
    ),
    _misread(
        "absolute-for-squared",
        "Uses the absolute loss whichever is asked for",
        REGRESSIONS,
        loss=lambda _: "absolute",
    ),
    Fault(
        "one-copy-kept",
        "Keeps one of each set of identical columns",
        _one_copy_kept,
        breaks=REGRESSIONS,
    ),
    Fault(
        "weights-by-position",
        "Gives the weights to the columns in order, without sorting",
        _unsorted,
        caught_by=("owl.clustering-squared",),
        breaks=REGRESSIONS,
    ),
    Fault(
        "early-stop",
        f"Stops after {FEW_STEPS} steps",
        _stopped_early,
        caught_by=("agreement.owl-squared",),
        breaks=REGRESSIONS,
    ),
    Fault(
        "least-squares-for-owl",
        "Ignores the penalty, and returns the shortest least-squares fit",
        _least_squares,
        caught_by=("agreement.owl-constrained-squared",),
        breaks=REGRESSIONS,
    ),
    Fault("rounded-output", "Rounds its answer to four digits", _rounded),
]
