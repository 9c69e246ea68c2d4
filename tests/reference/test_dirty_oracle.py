import dataclasses

import cvxpy as cp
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
    fit_on_support,
    global_search,
    solve,
)

inf = np.inf
rng = np.random.default_rng(0)
X = rng.normal(size=(12, 8)) + rng.normal(size=(12, 1))
Y = X[:, :4] @ [[4, 1], [1, 1], [-1, 3], [0.5, 0]] + rng.normal(size=(12, 2))
LABELS = np.array([0, 0, 0, 0, 1, 1, 1, 2])
S, EDGES, PAIR = np.cov(X[:4, :5].T), LABELS[2:7, None] + LABELS[2:7], np.zeros((2, 2))
PROBLEMS = [
    DirtyProblem(X, Y[:, 0], LABELS, 0.4, 0.6, fit_intercept=True),
    MultiTaskDirtyProblem([X, X[:5]], [Y[:, 0], Y[:5, 1]], 0.4, 0.5),
    QuadraticDirtyProblem(X[:5].T @ X[:5], X[:5].T @ Y[:5, 0] + 0.3, LABELS, 1, 1.5),
    GraphicalDirtyProblem(S, EDGES, 0.1, 0.25),
    MultiTaskGraphicalDirtyProblem([S[:3, :3], S[2:, 2:]], 0.1, 0.125),
]


def row(z, lam1, lam2, **options):
    return MultiTaskDirtyProblem([[1]], [z], lam1, lam2, a=2, **options)


def test_rows_by_hand():
    assert_allclose(solve(row([3, 0], 1, 1)).coef, [[2, 0]], rtol=1e-13)
    for lam2 in (1.2, 0.6):
        solution = solve(row([10, 10], 1, lam2))
        assert_allclose(solution.group, np.full((1, 2), 10 - lam2 / 2**0.5), rtol=1e-13)
        assert not solution.sparse.any()


def test_singular_covariance_gets_a_definite_precision():
    solution = solve(GraphicalDirtyProblem(np.ones((2, 2)), PAIR, 0.01, 1e6))
    assert_allclose(solution.coef, np.linalg.inv([[1, 0.99], [0.99, 1]]), rtol=1e-10)


@pytest.mark.parametrize("s", [1e-8, 1e8])
def test_graph_ignores_units(s):
    coef = solve(GraphicalDirtyProblem(s * np.array([[1, 0.6], [0.6, 1]]), PAIR, 0.1 * s, inf)).coef
    assert_allclose(coef, np.array([[4, -2], [-2, 4]]) / (3 * s), rtol=1e-12)
    assert (coef == coef.T).all()


@pytest.mark.parametrize(
    "problem",
    [
        GraphicalDirtyProblem([[1, 2], [2, 1]], PAIR, 0.1, 9),
        GraphicalDirtyProblem([[1, 2], [2, 1]], PAIR, 1, 9),
        GraphicalDirtyProblem(np.ones((2, 2)), PAIR, 0.1, 9, penalty="mcp"),
        QuadraticDirtyProblem(np.ones((2, 2)), [1, -1], [0, 1], 0.9, 9),
        QuadraticDirtyProblem(np.ones((2, 2)), [1, -1], [0, 1], 2, 9, penalty="scad"),
    ],
)
def test_unbounded_problem_is_refused_until_it_has_a_radius(problem):
    with pytest.raises(reference.UnboundedError, match="unbounded"):
        solve(problem)
    assert solve(dataclasses.replace(problem, radius=1)).gap < 1e-10


def test_enough_penalty_bounds_an_indefinite_covariance():
    coef = solve(GraphicalDirtyProblem([[1, 2], [2, 1]], PAIR, 1.5, inf)).coef
    assert_allclose(np.linalg.inv(coef), [[1, 0.5], [0.5, 1]], rtol=1e-12)


@pytest.mark.parametrize("problem", PROBLEMS, ids=type)
@pytest.mark.parametrize("a", [2, 3, inf])
@pytest.mark.parametrize("side", [{}, {"radius": 1, "eta": (1, 1.2)}], ids=["free", "radius"])
def test_both_forms_agree(problem, a, side):
    problem = dataclasses.replace(problem, a=a, **side)
    whole, parts = solve(problem, form="sum"), solve(problem, form="split")
    assert whole.gap == problem.gap(whole.coef, whole.dual) < 1e-11
    assert problem.stationarity(whole.coef) < 1e-9
    assert_allclose(whole.coef, parts.coef, rtol=1e-8)  # with no atol, zeros must be exact
    assert_allclose(whole.sparse + whole.group, whole.coef, rtol=1e-15)


@pytest.mark.parametrize("a", [2, 4, inf])
def test_agrees_with_the_textbook_formulation(a):
    def parts(first, second):
        alpha, beta = cp.Variable(8), cp.Variable(8)
        groups = sum(cp.norm(beta[g == LABELS], a) for g in range(3))
        return alpha + beta, first * cp.norm1(alpha) + second * groups

    (theta, penalty), (same, size) = parts(0.4, 0.6), parts(1, 1.2)
    loss = cp.sum_squares(Y[:, 0] - X @ theta - cp.Variable()) / 24
    plain = cp.Problem(cp.Minimize(loss + penalty), [theta == same, size <= 3])
    solution = solve(dataclasses.replace(PROBLEMS[0], a=a, radius=3, eta=(1, 1.2)))
    assert solution.objective == pytest.approx(plain.solve(solver=cp.CLARABEL), rel=1e-6)


@pytest.mark.parametrize(("x_unit", "y_unit"), [(1e-8, 1e8), (1e8, 1e8)])
def test_weights_units_and_sparsity_change_nothing(x_unit, y_unit):
    counts, thin, unit = np.arange(12) % 3, X * (np.abs(X) > 0.4), x_unit * y_unit
    plain = DirtyProblem(thin.repeat(counts, 0), Y[:, 0].repeat(counts), LABELS, 0.4, 0.6, 2, True)
    design, names = sparse.csr_array(thin * x_unit), LABELS.astype(str)
    other = DirtyProblem(design, Y[:, 0] * y_unit, names, 0.4 * unit, 0.6 * unit, 2, True, counts)
    assert_allclose(solve(other).coef * x_unit / y_unit, solve(plain).coef, rtol=1e-10)


def test_smallest_problems():
    assert solve(MultiTaskDirtyProblem([[[2]]], [[3]], 2, 5)).coef == pytest.approx(1)
    assert solve(DirtyProblem(0 * X, Y[:, 0], LABELS, 1, 1)).gap < 1e-15
    assert solve(DirtyProblem(X, np.full(12, 0.1), LABELS, 1, 1, fit_intercept=True)).gap == 0
    for penalty in ("l1", "mcp"):
        assert solve(GraphicalDirtyProblem([[4]], [[0]], 1, 1, penalty=penalty)).coef == 0.25


@pytest.mark.parametrize(
    "problem",
    [
        MultiTaskDirtyProblem(np.ones((2, 3000)), np.ones((2, 10)), 1, 1),
        GraphicalDirtyProblem(np.eye(100), np.zeros((100, 100)), 1, 1),
        dataclasses.replace(PROBLEMS[1], penalty="mcp"),
    ],
    ids=type,
)
def test_large_problem_is_refused_with_a_pointer(problem):
    with pytest.raises(reference.TooLargeError, match=r"dirtyowl\.fast"):
        solve(problem)


def test_search_passes_over_a_local_minimum():
    # Two flat entries cost 0.02 and a flat group 0.0144, after which the third entry is free.
    problem = row([1, 1, 0.02], 0.1, 0.12, penalty="mcp", gamma=2)
    assert_allclose(solve(problem).group, [[1, 1, 0.02]], rtol=1e-12)


@pytest.mark.parametrize("a", [2, inf])
@pytest.mark.parametrize("penalty", ["l1", "scad", "mcp"])
def test_search_beats_a_grid_on_an_indefinite_loss(a, penalty):
    Q, b = [[1, 1.3], [1.3, 0.5]], [1, 0.8]
    problem = QuadraticDirtyProblem(Q, b, [0, 0], 0.5, 0.6, a, penalty=penalty, radius=1)
    solution, axis = global_search(problem), np.linspace(-2, 2, 13)
    assert solution.gap < 1e-10
    assert solution.objective <= min(problem.objective([u, v]) for u in axis for v in axis) + 1e-12


def test_search_finds_the_convex_optimum():
    assert_allclose(global_search(PROBLEMS[4]).coef, solve(PROBLEMS[4]).coef, rtol=1e-9)


@pytest.mark.parametrize("problem", PROBLEMS, ids=type)
def test_fit_on_support_is_flat_there_and_zero_elsewhere(problem):
    support = np.isin(problem.group_index, [0, 2] if problem.group_index.ndim == 3 else [2, -1])
    coef, free = fit_on_support(problem, support), support | (problem.group_index < 0)
    assert coef[free].all()
    assert not coef[~free].any()
    assert_allclose(problem.loss_gradient(coef)[free], 0, atol=1e-10)


def test_fit_on_support_names_its_failures():
    with pytest.raises(reference.UnboundedError, match="singular"):
        fit_on_support(PROBLEMS[3], np.ones((5, 5), dtype=bool))
    with pytest.raises(ValueError, match="boolean mask"):
        fit_on_support(PROBLEMS[0], [0, 1])
