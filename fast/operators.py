"""The OWL prox and projection, and the clusters of a coefficient vector."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from dirtyowl.fast.kernels import owl
from dirtyowl.fast.kernels.face import Face
from dirtyowl.fast.kernels.jit import Indices
from dirtyowl.fast.kernels.model import measure
from dirtyowl.fast.kernels.squared import SquaredLoss
from dirtyowl.fast.solving import Settings, lam_max, solutions
from dirtyowl.reference import validation
from dirtyowl.reference.owl_problems import OWLProxProblem
from dirtyowl.reference.solution import Array, Solution

_NO_FACE = Face(np.empty(0), np.empty(0, np.int64), np.empty(0), 1.0)


class Cluster(NamedTuple):
    """Coefficients that share one magnitude: ``coef[members] == magnitude * signs``."""

    magnitude: float
    members: Indices
    signs: Indices


def prox(v: ArrayLike, weights: ArrayLike) -> Array:
    """argmin ||x - v||^2 / 2 + Omega(x), with exact zeros and ties."""
    point, penalty = _operands(v, weights)
    out = np.empty(point.size)
    penalty.prox(point, 1.0, out, _NO_FACE)
    return out


def project(v: ArrayLike, weights: ArrayLike, radius: float = 1.0) -> Array:
    """The point nearest to v with Omega(x) <= radius."""
    point, penalty = _operands(v, weights)
    out = np.zeros(point.size)
    if size := validation.as_positive(radius, "radius", zero=True, infinite=True):
        owl.project(penalty, point, size, out)
    return out


def clusters(coef: Solution | ArrayLike, tol: float = 0.0) -> list[Cluster]:
    """The groups of non-zero coefficients that tie in magnitude, largest first.

    Answers from `solve` tie exactly. For those of other solvers, `tol` joins neighbouring
    magnitudes, and drops magnitudes, that are within that share of the largest.
    """
    values = validation.as_array(coef.coef if isinstance(coef, Solution) else coef, "coef", 1)
    sizes = np.abs(values)
    resolution = validation.as_positive(tol, "tol", zero=True) * sizes.max()
    support = np.flatnonzero(sizes > resolution)
    order = support[np.argsort(-sizes[support])]
    groups = np.split(order, np.flatnonzero(-np.diff(sizes[order]) > resolution) + 1)
    return [
        Cluster(float(sizes[members].max()), members, np.sign(values[members]).astype(np.int64))
        for members in map(np.sort, groups)
        if members.size
    ]


@solutions.register(OWLProxProblem)
def _proxes(
    problem: OWLProxProblem, lams: Sequence[float] | None, settings: Settings
) -> Iterator[Solution]:
    v = problem.v.copy()
    for lam in lams or [1.0]:
        weights = validation.as_positive(lam, "lam") * problem.weights
        coef = prox(v, weights)
        u = v - coef
        objective, gap, shrink = measure(SquaredLoss(), owl.OWL(weights), v, u, u, coef, u)
        yield Solution(coef, 0.0, objective, shrink * u, max(gap, 0.0), gap <= settings.tol, 1)


@lam_max.register(OWLProxProblem)
def _largest_multiple(problem: OWLProxProblem) -> float:
    return owl.OWL(problem.weights.copy()).dual_norm(problem.v.copy())


def _operands(v: ArrayLike, weights: ArrayLike) -> tuple[Array, owl.OWL]:
    point = validation.as_array(v, "v", 1, borrow=True)
    return point, owl.OWL(validation.as_owl_weights(weights, point.size, borrow=True))
