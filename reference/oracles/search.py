"""A global search for tiny dirty problems, convex or not.

It screens the fit on every support and a cloud of points around them, descends from the best point
of each promising pattern, and polishes. Stationarity is certified; globality is not.
"""

import contextlib
import dataclasses
import itertools
import math
from typing import Any

import numpy as np
from scipy.optimize import minimize

from dirtyowl.reference.dirty_base import DirtyModel
from dirtyowl.reference.errors import UnboundedError
from dirtyowl.reference.groups import Groups
from dirtyowl.reference.oracles.boundedness import require_bounded
from dirtyowl.reference.oracles.certify import best_of, require_size
from dirtyowl.reference.oracles.dirty import as_solution, candidates
from dirtyowl.reference.oracles.smooth import Smooth, smooth_part
from dirtyowl.reference.oracles.support_fit import fit
from dirtyowl.reference.regulariser import Regulariser
from dirtyowl.reference.solution import Array, DirtySolution

MOST_VARIABLES = 8
CLOUD = 1000
DESCENTS = 24


def search(problem: DirtyModel) -> DirtySolution:
    """The lowest stationary point found."""
    penalised = int((problem.group_index >= 0).sum())
    mirrored = 2 if (problem.group_index < 0).any() else 1
    require_size("the number of penalised variables", penalised // mirrored, MOST_VARIABLES)
    smooth = smooth_part(problem)
    require_bounded(smooth)
    starts = _best_of_each_pattern(smooth, _points(smooth))
    ends = np.array([_descend(smooth, x) for x in starts] if penalised else starts)
    ends = _within_radius(smooth, np.vstack([ends, starts]))
    values = _objectives(smooth, ends)
    lowest = values.min() + 1e-7 * max(abs(values.min()), smooth.loss_unit * 1e-3)
    # Polishing may wander to a higher stationary point, which would pass every local test.
    rounds = (
        (
            each
            for each in candidates(smooth, x, len(starts))
            if problem.objective(each.coef) <= lowest
        )
        for x in ends[np.argsort(values)[:4]]
    )
    return as_solution(problem, best_of(rounds))


def _points(smooth: Smooth) -> Array:
    problem, variables = smooth.model, np.unique(smooth.penalised)
    fits = []
    for chosen in itertools.product([False, True], repeat=variables.size):
        with contextlib.suppress(UnboundedError):  # then only the radius holds that support
            support = np.isin(smooth.variable_of, variables[list(chosen)])
            x = np.empty(smooth.size)
            x[smooth.variable_of] = fit(problem, support)
            fits.append(x)
    rng = np.random.default_rng(0)
    moves = np.array(fits) - smooth.start
    shrunk = [fraction * moves for fraction in (1.0, 0.7, 0.4, 0.1)]
    cloud = moves[rng.integers(len(moves), size=CLOUD)] * rng.uniform(0, 1.2, (CLOUD, smooth.size))
    points = smooth.start + np.vstack([*shrunk, cloud])
    if problem.radius:  # an indefinite loss has its minima on the boundary, in any orthant
        far = np.tile(smooth.start, (CLOUD, 1))
        reach = problem.radius / min(problem.side_norm.lam1, problem.side_norm.lam2)
        shape = (CLOUD, variables.size)
        far[:, variables] = reach * rng.integers(-1, 2, shape) * rng.uniform(1, 3, shape)
        points = np.vstack([points, far])
    return _within_radius(smooth, points)


def _stacked(term: Regulariser, copies: int) -> Regulariser:
    """The same penalty on many vectors laid end to end."""
    index = term.groups.index + term.groups.count * np.arange(copies)[:, None]
    return dataclasses.replace(term, groups=Groups(index.ravel()))


def _values(term: Regulariser, thetas: Array) -> Array:
    costs = _stacked(term, len(thetas)).costs(thetas.ravel())
    return np.asarray(costs.reshape(len(thetas), term.groups.count).sum(axis=1))


def _objectives(smooth: Smooth, points: Array) -> Array:
    losses = np.array([smooth.value(x) for x in points])
    return np.asarray(losses + _values(smooth.model.regulariser, points[:, smooth.penalised]))


def _within_radius(smooth: Smooth, points: Array) -> Array:
    if smooth.model.radius:
        sizes = _values(smooth.model.side_norm, points[:, smooth.penalised])
        points[:, smooth.penalised] /= np.maximum(sizes / smooth.model.radius, 1.0)[:, None]
    return points


def _best_of_each_pattern(smooth: Smooth, points: Array) -> Array:
    values = _objectives(smooth, points)
    points = points[np.argsort(values)[: np.isfinite(values).sum()]]
    thetas = points[:, smooth.penalised]
    parts = _stacked(smooth.model.regulariser, len(thetas)).split(thetas.ravel())
    patterns = np.hstack([np.sign(part).reshape(thetas.shape) for part in parts])
    firsts = np.unique(patterns, axis=0, return_index=True)[1]
    return np.asarray(points[np.sort(firsts)[:DESCENTS]])


def _descend(smooth: Smooth, x: Array) -> Array:
    """A local minimum of (8), which is smooth in x, |alpha|, |beta| and the group norms."""
    problem, unit = smooth.model, smooth.unit
    terms = [problem.regulariser, problem.side_norm][: 2 if problem.radius else 1]
    lifts, width = [], smooth.size
    for term in terms:
        lifts.append(_Lift(term, smooth, width))
        width = lifts[-1].norms.stop

    def cost(v: Array) -> tuple[float, Array]:
        loss = smooth.value(v[: x.size] * unit)
        if math.isinf(loss):
            return 1e30, np.zeros(width)
        value, slope = lifts[0].price(v * unit)
        slope[: x.size] = smooth.gradient(v[: x.size] * unit)
        return (loss + value) / smooth.loss_unit, slope * unit / smooth.loss_unit

    constraints = [each for lift in lifts for each in lift.constraints(width)]
    if problem.radius:
        prices = lifts[1].price(np.zeros(width))[1] * unit / problem.radius
        constraints.append(
            {"type": "ineq", "fun": lambda v: 1 - prices @ v, "jac": lambda v: -prices}
        )
    result = minimize(
        cost,
        np.concatenate([x, *(lift.start(x) for lift in lifts)]) / unit,
        jac=True,
        method="SLSQP",
        bounds=[(None, None)] * x.size + [each for lift in lifts for each in lift.bounds()],
        constraints=constraints,
        options={"ftol": 1e-14, "maxiter": 150},
    )
    return np.asarray(result.x[: x.size] * unit) if np.abs(result.x).max() < 1e30 else x


class _Lift:
    """The variables |alpha|, |beta| and ||beta_g|| of one term, from position `offset` on."""

    def __init__(self, term: Regulariser, smooth: Smooth, offset: int) -> None:
        self.term, self.entries, size = term, smooth.penalised, smooth.penalised.size
        self.alpha = slice(offset, offset + size)
        self.beta = slice(offset + size, offset + 2 * size)
        self.norms = slice(self.beta.stop, self.beta.stop + term.groups.count)
        parts = ((self.alpha, term.lam1), (self.norms, term.lam2))
        self.priced = [(where, lam) for where, lam in parts if math.isfinite(lam)]

    def start(self, x: Array) -> Array:
        alpha, beta = np.abs(self.term.split(x[self.entries]))
        return np.concatenate([alpha, beta, self.term.groups.norms(beta, self.term.a)])

    def bounds(self) -> list[tuple[float, float | None]]:
        first, second = (
            0.0 if math.isinf(lam) else None for lam in (self.term.lam1, self.term.lam2)
        )
        size = self.entries.size
        return [(0.0, first)] * size + [(0.0, second)] * (size + self.term.groups.count)

    def price(self, v: Array) -> tuple[float, Array]:
        rho, slope = self.term.rho, np.zeros(v.size)
        for where, lam in self.priced:
            slope[where] = rho.slope(v[where], lam)
        return sum(float(rho.value(v[where], lam).sum()) for where, lam in self.priced), slope

    def constraints(self, width: int) -> list[dict[str, Any]]:
        eye, groups, a = np.eye(width), self.term.groups, self.term.a
        cover, theta = eye[self.alpha] + eye[self.beta], eye[self.entries]
        rows = np.vstack(
            [cover - theta, cover + theta, eye[self.norms][groups.index] - eye[self.beta]]
        )
        linear = {"type": "ineq", "fun": lambda v: rows @ v, "jac": lambda v: rows}
        if math.isinf(a) or math.isinf(self.term.lam2):
            return [linear]

        def room(v: Array) -> Array:
            return v[self.norms] - groups.norms(v[self.beta], a)

        def jacobian(v: Array) -> Array:
            norms = groups.norms(v[self.beta], a)[groups.index]
            slopes = (np.abs(v[self.beta]) / np.where(norms > 0, norms, 1.0)) ** (a - 1)
            return np.asarray(
                eye[self.norms] - (np.eye(groups.count)[groups.index].T * slopes) @ eye[self.beta]
            )

        return [linear, {"type": "ineq", "fun": room, "jac": jacobian}]
