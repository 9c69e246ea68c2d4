"""scikit-learn's lassos, on the cases that reduce to them.

dirtyowl crosscheck examples/adapters/with_sklearn.py:lasso --program owl-squared
"""

import numpy as np
from sklearn import covariance, linear_model

from dirtyowl.verify import Unsupported

TIGHT = {"tol": 1e-12, "max_iter": 100_000}


def lasso(problem):
    """owl-squared and owl-absolute, with equal weights."""
    if np.ptp(problem.weights) > 0:
        raise Unsupported("the weights are not all equal")
    alpha, intercept = problem.lam * problem.weights[0] / problem.y.size, problem.fit_intercept
    if problem.loss == "squared":
        model = linear_model.Lasso(alpha, fit_intercept=intercept, **TIGHT)
    else:  # the pinball loss at the median is half the absolute loss
        model = linear_model.QuantileRegressor(alpha=alpha / 2, fit_intercept=intercept)
    return model.fit(problem.X, problem.y).coef_


def multitask_lasso(problem):
    """dirty-multitask on one design, when no entry is cheaper alone than in its row."""
    X = problem.Xs[0]
    shared = all(np.array_equal(other, X) for other in problem.Xs)
    if not shared or problem.a != 2 or problem.lam2 > problem.lam1:
        raise Unsupported("not a group lasso on one design")
    model = linear_model.MultiTaskLasso(problem.lam2, fit_intercept=problem.fit_intercept, **TIGHT)
    return model.fit(X, np.column_stack(problem.ys)).coef_.T


def graphical_lasso(problem):
    """dirty-graphical, when its groups of four entries are too dear to use."""
    if problem.lam2 < 4 * problem.lam1 or len(problem.covariance) < 2:
        raise Unsupported("not a graphical lasso of two or more variables")
    settings = {"tol": 1e-10, "enet_tol": 1e-12, "max_iter": 2000}
    return covariance.graphical_lasso(problem.covariance, problem.lam1, **settings)[1]
