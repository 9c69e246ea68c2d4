"""The estimators behave as scikit-learn expects."""

import pickle
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import (
    check_dataframe_column_names_consistency,
    check_estimator,
)

from dirtyowl import fast

SMALL = {"alphas": 4, "alpha_min_ratio": 0.05, "cv": 2}
ESTIMATORS = [
    fast.OWLRegressor(),
    fast.OWLRegressor(0.05, loss="absolute"),
    fast.OWLRegressorCV(**SMALL),
    fast.DirtyRegressor(),
    fast.DirtyRegressorCV(**SMALL),
    fast.MultiTaskDirtyRegressor(),
    fast.MultiTaskDirtyRegressorCV(**SMALL, ratios=1),
    fast.DirtyGraphicalLasso(),
    fast.DirtyGraphicalLassoCV(**SMALL),
]


@pytest.mark.parametrize("estimator", ESTIMATORS, ids=repr)
def test_estimator_checks(estimator):
    results = check_estimator(estimator, on_fail=None, on_skip=None)
    assert not [(r["check_name"], r["exception"]) for r in results if r["status"] == "failed"]
    check_dataframe_column_names_consistency(type(estimator).__name__, estimator)


def test_grid_search_over_a_pipeline_survives_pickling(counts):
    pipeline = make_pipeline(StandardScaler(), fast.OWLRegressor())
    search = GridSearchCV(pipeline, {"owlregressor__alpha": [0.05, 50.0]}, cv=3).fit(*counts)
    assert search.best_params_ == {"owlregressor__alpha": 0.05}
    restored = pickle.loads(pickle.dumps(search))
    assert_allclose(restored.predict(counts[0]), search.predict(counts[0]))


def test_grid_search_scores_graphs_and_missing_responses(samples, tasks):
    X, Y = tasks
    Y[::3, 0] = np.nan
    for model, data in [
        (fast.DirtyGraphicalLasso(), [samples]),
        (fast.MultiTaskDirtyRegressor(), [X, Y]),
    ]:
        search = GridSearchCV(model, {"alpha_sparse": [50.0, 0.05]}, cv=2).fit(*data)
        assert search.best_params_ == {"alpha_sparse": 0.05}


def test_leading_parameters_are_positional():
    owl = clone(fast.OWLRegressor(2.0, "oscar", "absolute", False))
    assert (owl.alpha, owl.weights, owl.loss, owl.fit_intercept) == (2, "oscar", "absolute", False)
    for kind in (fast.DirtyRegressor, fast.DirtyGraphicalLasso):
        dirty = clone(kind(1.0, 2.0, [0, 1], 3, "mcp"))
        stated = dirty.alpha_sparse, dirty.alpha_group, dirty.groups, dirty.a, dirty.penalty
        assert stated == (1, 2, [0, 1], 3, "mcp")


def test_heavy_libraries_load_on_first_use():
    code = (
        "import sys, dirtyowl.fast, dirtyowl.reports.model_plots\n"
        "assert not {'sklearn', 'matplotlib', 'cvxpy'} & set(sys.modules)\n"
        "dirtyowl.fast.OWLRegressor\n"
        "assert not {'sklearn.metrics', 'sklearn.model_selection'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
