"""Scaling, clusters, paths and relaxation of the OWL estimator."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.linear_model import Lasso, LinearRegression, QuantileRegressor

from dirtyowl import fast, reference


def test_lasso_weights_match_scikit_learn(tasks):
    X, y = tasks[0], tasks[1][:, 0]
    for ours, theirs in [
        (fast.OWLRegressor(0.1, "lasso"), Lasso(0.1, tol=1e-13)),
        (fast.OWLRegressor(0.1, "lasso", "absolute"), QuantileRegressor(alpha=0.05)),
    ]:
        assert_allclose(ours.fit(X, y).coef_, theirs.fit(X, y).coef_, atol=1e-7)


@pytest.mark.parametrize(
    ("name", "weights"),
    [
        ("bh", reference.bh_weights(12, 0.2)),
        ("gaussian", reference.gaussian_weights(12, 40, 0.2)),
        ("oscar", reference.oscar_weights(12, 2, 0.1)),
    ],
)
def test_named_weights(name, weights, counts):
    model = fast.OWLRegressor(0.1, name, q=0.2, theta1=2, theta2=0.1).fit(*counts)
    assert reference.OWLProblem(*counts, weights, 4.0, fit_intercept=True).gap(model.coef_) < 1e-9


def test_correlated_columns_get_the_oracles_pattern(rng):
    X = rng.normal(size=(30, 1)) + 0.1 * rng.normal(size=(30, 40))
    y = X[:, :8].sum(axis=1) + 0.1 * rng.normal(size=30)
    problem = reference.OWLProblem(X, y, reference.bh_weights(40), 0.3, fit_intercept=True)
    exact, model = reference.solve(problem).coef, fast.OWLRegressor(0.01).fit(X, y)
    assert_allclose(model.coef_, exact, atol=1e-7)
    assert len(model.clusters_) == len(fast.clusters(exact, 1e-7))


@pytest.mark.parametrize(("loss", "order"), [("squared", 2), ("absolute", 1)])
def test_the_noise_level_is_met(loss, order, counts):
    X, y = counts
    residual = y - fast.OWLRegressor(loss=loss, noise_level=2.0).fit(X, y).predict(X)
    assert np.mean(np.abs(residual) ** order) == pytest.approx(2.0**order)


def test_clusters_carry_names_and_signs(counts):
    X = pd.DataFrame(counts[0] * [1, -1, *[1] * 10], columns=list("abcdefghijkl"))
    model = fast.OWLRegressor(0.1).fit(X, counts[1])
    (twins,) = [cluster for cluster in model.clusters_ if "a" in cluster.names]
    assert twins.names == ["a", "b"]
    assert_array_equal(twins.signs, [1, -1])
    assert "+a, -b" in model.summary()
    assert model.fit(*counts).clusters_[0].names == ["x4"]


def test_a_path_is_the_single_fits_and_leaves_the_estimator_alone(counts, capsys):
    model = fast.OWLRegressor(verbose=True, relax=0.3)
    path = model.path(*counts, alphas=[0.1, 0.5, 0.02])
    assert not hasattr(model, "n_features_in_")
    assert "3/3" in capsys.readouterr().err
    for alpha, coef, intercept in zip(path.alphas, path.coefs, path.intercepts, strict=True):
        model.set_params(alpha=alpha).fit(*counts)
        assert_allclose([*coef, intercept], [*model.coef_, model.intercept_], atol=1e-8)
    with pytest.warns(fast.ConvergenceWarning, match="along the path"):
        fast.OWLRegressor(max_iter=1).path(*counts)


@pytest.mark.parametrize("form", [np.asarray, sparse.csc_array])
@pytest.mark.parametrize("fit_intercept", [True, False])
@pytest.mark.parametrize("loss", ["squared", "absolute"])
def test_relaxing_refits_on_the_clusters(loss, fit_intercept, form, counts, rng):
    X, y, weight = counts[0], counts[1] + 0.1 * rng.normal(size=40), rng.uniform(size=40)
    plain, half, full = (
        fast.OWLRegressor(0.05, "bh", loss, fit_intercept, relax=relax).fit(form(X), y, weight)
        for relax in (0, 0.5, 1)
    )
    merged = np.column_stack([X[:, each.members] @ each.signs for each in plain.clusters_])
    free = LinearRegression() if loss == "squared" else QuantileRegressor(alpha=0)
    free.set_params(fit_intercept=fit_intercept).fit(merged, y, weight)
    assert_allclose(full.predict(X), free.predict(merged), atol=1e-7)
    assert_allclose(2 * half.predict(X), plain.predict(X) + full.predict(X))
    assert full.coef_[0] == full.coef_[1] != 0
