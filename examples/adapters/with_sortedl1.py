"""sortedl1's SLOPE.

dirtyowl crosscheck examples/adapters/with_sortedl1.py:tight --program owl-squared
"""

from sortedl1 import Slope


def default(problem, **settings):
    """sortedl1 divides the squared loss by n, and fits an intercept unless told not to."""
    alpha = problem.lam / problem.y.size
    model = Slope(lam=problem.weights, alpha=alpha, fit_intercept=problem.fit_intercept, **settings)
    return model.fit(problem.X, problem.y).coef_.ravel()


def tight(problem):
    return default(problem, tol=1e-10)
