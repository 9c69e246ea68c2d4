"""The dirty norm as a conic program, in the two forms of Yang and Lozano."""

import math
from collections.abc import Callable
from typing import Any

import cvxpy as cp
import numpy as np
from scipy import sparse

from dirtyowl.reference.groups import Groups, conjugate
from dirtyowl.reference.regulariser import Regulariser

Epigraph = tuple[Any, list[Any]]


def _by_parts(theta: Any, norm: Regulariser) -> Epigraph:
    """Form (2): alpha and beta are free, and only their sum is theta."""
    alpha, beta = cp.Variable(theta.size), cp.Variable(theta.size)
    total, cones = _group_norms(beta, norm.groups, norm.a)
    return norm.lam1 * cp.norm1(alpha) + norm.lam2 * total, [alpha + beta == theta, *cones]


def _by_cover(theta: Any, norm: Regulariser) -> Epigraph:
    """Form (6): a norm of theta alone, which pays lam1 for what sticks out of a cover."""
    if math.isinf(norm.a):
        levels = cp.Variable(norm.groups.count, nonneg=True)
        cover, total, cones = levels[norm.groups.index], cp.sum(levels), list[Any]()
    else:
        cover = cp.Variable(theta.size)
        total, cones = _group_norms(cover, norm.groups, norm.a)
    excess = cp.Variable(theta.size, nonneg=True)
    covered = [theta <= cover + excess, -theta <= cover + excess]
    return norm.lam1 * cp.sum(excess) + norm.lam2 * total, covered + cones


FORMS: dict[str, Callable[[Any, Regulariser], Epigraph]] = {"sum": _by_cover, "split": _by_parts}


def dirty_epigraph(theta: Any, norm: Regulariser, scale: float, form: str) -> Epigraph:
    """A cost and constraints whose minimum over their own variables is scale ||theta||."""
    largest = float(np.bincount(norm.groups.index).max())
    # A part that never pays is left out, since its huge weight would only spoil the scaling.
    if norm.lam2 >= norm.lam1 * largest ** (1 / conjugate(norm.a)):
        return scale * norm.lam1 * cp.norm1(theta), []
    if norm.lam2 < norm.lam1:
        total, cones = _group_norms(theta, norm.groups, norm.a)
        return scale * norm.lam2 * total, cones
    cost, constraints = FORMS[form](theta, norm)
    return scale * cost, constraints


def _group_norms(beta: Any, groups: Groups, a: float) -> Epigraph:
    """sum_g ||beta_g||_a."""
    norms = cp.Variable(groups.count)
    by_entry, size = norms[groups.index], groups.index.size
    if math.isinf(a):
        return cp.sum(norms), [beta <= by_entry, -beta <= by_entry]
    if a == 2:
        return cp.sum(norms), [
            cp.SOC(
                norms[groups.index[rows[:, 0]]], cp.reshape(beta[rows.ravel()], rows.shape, "C"), 1
            )
            for rows in groups.rows(np.ones(size))
        ]
    shares = cp.Variable(size)
    members = sparse.csr_array((np.ones(size), (groups.index, np.arange(size))))
    cones = cp.PowCone3D(shares, by_entry, beta, np.full(size, 1 / a))
    return cp.sum(norms), [cones, members @ shares == norms]
