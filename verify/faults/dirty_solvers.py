"""Dirty solvers with one mistake each. They solve other kinds of problem correctly."""

import math
import warnings
from typing import Any

import numpy as np

from dirtyowl import fast
from dirtyowl.reference import DirtyModel
from dirtyowl.reference.dirty_graphical import DirtyGraph
from dirtyowl.reference.dirty_regression import DirtyRegression
from dirtyowl.reference.solution import Array
from dirtyowl.verify.fault import Fault
from dirtyowl.verify.faults.owl_solvers import misreading
from dirtyowl.verify.solvers import FAST


def _samples(problem: DirtyRegression) -> float:
    return problem.tasks[0].n


def _diagonal_penalised(problem: Any) -> Array:
    """A precision's diagonal is positive, so its penalty only adds to the variances."""
    if not isinstance(problem, DirtyGraph):
        return FAST.coef(problem)
    loaded = problem.S + min(problem.lam1, problem.lam2) * np.eye(problem.S.shape[-1])
    name = "covariance" if loaded.ndim == 2 else "covariances"
    return misreading(DirtyGraph, **{name: lambda _: loaded})(problem)


def _stopped_early(problem: Any) -> Array:
    if not isinstance(problem, DirtyModel):
        return FAST.coef(problem)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", fast.ConvergenceWarning)
        return fast.solve(problem, max_iter=1).coef


FAULTS = [
    Fault(
        "dirty-levels-swapped",
        "Swaps λ₁ and λ₂",
        misreading(DirtyModel, lam1=lambda p: p.lam2, lam2=lambda p: p.lam1),
    ),
    Fault(
        "dirty-lost-1-over-n",
        "Sums the squared residuals instead of averaging them",
        misreading(
            DirtyRegression,
            lam1=lambda p: p.lam1 / _samples(p),
            lam2=lambda p: p.lam2 / _samples(p),
        ),
    ),
    Fault(
        "dirty-extra-1-over-n",
        "Divides the loss by n twice",
        misreading(
            DirtyRegression,
            lam1=lambda p: p.lam1 * _samples(p),
            lam2=lambda p: p.lam2 * _samples(p),
        ),
    ),
    Fault(
        "dirty-penalty-doubled",
        "Doubles both dirty penalties",
        misreading(DirtyModel, lam1=lambda p: 2 * p.lam1, lam2=lambda p: 2 * p.lam2),
    ),
    Fault(
        "dirty-group-part-dropped",
        "Fits the sparse part alone",
        misreading(DirtyModel, lam2=lambda p: math.inf if p.lam1 < math.inf else p.lam2),
    ),
    Fault(
        "dirty-wrong-inner-norm",
        "Confuses a = 2 with a = ∞",
        misreading(DirtyModel, a=lambda p: math.inf if p.a == 2 else 2),
    ),
    Fault(
        "dirty-soft-thresholding",
        "Soft-thresholds where SCAD or MCP was asked for",
        misreading(DirtyModel, penalty=lambda p: "l1", gamma=lambda p: None),
    ),
    Fault(
        "dirty-diagonal-penalised",
        "Penalises a precision's diagonal",
        _diagonal_penalised,
        breaks=DirtyGraph,
    ),
    Fault(
        "dirty-early-stop",
        "Stops a dirty fit after one iteration",
        _stopped_early,
        breaks=DirtyModel,
    ),
]
