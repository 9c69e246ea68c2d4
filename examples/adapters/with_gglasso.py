"""gglasso's graphical lasso, which is the dirty model when groups are too dear to use.

dirtyowl crosscheck examples/adapters/with_gglasso.py:tight --program dirty-graphical
"""

import io
from contextlib import redirect_stdout

import numpy as np
from gglasso.solver.single_admm_solver import ADMM_SGL

from dirtyowl.verify import Unsupported


def default(problem, **settings):
    S, labels = problem.covariance, problem.group_index
    largest_group = np.bincount(labels[labels >= 0], minlength=1).max()
    if problem.lam2 < problem.lam1 * largest_group:
        raise Unsupported("gglasso has no group part")
    with redirect_stdout(io.StringIO()):  # it reports on every fit
        solution, _ = ADMM_SGL(S, problem.lam1, np.eye(len(S)), **settings)
    return solution["Theta"]


def tight(problem):
    return default(problem, tol=1e-12, rtol=1e-10, max_iter=20_000)
