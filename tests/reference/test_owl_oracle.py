import dataclasses

import cvxpy as cp
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

from dirtyowl import reference
from dirtyowl.reference import ConstrainedOWLProblem, OWLProblem, OWLProxProblem, solve
from dirtyowl.reference.oracles import certify, owl
from dirtyowl.reference.oracles.owl_epigraph import owl_epigraph

programs = pytest.mark.parametrize(
    ("kind", "loss"),
    [
        (kind, loss)
        for kind in (OWLProblem, ConstrainedOWLProblem)
        for loss in ("squared", "absolute")
    ],
)
losses = pytest.mark.parametrize("loss", ["squared", "absolute"])


def data(n, p, spread=1.0):
    rng = np.random.default_rng(0)
    X = spread * rng.normal(size=(n, p)) + rng.normal(size=(n, 1))
    return X, X[:, :3].sum(axis=1) + 0.1 * spread * rng.normal(size=n), reference.bh_weights(p)


@pytest.mark.parametrize(
    ("z", "weights", "lam", "expected"),
    [
        ((9, -5, 2), (3, 2, 1), 1, (6, -3, 1)),
        ((1, -7, 4), (3, 2, 1), 1, (0, -4, 2)),
        ((5, -4.5, 0.2), (2, 1, 0.5), 1, (3.25, -3.25, 0)),
        ((4, 4, 1), (3, 1, 1), 1.5, (1, 1, 0)),
        ((4, 4, 1), (3, 1, 1), 2, (0, 0, 0)),
        ((3, -1, 0.5), (1, 0, 0), 1, (2, -1, 0.5)),
        ((5, 4, 1), (3, 2, 1), 1, (2, 2, 0)),  # a tie and a zero, neither with any slack
    ],
)
@pytest.mark.parametrize("unit", [1, 1e-6])
def test_prox_by_hand_with_exact_ties_and_zeros(z, weights, lam, expected, unit):
    z, weights, expected = (unit * np.array(each) for each in (z, weights, expected))
    coef = solve(OWLProblem(np.eye(3), z, weights, lam)).coef
    assert_allclose(coef, expected, rtol=1e-12)
    assert np.unique(np.abs(coef)).size == np.unique(np.abs(expected)).size
    assert_allclose(solve(OWLProxProblem(z, lam * weights)).coef, expected, atol=1e-14 * unit)


def test_prox_is_certified_under_tiny_weights():
    z, _, weights = data(1, 500)
    assert solve(OWLProxProblem(z[0], 1e-12 * weights)).gap < 1e-12


def test_large_units():
    problem = OWLProblem(1e8 * np.array([[1, 0], [0, 1], [1, 1]]), [1, 2, 4], [0.6e8, 0.3e8])
    assert_allclose(solve(problem).coef, [4e-8 / 3, 61e-8 / 30], rtol=1e-12)


def test_intercept_is_unpenalised():
    solution = solve(OWLProblem([[10], [11], [12]], [7, 9, 11], [1], fit_intercept=True))
    assert (solution.coef[0], solution.intercept) == pytest.approx((1.5, -7.5), rel=1e-12)


@pytest.mark.parametrize("p", [1, 5, 13, 16, 17, 37])
def test_epigraph_equals_the_norm(p):
    x, _, weights = data(1, p)
    cost, constraints = owl_epigraph(x[0], weights)
    value = cp.Problem(cp.Minimize(cost), constraints).solve(solver=cp.CLARABEL)
    assert value == pytest.approx(reference.owl_norm(x[0], weights), abs=1e-6)


@programs
def test_agrees_with_the_textbook_formulation(kind, loss):
    X, y, weights = data(10, 14)
    x, intercept = cp.Variable(14), cp.Variable()
    r, penalty = y - X @ x - intercept, cp.dotsort(cp.abs(x), weights)
    if kind is OWLProblem:
        fit = cp.sum_squares(r) / 2 if loss == "squared" else cp.norm1(r)
        plain = cp.Problem(cp.Minimize(fit + 0.4 * penalty))
    else:
        size = cp.norm(r) / np.sqrt(10) if loss == "squared" else cp.norm1(r) / 10
        plain = cp.Problem(cp.Minimize(penalty), [size <= 0.4])
    solution = solve(kind(X, y, weights, 0.4, loss, fit_intercept=True))
    assert solution.objective == pytest.approx(plain.solve(solver=cp.CLARABEL), rel=1e-6)


@programs
@pytest.mark.parametrize(("x_unit", "y_unit"), [(1e-8, 1e8), (1e8, 1e-8), (1e8, 1e8)])
def test_answer_ignores_units(kind, loss, x_unit, y_unit):
    X, y, weights = data(8, 14)
    level = y_unit if kind is ConstrainedOWLProblem else x_unit * y_unit ** (loss == "squared")
    scaled = solve(kind(x_unit * X, y_unit * y, weights, 0.3 * level, loss))
    plain = solve(kind(X, y, weights, 0.3, loss))
    assert_allclose(scaled.coef * x_unit / y_unit, plain.coef, rtol=1e-9)


@programs
def test_weights_are_repeated_rows_of_a_sparse_design(kind, loss):
    X, y, weights = data(9, 4)
    X[np.abs(X) < 0.5] = 0
    counts = np.array([2, 0, 1, 3, 1, 0, 1, 2, 1])
    problem = kind(sparse.csr_array(X), y, weights, 0.7, loss, True, counts)
    weighted = solve(problem)
    repeated = solve(kind(X.repeat(counts, 0), y.repeat(counts), weights, 0.7, loss, True))
    assert weighted.coef.any()
    assert_allclose(weighted.coef, repeated.coef, rtol=1e-9)
    assert weighted.intercept == pytest.approx(repeated.intercept)
    assert weighted.gap == problem.gap(weighted.coef, weighted.dual) < 1e-11


@programs
def test_column_order_is_immaterial_on_correlated_data(kind, loss):
    X, y, weights = data(20, 40, spread=0.01)
    forward, backward = (solve(kind(Z, y, weights, 0.004, loss)) for Z in (X, X[:, ::-1]))
    assert max(forward.gap, backward.gap) < 1e-10
    assert_allclose(forward.coef, backward.coef[::-1], rtol=1e-8)


@programs
@pytest.mark.parametrize("level", [0.3, 1e-3])
def test_a_regular_optimum_certifies_itself_without_its_dual(kind, loss, level):
    X, y, weights = data(9, 14)
    problem = kind(sparse.csr_array(X), y, weights, level, loss, True, np.arange(9) ** 0.5)
    assert problem.gap(solve(problem).coef) < 1e-9


@losses
def test_eps_zero_interpolates(loss):
    X, y, weights = data(6, 14)
    solution = solve(ConstrainedOWLProblem(np.vstack([X, X]), np.tile(y, 2), weights, 0, loss))
    assert_allclose(X @ solution.coef, y, atol=1e-12)
    assert solution.gap < 1e-11


@pytest.mark.parametrize(
    ("loss", "least", "coef"), [("squared", (38 / 3) ** 0.5, 4), ("absolute", 8 / 3, 2)]
)
def test_eps_at_and_below_the_least_residual(loss, least, coef):
    problem = ConstrainedOWLProblem(np.ones((3, 1)), [1, 2, 9], [1], least, loss)
    assert solve(problem).coef[0] == pytest.approx(coef, rel=1e-6)
    with pytest.raises(reference.InfeasibleError, match="least residual is"):
        solve(dataclasses.replace(problem, eps=problem.eps * (1 - 1e-7)))


@programs
def test_degenerate_data(kind, loss):
    X, y, weights = data(5, 3)
    assert not solve(kind(0 * X, y, weights, 9.0, loss, True)).coef.any()
    assert solve(kind(X, 0 * y, weights, 0.1, loss)).objective == 0
    constant = solve(kind(X, np.full(5, 0.1), weights, 0.1, loss, True))
    assert (constant.objective, constant.gap, constant.intercept) == (0, 0, 0.1)
    assert solve(kind(np.float32([[2]]), [3], [1], 1, loss)).coef[0] == pytest.approx(
        1 if kind is ConstrainedOWLProblem else {"squared": 1.25, "absolute": 1.5}[loss]
    )
    twins = solve(kind(X[:, [0, 0, 0]] * [1, 1, -1], X[:, 0], weights, 0.1, loss)).coef
    assert twins[0] == twins[1] == -twins[2] > 0


def test_large_problem_is_refused_with_a_pointer():
    problem = OWLProblem(sparse.eye_array(5000), np.ones(5000), np.ones(5000))
    with pytest.raises(reference.TooLargeError, match=r"dirtyowl\.fast"):
        solve(problem)


def test_a_wrong_answer_is_never_returned(monkeypatch):
    monkeypatch.setattr(owl, "SETTINGS", [certify.SETTINGS[0] | {"max_iter": 2}])
    monkeypatch.setattr(owl, "READINGS", [])
    with pytest.raises(reference.CertificationError, match="could not certify"):
        solve(OWLProblem(*data(10, 14)))
