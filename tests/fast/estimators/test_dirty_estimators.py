"""The dirty estimators state the right problems and report their parts by name."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import multivariate_normal
from sklearn.covariance import GraphicalLasso
from sklearn.linear_model import LinearRegression

from dirtyowl import fast, reference

NAMES = list("abcdefghijkl")


def test_groups_and_sparse_features_are_named(tasks):
    X = pd.DataFrame(tasks[0], columns=NAMES)
    y, labels = X @ [1, 1, 1, 1, 0, 3, 0, 0, 0, 0, 0, 0], np.repeat(["u", "v", "w"], 4)
    model = fast.DirtyRegressor(0.2, 0.5, labels, np.inf).fit(X, y)
    problem = reference.DirtyProblem(X, y, labels, 0.2, 0.5, np.inf, fit_intercept=True)
    assert problem.gap(model.coef_) < 1e-9
    assert_allclose(model.sparse_coef_ + model.group_coef_, model.coef_)
    assert model.active_groups_ == {"u": list("abcd")}
    assert "f" in model.sparse_features_
    assert "a, b, c, d" in model.summary()
    expected, keyed = model.coef_, pd.Series(labels, NAMES).iloc[np.roll(np.arange(12), 2)]
    for groups in (keyed, keyed.to_dict()):
        assert_allclose(model.set_params(groups=groups).fit(X, y).coef_, expected)


def test_shared_and_specific_features_are_named(tasks):
    X, Y = pd.DataFrame(tasks[0], columns=NAMES), pd.DataFrame(tasks[1], columns=list("wxyz"))
    model = fast.MultiTaskDirtyRegressor(0.3, 0.45, penalty="mcp").fit(X, Y)
    assert sorted(model.shared_features_) == ["a", "b"]
    assert model.specific_features_ == {"w": ["c"], "x": ["d"], "y": ["e"], "z": ["f"]}
    assert "task z  1     f" in model.summary()
    assert_allclose(model.intercept_, np.arange(4), atol=0.15)


def test_missing_responses_are_dropped_rows(tasks, rng):
    (X, Y), seen, weight = tasks, rng.uniform(size=(60, 4)) < 0.7, rng.uniform(size=60)
    Xs, ys = [X[rows] for rows in seen.T], [y[rows] for y, rows in zip(Y.T, seen.T, strict=True)]
    apart = fast.MultiTaskDirtyRegressor().fit(Xs, ys, [weight[rows] for rows in seen.T])
    holed = np.where(seen, Y, np.nan)
    for form in (holed, np.ma.array(Y, mask=~seen), pd.DataFrame(holed).convert_dtypes()):
        model = fast.MultiTaskDirtyRegressor().fit(X, form, weight)
        assert_allclose(model.predict(X), apart.predict(X), atol=1e-7)
        assert model.score(X, form) == pytest.approx(apart.score(Xs, ys))
    assert_allclose(apart.predict(Xs)[2], apart.predict(X)[seen[:, 2], 2])


def test_one_task_is_the_lasso(tasks):
    X, y = tasks[0], tasks[1][:, 0]
    expected = fast.OWLRegressor(0.1, "lasso").fit(X, y).coef_
    for data in [(X, y), (X, y[:, None]), ([X], [y])]:
        assert_allclose(fast.MultiTaskDirtyRegressor().fit(*data).coef_, [expected], atol=1e-8)


def test_bad_tasks(tasks):
    X, Y = tasks
    for data, cause in [
        (([X, X[:, :5]], Y.T[:2]), "has 5 features"),
        (([X, X], Y), "y must hold one vector for each"),
        (([X, X], [Y[:, 0], Y[:9, 1]]), "inconsistent numbers of samples"),
        ((X, Y * [1, np.nan, 1, 1]), "task 1 has no response"),
    ]:
        with pytest.raises(ValueError, match=cause):
            fast.MultiTaskDirtyRegressor().fit(*data)
    with pytest.raises(ValueError, match="4 were fitted"):
        fast.MultiTaskDirtyRegressor().fit(X, Y).predict([X, X])


def test_relaxing_refits_each_task_on_its_support(tasks):
    X, Y = tasks
    model = fast.MultiTaskDirtyRegressor(0.3, relax=1).fit(X, Y)
    assert_allclose(model.sparse_coef_ + model.group_coef_, model.coef_)
    for coef, y, predicted in zip(model.coef_, Y.T, model.predict(X).T, strict=True):
        assert_allclose(
            predicted, LinearRegression().fit(X[:, coef != 0], y).predict(X[:, coef != 0])
        )


@pytest.mark.parametrize("penalties", [(0.1, 0.25), (np.inf, 0.3), (0.1, np.inf)])
def test_a_path_keeps_the_ratio(penalties, tasks):
    model = fast.MultiTaskDirtyRegressor(*penalties)
    assert_array_equal(model.path(*tasks, alphas=3).coefs.any(axis=(1, 2)), [False, True, True])
    path = model.path(*tasks, alphas=[1.0, min(penalties)])
    assert_allclose(path.coefs[1], model.fit(*tasks).coef_, atol=1e-8)


def test_without_groups_a_graph_is_the_graphical_lasso(samples):
    model = fast.DirtyGraphicalLasso(0.2).fit(samples)
    peer = GraphicalLasso(0.2, tol=1e-10, enet_tol=1e-12).fit(samples)
    assert_allclose(model.precision_, peer.precision_, atol=1e-6)
    assert_allclose(model.covariance_, peer.covariance_, atol=1e-6)
    assert model.score(samples[:9]) == pytest.approx(peer.score(samples[:9]))


def test_labels_of_variables_group_edges_by_their_ends(samples):
    X, codes = pd.DataFrame(samples, columns=NAMES[:6]), np.repeat([0, 1], 3)
    model = fast.DirtyGraphicalLasso(0.5, 1.0, list("uuuvvv")).fit(X)
    covariance, labels = np.cov(samples.T, bias=True), np.add.outer(codes, codes)
    assert reference.GraphicalDirtyProblem(covariance, labels, 0.5, 1).gap(model.precision_) < 1e-8
    assert model.active_groups_ == {("u", "u"): 3}
    strongest = model.edges_[0]
    assert (strongest.first, strongest.second, strongest.group) == ("d", "f", 0)
    assert strongest.partial_correlation > 0
    assert "u - u" in model.summary()
    assert model.set_params(groups=labels).fit(X).active_groups_ == {0: 3}


def test_several_data_sets(samples):
    sets = [samples[:50], samples[50:] - 3]
    model = fast.DirtyGraphicalLasso(0.2, 0.25).fit(sets)
    covariances = [np.cov(each.T, bias=True) for each in sets]
    problem = reference.MultiTaskGraphicalDirtyProblem(covariances, 0.2, 0.25)
    assert problem.gap(model.precision_) < 1e-8
    assert model.active_groups_["x3", "x5"] == 2
    fits = zip(sets, model.location_, model.covariance_, strict=True)
    likelihoods = np.concatenate([multivariate_normal.logpdf(*fit) for fit in fits])
    assert model.score(sets) == pytest.approx(likelihoods.mean())
    assert fast.DirtyGraphicalLassoCV(alphas=3, cv=2).fit(sets).precision_.shape == (2, 6, 6)
    with pytest.raises(ValueError, match="omit groups"):
        model.set_params(groups=list("uuuvvv")).fit(sets)


def test_a_diverging_graph_ends_its_path(rng):
    X = rng.normal(size=(10, 8))
    model = fast.DirtyGraphicalLassoCV(penalty="mcp", alphas=[5.0, 1e-3], cv=2).fit(X)
    assert model.alphas_.tolist() == [[5.0]]
    assert np.linalg.eigvalsh(model.precision_).min() > 0
