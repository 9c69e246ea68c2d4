"""Newton's method on the face where a dirty penalty is smooth: fixed zeros, signs and ties."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import sparse

from dirtyowl.reference.groups import Index, conjugate
from dirtyowl.reference.linalg import Span
from dirtyowl.reference.oracles.smooth import Smooth
from dirtyowl.reference.regulariser import Regulariser
from dirtyowl.reference.solution import Array

# Distances from a kink, relative to the largest coefficient, that are read as lying on it.
READINGS = (1e-6, 1e-4, 1e-8, 1e-5, 1e-3, 1e-7, 1e-10, 1e-12, 1e-2)
ON_KINK = 1e-13
MOST_STEPS = 20


def polished(smooth: Smooth, x: Array) -> Iterator[Array]:
    """Stationary points of the faces near x, with exact zeros and ties."""
    problem = smooth.model
    near_boundary = problem.radius and (
        problem.side_norm.value(x[smooth.penalised]) > 0.999 * problem.radius
    )
    for reading in READINGS:
        for bounded in (True, False) if near_boundary else (False,):
            result = _Faces(smooth, bounded).descend(x, reading)
            if result is not None:
                yield result


class _Faces:
    """The faces of the penalty and, if `bounded`, of the radius constraint held as an equation."""

    def __init__(self, smooth: Smooth, bounded: bool) -> None:
        self.smooth, self.entries, self.bounded = smooth, smooth.penalised, bounded
        self.penalty, self.side = smooth.model.regulariser, smooth.model.side_norm
        self.terms = [self.penalty, self.side] if bounded else [self.penalty]
        self.groups = self.penalty.groups

    def descend(self, x: Array, reading: float) -> Array | None:
        """Take Newton steps, dropping whatever they carry through zero; None if they go astray."""
        x, previous = self._snap(x, reading), math.inf
        for _ in range(MOST_STEPS):
            if not math.isfinite(self.smooth.value(x)):
                return None
            moved = self._drop_crossings(x, x + self._step(x))
            change, size = np.abs(moved - x).max(), np.abs(x).max()
            if change > 1e6 * size:
                return None
            x = self._snap(moved, ON_KINK)
            if change <= 1e-15 * size or 1e-9 * size > change > previous / 4:
                break
            previous = change
        x = np.where(np.abs(x) > ON_KINK / 10 * np.abs(x).max(), x, 0.0)
        return x if math.isfinite(self.smooth.value(x)) else None

    def _snap(self, x: Array, reading: float) -> Array:
        """x with entries near a kink put on it."""
        near = reading * np.abs(x).max()
        theta = np.where(np.abs(x[self.entries]) > near, x[self.entries], 0.0)
        theta = np.where(self._rounded(theta), x[self.entries], theta)
        if math.isinf(self.penalty.a):
            for term in self.terms:
                level = _levels(term, theta)
                tied = (np.abs(np.abs(theta) - level) <= near) & (level > 0)
                theta = np.where(tied, np.sign(theta) * level, theta)
        x = x.copy()
        x[self.entries] = theta
        return x

    def _rounded(self, theta: Array) -> Any:
        """The entries with no kink at zero: those of a non-zero group part, for finite a."""
        if math.isinf(self.penalty.a):
            return np.zeros(theta.size, dtype=bool)
        return np.all([_levels(term, theta) > 0 for term in self.terms], axis=0)

    def _drop_crossings(self, x: Array, moved: Array) -> Array:
        products = x[self.entries] * moved[self.entries]
        by_group = self.groups.sums(products)[self.groups.index]
        crossed = np.where(self._rounded(x[self.entries]), by_group, products) < 0
        moved[self.entries[crossed]] = 0.0
        return moved

    def _basis(self, x: Array) -> tuple[Index, Any]:
        """The variables that may move, and a signed column for each set that moves as one."""
        theta, leader = x[self.entries], np.arange(x.size)
        free, signs = np.ones(x.size, dtype=bool), np.where(x < 0, -1.0, 1.0)
        free[self.entries] = (theta != 0) | self._rounded(theta)
        if math.isinf(self.penalty.a):
            for term in self.terms:
                tied = (np.abs(theta) == _levels(term, theta)) & (theta != 0)
                first = np.full(self.groups.count, x.size)
                np.minimum.at(first, self.groups.index[tied], self.entries[tied])
                leader[self.entries[tied]] = first[self.groups.index[tied]]
        active = np.flatnonzero(free)
        leaders, columns = np.unique(leader[active], return_inverse=True)
        entries = (signs[active], (active, columns))
        return active, sparse.csr_array(entries, shape=(x.size, leaders.size))

    def _step(self, x: Array) -> Array:
        active, basis = self._basis(x)
        if not active.size:
            return np.zeros(x.size)
        theta, spread = x[self.entries], basis[self.entries]
        gradient = self.smooth.gradient(x) @ basis + _gradient(self.penalty, theta) @ spread
        hessian = basis[active].T @ self.smooth.hessian(x, active) @ basis[active]
        hessian = hessian + _hessian(self.penalty, theta, spread)
        normal = _gradient(self.side, theta) @ spread if self.bounded else np.zeros(0)
        if not normal.any():
            return np.asarray(basis @ _solve_scaled(hessian, -gradient))
        multiplier = -(normal @ gradient) / (normal @ normal)
        hessian += multiplier * _hessian(self.side, theta, spread)
        # Eliminating the constraint keeps it exact however the Hessian is scaled.
        room = (self.smooth.model.radius or 0.0) - self.side.value(theta)
        pivot = int(np.argmax(np.abs(normal)))
        across, along = np.zeros(normal.size), np.eye(normal.size)
        across[pivot] = room / normal[pivot]
        along[pivot] = -normal / normal[pivot]
        along = np.delete(along, pivot, axis=1)
        slide = _solve_scaled(along.T @ hessian @ along, -(gradient + hessian @ across) @ along)
        return np.asarray(basis @ (across + along @ slide))


def _solve_scaled(hessian: Array, target: Array) -> Array:
    roots = np.sqrt(np.abs(np.diag(hessian)))
    roots[roots <= 1e-12 * roots.max(initial=0.0)] = np.inf  # flat to rounding: leave them be
    return Span(hessian / np.outer(roots, roots)).solve(target / roots) / roots


def _levels(term: Regulariser, theta: Array) -> Array:
    """For each entry, the largest magnitude in its group's beta."""
    return term.groups.norms(term.split(theta)[1], math.inf)[term.groups.index]


def _gradient(term: Regulariser, theta: Array) -> Array:
    """The gradient along the face, shared equally among tied entries."""
    groups, (alpha, beta) = term.groups, term.split(theta)
    box, ball = term.slopes(alpha, beta)
    norms = groups.norms(beta, term.a)
    own, ball = np.where(alpha != 0, box, 0.0), np.where(norms > 0, ball, 0.0)
    ratios = np.abs(beta) / np.where(norms > 0, norms, 1.0)[groups.index]
    if math.isinf(term.a):
        ratios = (ratios == 1) & (alpha == 0)
        shared = ((ball - groups.sums(own)) / np.maximum(groups.sums(ratios), 1))[groups.index]
        shared *= ratios
    else:
        shared = ball[groups.index] * ratios ** (term.a - 1)
    return np.sign(theta) * np.where(alpha != 0, own, shared)


def _hessian(term: Regulariser, theta: Array, spread: Any) -> Array:
    """The Hessian along the columns of `spread`."""
    if not term.rho.convex:  # such problems are tiny, so differences will do
        step = 1e-7 * (np.abs(theta).max(initial=0.0) or 1.0)
        changes = [
            _gradient(term, theta + shift) - _gradient(term, theta - shift)
            for shift in step * spread.toarray().T
        ]
        return np.asarray(np.array(changes) @ spread / (2 * step))
    if math.isinf(term.a):
        return np.zeros((spread.shape[1],) * 2)
    # Below the clip the norm is weight * ||rest||_a, and above it linear.
    groups, a = term.groups, term.a
    below = term.split(theta)[0] == 0
    norms = groups.norms(theta * below, a)
    norms[norms == 0] = math.inf
    curvature = (a - 1) * groups.norms(_gradient(term, theta) * below, conjugate(a)) / norms
    ratios = np.abs(theta) * below / norms[groups.index]
    diagonal = sparse.diags_array(curvature[groups.index] * below * ratios ** (a - 2))
    radial = np.sqrt(curvature)[groups.index] * np.sign(theta) * ratios ** (a - 1)
    entries = (radial, (groups.index, np.arange(theta.size)))
    outer = sparse.csr_array(entries, shape=(groups.count, theta.size)) @ spread
    return np.asarray((spread.T @ diagonal @ spread - outer.T @ outer).toarray())
