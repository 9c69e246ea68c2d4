"""OWL solvers with one mistake each."""

import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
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


@dataclass(frozen=True)
class Misreading:
    """A solver that gets `fields` wrong on the problems that it `breaks`, and solves the result."""

    breaks: Kind
    fields: Mapping[str, Callable[[Any], Any]]

    def __call__(self, problem: Any) -> Array:
        """The answer to the wrong problem."""
        misread = isinstance(problem, self.breaks)
        changes = {name: read(problem) for name, read in self.fields.items() if misread}
        return FAST.coef(replace(problem, **changes))


def misreading(kind: Kind, **fields: Callable[[Any], Any]) -> Misreading:
    """A `Misreading` of these fields, each given as a function of the problem."""
    return Misreading(kind, fields)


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
        "penalty-doubled", "Doubles the penalty", misreading(OWLProblem, lam=lambda p: 2 * p.lam)
    ),
    Fault(
        "penalty-ignores-lam",
        "Takes λ = 1, as the printed proofs do",
        misreading(OWLProblem, lam=lambda _: 1),
    ),
    Fault(
        "constraint-loose",
        "Allows a residual 10% larger than ε",
        misreading(ConstrainedOWLProblem, eps=lambda p: 1.1 * p.eps),
    ),
    Fault(
        "design-over-n",
        "Divides the design by n, but not the response",
        misreading(REGRESSIONS, X=lambda p: p.X / p.y.size),
    ),
    Fault(
        "absolute-for-squared",
        "Uses the absolute loss whichever is asked for",
        misreading(REGRESSIONS, loss=lambda _: "absolute"),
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
