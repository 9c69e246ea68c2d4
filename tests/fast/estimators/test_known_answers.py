"""Problems small enough to solve by hand, on which other libraries have gone wrong."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from dirtyowl import fast


def prox(z, weights, lam=1.0):
    return fast.OWLRegressor(lam / 3, weights, fit_intercept=False).fit(np.eye(3), z)


@pytest.mark.parametrize("unit", [1, 1e-6])
@pytest.mark.parametrize(
    ("z", "weights", "lam", "expected"),
    [
        ((9, -5, 2), (3, 2, 1), 1, (6, -3, 1)),
        ((1, -7, 4), (3, 2, 1), 1, (0, -4, 2)),
        ((5, -4.5, 0.2), (2, 1, 0.5), 1, (3.25, -3.25, 0)),
        ((4, 4, 1), (3, 1, 1), 1.5, (1, 1, 0)),
        ((3, -1, 0.5), (1, 0, 0), 1, (2, -1, 0.5)),
    ],
)
def test_orthogonal_designs(z, weights, lam, expected, unit):
    model = prox(unit * np.array(z), unit * np.array(weights), lam)
    assert_allclose(model.coef_, unit * np.array(expected), rtol=1e-9)
    assert len(model.clusters_) == len(set(np.abs(expected)) - {0})


def test_the_grid_starts_at_the_largest_useful_penalty():
    path = prox((4, 4, 1), (3, 1, 1)).path(np.eye(3), (4, 4, 1))
    assert path.alphas[0] == pytest.approx(2 / 3)
    assert_array_equal(path.coefs[:2].any(axis=1), [False, True])


def test_large_units():
    X, weights = 1e8 * np.array([[1, 0], [0, 1], [1, 1]]), 1e8 * np.array([0.6, 0.3])
    model = fast.OWLRegressor(1 / 3, weights, fit_intercept=False).fit(X, [1, 2, 4])
    assert_allclose(model.coef_, [4e-8 / 3, 61e-8 / 30], rtol=1e-9)


def test_the_intercept_is_unpenalised():
    model = fast.OWLRegressor(1 / 3, "lasso").fit([[10], [11], [12]], [7, 9, 11])
    assert_allclose([*model.coef_, model.intercept_], [1.5, -7.5])


def test_equal_penalties_do_not_oscillate():
    model = fast.MultiTaskDirtyRegressor(1, 1, a=2, fit_intercept=False).fit([[1]], [[3, 0]])
    assert_allclose(model.coef_, [[2], [0]])


def test_a_second_warm_started_fit():
    model = fast.MultiTaskDirtyRegressor(1, a=2, fit_intercept=False, warm_start=True)
    for alpha_group, expected in [(1.2, 9.15147), (0.6, 9.57574)]:
        model.set_params(alpha_group=alpha_group).fit([[1]], [[10, 10]])
        assert_allclose(model.group_coef_, [[expected]] * 2, atol=1e-5)
        assert not model.sparse_coef_.any()


def graph(covariance, alpha):
    return fast.DirtyGraphicalLasso(alpha, 1e3 * alpha, covariance="precomputed").fit(covariance)


def test_a_singular_covariance_gives_a_definite_precision():
    assert_allclose(graph([[1, 1], [1, 1]], 0.01).covariance_, [[1, 0.99], [0.99, 1]])


@pytest.mark.parametrize("unit", [1e-8, 1e8])
def test_graphs_do_not_depend_on_units(unit):
    precision = graph(unit * np.array([[1, 0.6], [0.6, 1]]), 0.1 * unit).precision_
    assert_allclose(precision, np.array([[4, -2], [-2, 4]]) / (3 * unit))
    assert_array_equal(precision, precision.T)


def test_unbounded_graphs_are_refused():
    with pytest.raises(ValueError, match="unbounded"):
        graph([[1, 2], [2, 1]], 0.1)
    with pytest.raises(ValueError, match="variable 1 a zero"):
        fast.DirtyGraphicalLasso().fit([[1, 0.1], [2, 0.1], [4, 0.1]])
