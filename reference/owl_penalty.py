"""The ordered weighted l1 norm and its dual."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from dirtyowl.reference import validation
from dirtyowl.reference.solution import Array


def owl_norm(coef: ArrayLike, weights: ArrayLike) -> float:
    """sum_i weights[i] |coef|_(i), with magnitudes sorted largest first."""
    magnitudes = np.sort(np.abs(validation.as_array(coef, "coef", 1)))[::-1]
    return float(magnitudes @ validation.as_owl_weights(weights, magnitudes.size))


def owl_dual_norm(vector: ArrayLike, weights: ArrayLike) -> float:
    """max_k of the sum of the k largest magnitudes over the sum of the first k weights."""
    magnitudes = np.sort(np.abs(validation.as_array(vector, "vector", 1)))[::-1]
    budgets = np.cumsum(validation.as_owl_weights(weights, magnitudes.size))
    return float(np.max(np.cumsum(magnitudes) / budgets))


def signed_clusters(x: Array, weights: Array, tie: float) -> tuple[Any, Array]:
    """A sparse column of signs for each non-zero cluster, and the weights that each takes.

    Magnitudes at most `tie` apart are tied.
    """
    order = np.argsort(-np.abs(x))
    ends = np.flatnonzero(-np.diff(np.abs(x)[order], append=0.0) > tie) + 1
    active, bounds = order[: ends.max(initial=0)], np.append(0, ends)
    members = sparse.csc_array((np.sign(x[active]), active, bounds), shape=(x.size, ends.size))
    return members, np.add.reduceat(weights[: active.size], bounds[:-1])
