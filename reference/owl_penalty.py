"""The ordered weighted l1 norm and its dual."""

import numpy as np
from numpy.typing import ArrayLike

from dirtyowl.reference import validation


def owl_norm(coef: ArrayLike, weights: ArrayLike) -> float:
    """sum_i weights[i] |coef|_(i), with magnitudes sorted largest first."""
    magnitudes = np.sort(np.abs(validation.as_array(coef, "coef", 1)))[::-1]
    return float(magnitudes @ validation.as_owl_weights(weights, magnitudes.size))


def owl_dual_norm(vector: ArrayLike, weights: ArrayLike) -> float:
    """max_k of the sum of the k largest magnitudes over the sum of the first k weights."""
    magnitudes = np.sort(np.abs(validation.as_array(vector, "vector", 1)))[::-1]
    budgets = np.cumsum(validation.as_owl_weights(weights, magnitudes.size))
    return float(np.max(np.cumsum(magnitudes) / budgets))
