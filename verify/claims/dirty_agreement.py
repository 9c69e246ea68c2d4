"""The solvers under test agree with the oracle on every convex dirty program, sum and split."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse

from dirtyowl import reference
from dirtyowl.reference import DirtyModel
from dirtyowl.reference.groups import conjugate
from dirtyowl.reference.solution import Array
from dirtyowl.verify.claim import Claim
from dirtyowl.verify.claims.agreement import ERRORS, agreement, compare, distance, judged_solvers
from dirtyowl.verify.claims.dirty_cases import equal_groups, true_parts
from dirtyowl.verify.claims.owl_cases import correlated_design
from dirtyowl.verify.context import Context
from dirtyowl.verify.evidence import Evidence
from dirtyowl.verify.sections import SOLVERS
from dirtyowl.verify.solvers import Solver

Builder = Callable[[np.random.Generator, int], DirtyModel]  # at lam1 = lam2 = 1
INNER_NORMS = (2.0, math.inf, 3.0)
GROUPS, SIZE = 6, 4


def _truth(rng: np.random.Generator) -> Array:
    """Two whole groups, and two entries large enough to enter the sparse part beside them."""
    alpha, beta = true_parts(rng, equal_groups(GROUPS, SIZE), 2, 2)
    return 3 * alpha + beta


def _task(rng: np.random.Generator, coef: Array, n: int) -> tuple[Array, Array]:
    X = correlated_design(rng, n, coef.size)
    return X, X @ coef + 0.5 * rng.normal(size=n)


def _regression(rng: np.random.Generator, index: int) -> DirtyModel:
    n, order = int(rng.integers(16, 50)), rng.permutation(GROUPS * SIZE)
    X, y = _task(rng, _truth(rng)[order], n)
    X, y = X * 10 ** rng.uniform(-4, 4), y * 10 ** rng.uniform(-4, 4)
    return reference.DirtyProblem(
        sparse.csc_array(X) if index % 5 == 4 else X,
        y,
        equal_groups(GROUPS, SIZE)[order],
        1.0,
        1.0,
        fit_intercept=index % 2 == 1,
        sample_weight=rng.uniform(0.5, 2, n) if index % 4 > 1 else None,
    )


def _multitask(rng: np.random.Generator, index: int) -> DirtyModel:
    truth = np.vstack([_truth(rng).reshape(GROUPS, SIZE), np.zeros((GROUPS, SIZE))])
    Xs, ys = zip(*(_task(rng, coef, int(rng.integers(8, 30))) for coef in truth.T), strict=True)
    if index % 4 > 1:
        Xs, ys = (Xs[0],) * SIZE, tuple((Xs[0] @ truth + rng.normal(size=(len(Xs[0]), SIZE))).T)
    unit = 10 ** rng.uniform(-4, 4)
    responses = [unit * y for y in ys]
    return reference.MultiTaskDirtyProblem(Xs, responses, 1.0, 1.0, fit_intercept=index % 2 == 1)


def _quadratic(rng: np.random.Generator, index: int) -> DirtyModel:
    X, y = _task(rng, _truth(rng), 18 if index % 2 else 40)
    X = X * 10 ** rng.uniform(-4, 4)
    return reference.QuadraticDirtyProblem(X.T @ X, X.T @ y, equal_groups(GROUPS, SIZE), 1.0, 1.0)


def _covariance(rng: np.random.Generator, p: int, index: int) -> Array:
    """A sample covariance with one strong pair, which is singular for odd `index`."""
    X = correlated_design(rng, p - 1 if index % 2 else 3 * p, p)
    X[:, -1] += 2 * X[:, rng.integers(p - 1)]
    return np.asarray(X.T @ X / len(X))


def _graph(rng: np.random.Generator, index: int) -> DirtyModel:
    blocks = equal_groups(3, 2)
    pairs = 3 * np.minimum.outer(blocks, blocks) + np.maximum.outer(blocks, blocks)
    covariance = _covariance(rng, blocks.size, index) * 10 ** rng.uniform(-4, 4)
    return reference.GraphicalDirtyProblem(covariance, pairs, 1.0, 1.0)


def _graphs(rng: np.random.Generator, index: int) -> DirtyModel:
    covariances = np.array([_covariance(rng, 4, index) for _ in range(3)])
    return reference.MultiTaskGraphicalDirtyProblem(covariances * 10 ** rng.uniform(-4, 4), 1, 1)


def _draw(build: Builder, rng: np.random.Generator, index: int) -> DirtyModel:
    """Penalties at which both parts can matter. Every fifth instance has a binding radius."""
    base, a = build(rng, index), INNER_NORMS[index % 3]
    penalised = base.group_index >= 0
    largest_group = np.bincount(base.group_index[penalised]).max()
    ratio = (largest_group * rng.uniform(0.4, 0.8)) ** (1 / conjugate(a))
    base = replace(base, lam2=ratio, a=a)  # type: ignore[call-arg]
    slope = base.loss_gradient((~penalised).astype(float))[penalised]
    lam1 = rng.uniform(0.03, 0.2) * base.regulariser.dual_norm(slope)
    problem = replace(base, lam1=lam1, lam2=ratio * lam1)  # type: ignore[call-arg]
    if index % 5 != 3:
        return problem
    free = reference.solve(problem).coef[penalised]
    return replace(problem, radius=0.7 * problem.regulariser.value(free))


def _trial(solver: Solver, build: Builder, context: Context, index: int) -> dict[str, Any]:
    problem = _draw(build, context.rng, index)
    exact, answer = reference.solve(problem), solver.solve(problem)
    coef = np.asarray(getattr(answer, "coef", answer), dtype=float)
    parts = (answer.sparse, answer.group) if hasattr(answer, "group") else problem.split(coef)
    pairs = zip(parts, (exact.sparse, exact.group), strict=True)
    return compare(problem, coef, exact.coef) | {
        "split": np.max([distance(*pair, exact.coef) for pair in pairs]),
        "informative": exact.sparse[problem.group_index >= 0].any() and exact.group.any(),
        "a": problem.a,
        "radius": problem.radius,
    }


def _evidence(build: Builder, variety: str, context: Context) -> Evidence:
    indices = range(context.size(12, 200))
    trials = {
        solver.name: context.map(solver.name, partial(_trial, solver, build), indices)
        for solver in judged_solvers(context)
    }
    caption = rf"""Errors against the oracle for $a = 2, 3, \infty$, with and without a binding
    radius, in units from 1e-4 to 1e4: {variety}. An instance is informative if both of its parts
    are non-zero."""
    return agreement(trials, caption, (*ERRORS, "split"), need=3)


def _claim(
    order: int, name: str, title: str, source: str, build: Builder, variety: str, fault: str
) -> Claim:
    return Claim(
        id=f"agreement.{name}",
        section=SOLVERS,
        order=order,
        title=title,
        source=f"Yang and Lozano, {source}",
        statement=r"""At default settings the solver's answer is feasible and its objective is
        within a relative $10^{-6}$ of the oracle's. Every entry of the sum $\hat\theta$ and of the
        parts $\hat\alpha$ and $\hat\beta$ is within $10^{-6} \, \|\theta^\circ\|_\infty$ of the
        oracle's, whose sum is $\theta^\circ$.""",
        hypotheses=(
            "the penalty is convex",
            "sum and split are unique, as they are almost surely for random data and penalties",
        ),
        evidence=partial(_evidence, build, variety),
        catches=(fault,),
    )


CLAIMS = [
    _claim(
        10,
        "dirty",
        "Dirty regression",
        "program (3)",
        _regression,
        "tall, wide and sparse designs, with and without an intercept and sample weights",
        "dirty-early-stop",
    ),
    _claim(
        11,
        "dirty-multitask",
        "Multitask dirty regression",
        "program (4)",
        _multitask,
        "one shared design or tasks of unequal size, with and without intercepts",
        "dirty-wrong-inner-norm",
    ),
    _claim(
        12,
        "dirty-quadratic",
        "The dirty model with a quadratic loss",
        "program (14)",
        _quadratic,
        "definite and singular quadratic forms",
        "dirty-levels-swapped",
    ),
    _claim(
        13,
        "dirty-graphical",
        "The dirty graphical lasso",
        "program (5)",
        _graph,
        "definite and singular covariances, with pairs of blocks as groups",
        "dirty-diagonal-penalised",
    ),
    _claim(
        14,
        "dirty-multitask-graphical",
        "The multitask dirty graphical lasso",
        "program (5)",
        _graphs,
        "three definite or singular covariances",
        "dirty-group-part-dropped",
    ),
]
