"""skglm's SLOPE penalty under FISTA.

dirtyowl crosscheck examples/adapters/with_skglm.py:tight --program owl-squared
"""

import numpy as np
from skglm import GeneralizedLinearEstimator
from skglm.datafits import Quadratic
from skglm.penalties import SLOPE
from skglm.solvers import FISTA


def default(problem, **settings):
    """skglm divides the squared loss by n. SLOPE has only the fixed-point stopping rule."""
    penalty = SLOPE(problem.lam / problem.y.size * problem.weights)
    solver = FISTA(opt_strategy="fixpoint", **settings)
    model = GeneralizedLinearEstimator(Quadratic(), penalty, solver)
    return np.ravel(model.fit(problem.X, problem.y).coef_)


def tight(problem):
    return default(problem, tol=1e-11, max_iter=20_000)
