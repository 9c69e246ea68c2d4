"""The same data in any form gives the same fit, and bad data an error that names the cause."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

from dirtyowl import fast

GROUPS = np.arange(12) // 3
MODELS = {
    "owl": fast.OWLRegressor(0.1),
    "owl-absolute": fast.OWLRegressor(0.0317, loss="absolute"),
    "owl-constrained": fast.OWLRegressor(noise_level=2.0),
    "owl-relaxed": fast.OWLRegressor(0.1, relax=0.5),
    "owl-cv": fast.OWLRegressorCV(alphas=5, alpha_min_ratio=0.02, cv=2),
    "dirty": fast.DirtyRegressor(0.1, 0.14, GROUPS),
    "multitask": fast.MultiTaskDirtyRegressor(0.1, 0.12, a=2),
    "graph": fast.DirtyGraphicalLasso(0.1, 0.25, GROUPS),
}
FIXED = [name for name in MODELS if name != "owl-cv"]


def read_only(array):
    array = array.copy()
    array.flags.writeable = False
    return array


FORMS = [
    np.ndarray.tolist,
    read_only,
    np.asfortranarray,
    lambda array: array.astype(np.int32),
    lambda array: array.astype(np.float32),
    lambda array: np.repeat(array, 2, axis=0)[::2],
    lambda array: pd.DataFrame(array) if array.ndim == 2 else pd.Series(array),
    lambda array: (pd.DataFrame if array.ndim == 2 else pd.Series)(array).astype("Int64"),
]


def fitted(name, X, y, sample_weight=None, form=np.asarray, **changes):
    y = np.column_stack([y, y[::-1]]) if name == "multitask" and y.ndim == 1 else y
    model = clone(MODELS[name]).set_params(**changes).fit(X, form(y), sample_weight)
    return model.precision_ if name == "graph" else model.coef_


@pytest.mark.parametrize("name", MODELS)
def test_every_form_gives_the_same_fit(name, counts):
    X, y = counts
    before, expected = X.copy(), fitted(name, X, y)
    assert np.count_nonzero(expected) > 2
    for form in FORMS:
        assert_allclose(fitted(name, form(X), y, form=form), expected, atol=1e-7)
    for form in (sparse.csr_matrix, sparse.csc_array, sparse.coo_array):
        assert_allclose(fitted(name, form(X), y), expected, atol=1e-7)
    assert_array_equal(X, before)
    assert X.flags.writeable


@pytest.mark.parametrize("name", FIXED)
def test_weights_are_repeats(name, counts, rng):
    (X, y), repeats = counts, rng.integers(0, 4, 40)
    y = np.column_stack([y, y[::-1]]) if name == "multitask" else y
    expected = fitted(name, X.repeat(repeats, axis=0), y.repeat(repeats, axis=0))
    for design in (X, sparse.csc_array(X)):
        assert_allclose(fitted(name, design, y, repeats), expected, atol=1e-7)


@pytest.mark.parametrize("name", MODELS)
def test_column_means_do_not_matter(name, counts):
    X, y = counts
    for form in (np.asarray, sparse.csc_array):
        assert_allclose(fitted(name, form(X + 1e6), y + 1e6), fitted(name, X, y), atol=1e-6)


@pytest.mark.parametrize("name", FIXED)
def test_a_warm_start_changes_only_the_work(name, counts):
    (X, y), model = counts, clone(MODELS[name]).set_params(warm_start=True)
    Y = np.column_stack([y, y[::-1]]) if name == "multitask" else y
    model.fit(X[:25], Y[:25])
    answer = "precision_" if name == "graph" else "coef_"
    assert_allclose(getattr(model.fit(X, Y), answer), fitted(name, X, y), atol=1e-7)
    if name not in ("owl-absolute", "owl-constrained"):  # these need a dual point to save steps
        steps = model.n_iter_
        assert model.fit(X, Y).n_iter_ < steps


def test_a_warm_start_of_another_shape_is_dropped(counts):
    X, y = counts
    model = fast.OWLRegressor(0.1, warm_start=True).fit(X, y)
    assert_array_equal(model.fit(X[:, :4], y).coef_, fitted("owl", X[:, :4], y))


@pytest.mark.parametrize("dtype", [float, int])
def test_numeric_column_labels_name_the_results_and_key_the_groups(dtype, counts):
    X, y = counts
    frame = pd.DataFrame(X, columns=range(900, 912), dtype=dtype)
    groups = pd.Series(GROUPS, index=frame.columns).iloc[np.roll(np.arange(12), 1)]
    model = clone(MODELS["dirty"]).set_params(groups=groups).fit(frame, y)
    assert_array_equal(model.groups_, GROUPS)
    assert model.feature_names_[:2] == ["900", "901"]
    assert model.set_params(groups=GROUPS).fit(X, y).feature_names_[:2] == ["x0", "x1"]


@pytest.mark.parametrize("name", ["owl", "owl-cv"])
def test_a_failed_fit_leaves_no_model(name, counts):
    X, y = counts
    model = clone(MODELS[name]).fit(X, y)
    with pytest.raises(ValueError, match="NaN"):
        model.fit(X * np.nan, y)
    with pytest.raises(NotFittedError):
        model.predict(X)


def test_a_variable_that_is_constant_in_a_fold_is_explained(samples):
    samples[1:, 2] = 0.0
    with pytest.raises(ValueError, match=r"training rows of a fold.*variable 2"):
        fast.DirtyGraphicalLassoCV().fit(samples)


def peak_memory(model, X, y):
    model.fit(X, y)  # loads the compiled code
    tracemalloc.start()
    model.fit(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def test_dense_input_is_not_copied(rng):
    X = rng.normal(size=(200, 5000))
    assert peak_memory(fast.OWLRegressor(0.1), X, X[:, 0]) < X.nbytes / 4


@pytest.mark.parametrize("kind", [fast.OWLRegressorCV, fast.MultiTaskDirtyRegressorCV])
def test_sparse_input_stays_sparse(kind, rng):
    X = sparse.random_array((4000, 4000), density=0.001, rng=rng, format="csc")
    model = kind(alphas=2, alpha_min_ratio=0.5, cv=2, relax=1.0)
    assert peak_memory(model, X, X[:, :5].sum(axis=1)) < 8 * 4000**2 / 10


@pytest.mark.parametrize("name", ["owl", "owl-absolute", "owl-relaxed", "dirty", "multitask"])
def test_degenerate_data_fit(name, counts):
    X, y = counts
    assert not fitted(name, 0 * X, y).any()
    assert not fitted(name, X, 0 * y + 0.1).any()
    assert not fitted(name, X[:1], y[:1]).any()
    assert fitted(name, X[:, 4:5], y, **{"groups": [0]} if name == "dirty" else {}).any()


def test_cross_validating_a_constant_response(counts):
    model = fast.OWLRegressorCV().fit(counts[0], np.full(40, 3.0))
    assert not model.coef_.any()
    assert model.intercept_ == 3


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        (fast.OWLRegressor(0), "alpha must be positive"),
        (fast.OWLRegressor(weights="slope"), "weights must be one of"),
        (fast.OWLRegressor(weights=np.arange(12)), "increasing"),
        (fast.OWLRegressor(weights=-np.arange(12)), "negative"),
        (fast.OWLRegressor(weights=np.full(12, np.nan)), "weights contains NaN"),
        (fast.OWLRegressor(weights=np.zeros(12)), "all zero"),
        (fast.OWLRegressor(weights=[2, 1]), "length 2"),
        (fast.OWLRegressor(loss="huber"), "loss must be one of"),
        (fast.OWLRegressor(relax=2), "relax"),
        (fast.OWLRegressor(noise_level=0.01), "infeasible"),
        (fast.OWLRegressorCV(alphas=[1, 0]), "alphas must be positive"),
        (fast.OWLRegressorCV(alphas=[]), "alphas is empty"),
        (fast.OWLRegressorCV(alpha_min_ratio=2), "alpha_min_ratio"),
        (fast.OWLRegressorCV(selection="min"), "selection"),
        (fast.OWLRegressorCV(early_stopping="yes"), "early_stopping"),
        (fast.DirtyRegressor(np.inf, np.inf), "alpha_sparse and alpha_group"),
        (fast.DirtyRegressor(np.inf), "alpha_group must be given"),
        (fast.DirtyRegressor(groups=[0, 1]), "one label per column"),
        (fast.DirtyRegressor(groups=["u", np.nan] * 6), "groups contains NaN"),
        (fast.DirtyRegressor(groups=[[0], [*range(1, 12)]]), "not lists of members"),
        (fast.DirtyRegressor(groups={"x0": 0}), "no label for the feature 'x1'"),
        (fast.DirtyRegressor(groups=GROUPS, a=0.5), "a must be at least 2"),
        (fast.DirtyRegressorCV(ratios=[-1]), "ratios must not be negative"),
        (fast.DirtyRegressorCV(ratios=[1, 2], alphas=[[1.0]]), "1 rows"),
        (fast.DirtyGraphicalLasso(covariance="given"), "covariance"),
    ],
    ids=str,
)
def test_bad_parameters(model, cause, counts):
    with pytest.raises(ValueError, match=cause):
        model.fit(*counts)


@pytest.mark.parametrize("name", MODELS)
def test_bad_data(name, counts):
    X, y = counts
    with pytest.raises(ValueError, match="masked"):
        fitted(name, np.ma.masked_equal(X, 0), y)
    with pytest.raises(ValueError, match="sample_weight must not be negative"):
        fitted(name, X, y, -np.ones(40))
    X[3, 3] = np.nan
    for design in (X, sparse.csr_array(X)):
        with pytest.raises(ValueError, match="NaN"):
            fitted(name, design, y)


@pytest.mark.parametrize("name", ["owl", "owl-cv", "dirty", "multitask", "graph"])
def test_stopping_short_warns(name, counts):
    with pytest.warns(fast.ConvergenceWarning, match="max_iter"):
        fitted(name, *counts, max_iter=1)
