"""mutar's dirty model, with its split.

dirtyowl crosscheck examples/adapters/with_mutar.py:tight --program dirty-multitask
"""

import numpy as np
from mutar import DirtyModel

from dirtyowl.verify import Unsupported


def default(problem, **settings):
    """mutar's alpha weighs the group part, and its beta the sparse part."""
    if problem.a != 2:
        raise Unsupported("mutar's group norm is Euclidean")
    if len({y.size for y in problem.ys}) > 1:
        raise Unsupported("mutar needs tasks of equal size")
    model = DirtyModel(alpha=problem.lam2, beta=problem.lam1, fit_intercept=False, **settings)
    model.fit(np.array(problem.Xs), np.array(problem.ys))
    return {"coef": model.coef_, "sparse": model.coef_specific_, "group": model.coef_shared_}


def tight(problem):
    return default(problem, tol=1e-12, max_iter=100_000)
