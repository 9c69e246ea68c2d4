import dataclasses

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

from dirtyowl import reference
from dirtyowl.reference import (
    DirtyProblem,
    GraphicalDirtyProblem,
    MultiTaskDirtyProblem,
    MultiTaskGraphicalDirtyProblem,
    QuadraticDirtyProblem,
)

inf = np.inf
rng = np.random.default_rng(0)
X, Y = rng.normal(size=(5, 3)), rng.normal(size=(5, 2))
S, ONE_GROUP = np.array([[1, 0.6], [0.6, 1]]), np.zeros((2, 2))


def denoise(v, lam1, lam2, **options):
    """The loss ||theta - v||^2 / 2, up to a constant, with one group."""
    return QuadraticDirtyProblem(np.eye(len(v)), v, [0] * len(v), lam1, lam2, **options)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"groups": [0, 1]}, "one label per column"),
        ({"groups": [0, np.nan, 1]}, "NaN"),
        ({"groups": [0, None, 1]}, "one kind"),
        ({"a": 1.5}, "at least 2"),
        ({"a": 3, "penalty": "mcp"}, "2 or infinity"),
        ({"penalty": "scad", "gamma": 2}, "gamma must exceed 2"),
        ({"penalty": "mcp", "gamma": 1}, "gamma must exceed 1"),
        ({"penalty": "log"}, "penalty must be one of"),
        ({"lam1": 0}, "lam1 must be positive"),
        ({"lam1": inf, "lam2": inf}, "both infinite"),
        ({"radius": -1}, "radius"),
        ({"eta": (1, 2)}, "no radius"),
        ({"radius": 1, "eta": 2}, "pair"),
    ],
)
def test_bad_fields_are_named(change, cause):
    with pytest.raises(ValueError, match=cause):
        DirtyProblem(
            **{"X": X, "y": Y[:, 0], "groups": ["a", "b", "a"], "lam1": 1, "lam2": 1} | change
        )


@pytest.mark.parametrize(
    ("build", "cause"),
    [
        (lambda: MultiTaskDirtyProblem([X, X[:, :2]], Y.T, 1, 1), "same number of columns"),
        (lambda: MultiTaskDirtyProblem([X, X], [Y[:, 0]], 1, 1), "2 tasks"),
        (lambda: MultiTaskDirtyProblem([X, X[:4]], Y.T, 1, 1), r"ys\[1\] has length"),
        (lambda: MultiTaskDirtyProblem(X, Y[:, 0], 1, 1), "one vector per task"),
        (lambda: MultiTaskDirtyProblem([], [], 1, 1), "Xs"),
        (lambda: MultiTaskDirtyProblem(X, Y, 1, 1, sample_weight=np.ones((3, 5))), "3 vectors"),
        (lambda: MultiTaskDirtyProblem(X, Y, 1, 1).objective(np.ones((2, 3))), "shape"),
        (lambda: GraphicalDirtyProblem(np.triu(S), ONE_GROUP, 1, 1), "covariance is not symmetric"),
        (lambda: GraphicalDirtyProblem(X, ONE_GROUP, 1, 1), "square"),
        (lambda: GraphicalDirtyProblem(S, [[0, 1], [2, 0]], 1, 1), "groups is not symmetric"),
        (lambda: GraphicalDirtyProblem(S, [0, 1], 1, 1), "groups has shape"),
        (lambda: GraphicalDirtyProblem(np.diag([1, 0]), ONE_GROUP, 1, 1), "variable 1 a zero"),
        (lambda: MultiTaskGraphicalDirtyProblem([S, np.eye(3)], 1, 1), "same p"),
        (lambda: QuadraticDirtyProblem([[1, 2], [2, 1]], [1, 1], [0, 0], 1, 1), "unbounded"),
    ],
)
def test_bad_structure_is_named(build, cause):
    with pytest.raises(ValueError, match=cause):
        build()


@pytest.mark.parametrize(
    ("Xs", "ys"),
    [
        (X, Y),
        (X.tolist(), Y.tolist()),
        (X, list(Y.T)),
        (sparse.csr_array(X), Y),
        ([X, X], Y.T),
        (np.array([X, X]), Y.T.tolist()),
    ],
)
def test_multitask_layouts_agree(Xs, ys):
    coef, weight = np.arange(6.0).reshape(3, 2), np.arange(5.0)
    problem = MultiTaskDirtyProblem(Xs, ys, 1, inf, fit_intercept=True, sample_weight=weight)
    tasks = [DirtyProblem(X, y, range(3), 1, inf, 2, True, weight) for y in Y.T]
    pairs = list(zip(tasks, coef.T, strict=True))
    for each in (problem, dataclasses.replace(problem)):
        assert each.objective(coef) == pytest.approx(sum(t.objective(x) for t, x in pairs))
        assert_allclose(each.intercept(coef), [t.intercept(x) for t, x in pairs])


def test_shared_design_is_stored_once():
    problem = dataclasses.replace(MultiTaskDirtyProblem(X, Y, 1, 1, fit_intercept=True), lam1=2)
    assert problem.Xs[0] is problem.Xs[1]
    assert problem.tasks[0].X is problem.tasks[1].X


def test_graph_objective_counts_both_triangles_and_knows_its_domain():
    coef = np.array([[2, -1], [-1, 2.0]])
    loss = 2.8 - np.log(3)
    labels = [[np.nan, 7], [7, np.nan]]
    assert GraphicalDirtyProblem(S, labels, inf, 1).objective(coef) == pytest.approx(loss + 2**0.5)
    tasks = MultiTaskGraphicalDirtyProblem([S] * 3, inf, 1)
    assert tasks.objective([coef] * 3) == pytest.approx(3 * loss + 2 * 3**0.5)
    problem = GraphicalDirtyProblem(S, labels, 1, 1)
    assert problem.objective(np.triu(coef)) == problem.gap(-coef) == inf
    assert (sum(problem.split(coef)) == coef).all()


@pytest.mark.parametrize("side", [{}, {"radius": 0.05}, {"radius": 0.3, "eta": (1, 1.1)}])
@pytest.mark.parametrize(
    "problem",
    [
        DirtyProblem(X, Y[:, 0], [0, 0, 1], 0.1, 0.13, fit_intercept=True),
        MultiTaskDirtyProblem(X, Y, 0.1, 0.13),
        QuadraticDirtyProblem(X[:2].T @ X[:2], X[0] + X[1] + 0.06, [0, 0, 0], 0.1, 0.13),
        MultiTaskGraphicalDirtyProblem([S, np.ones((2, 2))], 0.1, 0.13),
    ],
    ids=type,
)
def test_gap_bounds_the_excess_whatever_the_dual(problem, side):
    problem, rng = dataclasses.replace(problem, **side), np.random.default_rng(0)
    best, graph = reference.solve(problem), isinstance(problem, MultiTaskGraphicalDirtyProblem)
    coef = best.coef * 0.9
    primal = problem.objective(coef)
    excess = (primal - best.objective) / (2 if graph else abs(primal))
    assert problem.gap(coef, best.dual) == pytest.approx(excess, abs=1e-9)
    for size in (1e-3, 0.1, 10):
        dual = best.dual + size * rng.normal(size=np.shape(best.dual))
        assert 0 < excess <= problem.gap(coef, dual) + 1e-12 < inf


@pytest.mark.parametrize("unit", [1, 1e-8, 1e8])
def test_stationarity_finds_both_local_minima_and_nothing_between(unit):
    problem = denoise(unit * np.array([1, 0.08]), 0.1 * unit, 0.12 * unit, penalty="mcp", gamma=2)
    assert problem.gap([unit, 0]) == problem.gap([unit, 0.08 * unit]) == 0
    assert problem.gap([unit, 0.07 * unit]) == pytest.approx(0.1)


def test_cancelling_parts_do_not_pass_for_stationary():
    assert denoise([0.0], 1, 1, penalty="mcp").gap([0.5]) > 1


@pytest.mark.parametrize("penalty", ["l1", "scad", "mcp"])
def test_stationarity_includes_the_multiplier_of_the_radius(penalty):
    problem = denoise([9.0, 12], 1, 1.2, penalty=penalty, radius=10, eta=(inf, 1))
    assert problem.stationarity([6, 8]) < 1e-12
    assert problem.stationarity([8, 6]) > 0.05
    assert problem.stationarity([3, 4]) > 0.05
    assert problem.stationarity([9, 12]) == inf
