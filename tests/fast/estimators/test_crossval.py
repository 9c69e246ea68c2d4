"""Cross-validation is the plain estimator, fitted on each fold."""

import threading

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.linear_model import LassoCV, MultiTaskLassoCV
from sklearn.model_selection import GroupKFold, KFold, LeaveOneOut

from dirtyowl import fast
from dirtyowl.fast.estimators import crossval

ALPHAS = [0.5, 0.1, 0.02]


@pytest.fixture
def wide(rng):
    X = rng.normal(size=(40, 60))
    return X, X[:, :3] @ [3, -2, 2] + 1.5 * rng.normal(size=40)


@pytest.mark.parametrize(
    "options",
    [{"weights": np.linspace(2, 1, 12)}, {"loss": "absolute"}, {"weights": "gaussian", "relax": 1}],
)
def test_weights_grid_and_splitter_are_honoured(options, tasks, rng):
    X, y, weight, labels = tasks[0], tasks[1][:, 0], rng.uniform(size=60), np.arange(60) % 7
    model = fast.OWLRegressorCV(alphas=ALPHAS[::-1], cv=GroupKFold(3), **options)
    model.fit(X, y, weight, groups=labels)
    assert_array_equal(model.alphas_, ALPHAS)
    order = 1 if "loss" in options else 2
    for k, (train, test) in enumerate(GroupKFold(3).split(X, y, labels)):
        for step, alpha in enumerate(ALPHAS):
            plain = fast.OWLRegressor(alpha, **options).fit(X[train], y[train], weight[train])
            misses = np.abs(y[test] - plain.predict(X[test]))
            expected = [np.average(misses**power, weights=weight[test]) for power in (2, order)]
            assert_allclose([model.mse_path_[step, k], model.loss_path_[step, k]], expected, 1e-6)
    assert model.alpha_ == ALPHAS[model.loss_path_.mean(axis=1).argmin()]
    assert_allclose(model.coef_, fast.OWLRegressor(model.alpha_, **options).fit(X, y, weight).coef_)


def test_the_limits_match_scikit_learn(tasks):
    X, Y = tasks
    ours = fast.OWLRegressorCV("lasso", alphas=ALPHAS).fit(X, Y[:, 0])
    dirty = fast.MultiTaskDirtyRegressorCV(a=2, alphas=ALPHAS, ratios=[0, np.inf]).fit(X, Y)
    group = MultiTaskLassoCV(alphas=ALPHAS, tol=1e-13).fit(X, Y).mse_path_
    lassos = [LassoCV(alphas=ALPHAS, tol=1e-13).fit(X, y).mse_path_ for y in Y.T]
    assert_allclose(ours.mse_path_, lassos[0], rtol=1e-6)
    assert_allclose(dirty.mse_path_, [group, np.mean(lassos, axis=0)], rtol=1e-6)
    assert_array_equal(dirty.ratios_, [0, np.inf])


def test_threads_do_not_change_the_result(wide, tasks, samples):
    for model, data in [
        (fast.OWLRegressorCV(alphas=20), wide),
        (fast.MultiTaskDirtyRegressorCV(penalty="mcp", alphas=8, ratios=2, cv=3), tasks),
        (fast.DirtyGraphicalLassoCV(alphas=4, cv=3), [samples]),
    ]:
        alone, threaded = (clone(model).set_params(n_jobs=n).fit(*data) for n in (1, 3))
        assert_array_equal(alone.loss_path_, threaded.loss_path_)


def test_folds_run_at_the_same_time(counts):
    meeting = threading.Barrier(2, timeout=30)

    class Meeting(fast.OWLRegressorCV):
        def _errors(self, fit, data):
            meeting.wait()
            return super()._errors(fit, data)

    assert Meeting(alphas=ALPHAS, cv=2, n_jobs=2).fit(*counts).mse_path_.shape == (3, 2)


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_an_interrupt_ends_the_search(n_jobs, counts):
    class Interrupted(fast.OWLRegressorCV):
        def _say(self, message):
            raise KeyboardInterrupt(message)

    with pytest.raises(KeyboardInterrupt, match="1/61"):
        Interrupted(verbose=True, n_jobs=n_jobs).fit(*counts)


def test_stopping_early_keeps_the_choice(wide):
    early, full = (
        fast.OWLRegressorCV(alphas=30, early_stopping=s).fit(*wide) for s in ("auto", False)
    )
    assert early.alphas_.size < 20 < full.alphas_.size
    assert early.alpha_ == full.alpha_
    assert_array_equal(early.mse_path_, full.mse_path_[: early.alphas_.size])
    given = fast.OWLRegressorCV(alphas=full.alphas_[:20])
    assert given.fit(*wide).alphas_.size == 20
    assert given.set_params(early_stopping=True).fit(*wide).alphas_.size == early.alphas_.size


def test_a_plateau_does_not_stop_the_path(rng):
    X = rng.normal(size=(60, 3))
    y = X[:, 0] + X[:, 1] + 0.1 * rng.normal(size=60)
    model = fast.OWLRegressorCV("lasso").fit(X * [300, 1, 1], y)
    assert model.coef_[1] == pytest.approx(1, abs=0.1)


def test_the_choice_does_not_depend_on_units(wide):
    X, y = wide
    plain, scaled = (
        fast.OWLRegressorCV(alphas=20).fit(X * a, y * b) for a, b in [(1, 1), (1e5, 1e-7)]
    )
    assert scaled.alpha_ == pytest.approx(plain.alpha_ * 1e-2)
    assert_allclose(scaled.coef_, plain.coef_ * 1e-12, rtol=1e-7)


def test_one_standard_error(wide):
    model = fast.OWLRegressorCV(alphas=30, selection="1se").fit(*wide)
    means = model.mse_path_.mean(axis=1)
    limit = means.min() + model.mse_path_[means.argmin()].std(ddof=1) / np.sqrt(5)
    assert model.alpha_ == model.alphas_[means <= limit].max() > model.alphas_[means.argmin()]


def test_many_folds_need_not_keep_their_data(counts, monkeypatch):
    model = fast.OWLRegressorCV(alphas=ALPHAS, cv=LeaveOneOut(), cv_tol=0)
    kept = model.fit(*counts).mse_path_
    monkeypatch.setattr(crossval, "_KEPT_ENTRIES", 0)
    assert_allclose(model.fit(*counts).mse_path_, kept, atol=1e-7)


def test_tasks_with_their_own_designs_are_split_separately(tasks):
    X, Y = tasks
    Xs, ys = [X[:30], X[15:]], [Y[:30, 0], Y[15:, 1]]
    model = fast.MultiTaskDirtyRegressorCV(alphas=[0.1], ratios=[1.5], cv=3).fit(Xs, ys)
    (train0, test0), (train1, test1) = (next(KFold(3).split(each)) for each in Xs)
    plain = fast.MultiTaskDirtyRegressor(0.1, 0.15)
    plain.fit([Xs[0][train0], Xs[1][train1]], [ys[0][train0], ys[1][train1]])
    predicted = np.concatenate(plain.predict([Xs[0][test0], Xs[1][test1]]))
    misses = np.append(ys[0][test0], ys[1][test1]) - predicted
    assert model.mse_path_[0, 0, 0] == pytest.approx(np.mean(misses**2))


def test_a_fold_without_responses_is_named(tasks):
    X, Y = tasks
    Y[12:, 2] = np.nan
    with pytest.raises(ValueError, match="fold 0 leaves task 2 no training row"):
        fast.MultiTaskDirtyRegressorCV().fit(X, Y)
    with pytest.raises(ValueError, match="fold 0 holds out no row"):
        fast.OWLRegressorCV().fit(X, Y[:, 0], np.arange(60) >= 12)


@pytest.mark.parametrize(("a", "top"), [(2, 2), (np.inf, 4)])
def test_automatic_ratios_span_the_range_where_both_parts_matter(a, top, tasks):
    model = fast.MultiTaskDirtyRegressorCV(a=a, alphas=8, alpha_min_ratio=0.01, cv=3).fit(*tasks)
    assert 1 < model.ratios_[0] < top**0.2 < top**0.8 < model.ratios_[-1] < top
    assert model.sparse_coef_.any()
    assert model.group_coef_.any()
    plain = fast.MultiTaskDirtyRegressor(model.alpha_sparse_, model.alpha_group_, a).fit(*tasks)
    assert_allclose(model.coef_, plain.coef_, atol=1e-8)


def test_graphs_are_scored_by_held_out_likelihood(samples):
    groups = list("aaabbb")
    model = fast.DirtyGraphicalLassoCV(groups, alphas=ALPHAS, ratios=[2.0], cv=3).fit(samples)
    plain = fast.DirtyGraphicalLasso(0.1, 0.2, groups).fit(samples[40:])
    assert model.loss_path_[0, 1, 0] == pytest.approx(-plain.score(samples[:40]))
