"""How many noiseless measurements OWL needs: by solving, and by the geometry of its norm."""

import math
from collections.abc import Callable

import numpy as np
from scipy import optimize

from dirtyowl import fast
from dirtyowl.reference import ConstrainedOWLProblem
from dirtyowl.reference.solution import Array
from dirtyowl.verify.checks import ACCURACY
from dirtyowl.verify.claims.owl_cases import linear_weights
from dirtyowl.verify.context import Context

RECOVERED = 10 * ACCURACY  # the relative error up to which recovery counts as exact
FAR = 1e3  # a gap between magnitudes that no Gaussian perturbation can close


def rows_needed(context: Context, design: Array, signal: Array, guess: float) -> int:
    """The fewest leading rows from which program (4) at eps = 0 recovers `signal`.

    A further row only shrinks the feasible set, so `guess` affects the cost and not the answer.
    If all the rows fail, the answer is one more than their number.
    """
    weights = linear_weights(signal.size)

    def recovers(n: int) -> bool:
        problem = ConstrainedOWLProblem(design[:n], design[:n] @ signal, weights, 0.0)
        error = np.abs(context.fastest.coef(problem) - signal).max()
        return bool(error <= RECOVERED * np.abs(signal).max())

    return first_success(recovers, guess, len(design))


def first_success(succeeds: Callable[[int], bool], guess: float, most: int) -> int:
    """The least n in 1..most at which a monotone test succeeds, or most + 1.

    It steps away from `guess` by doubling strides until the answer is bracketed, then bisects.
    """
    low, high = 0, most + 1
    n = min(max(round(guess), 1), most)
    stride = math.isqrt(n) + 1
    while high - low > 1:
        if succeeds(n):
            high, n = n, max(n - stride, (low + n) // 2)
        else:
            low, n = n, min(n + stride, (n + high) // 2)
        stride *= 2
    return high


def descent_dimension(context: Context, signal: Array, draws: int) -> float:
    """An unbiased estimate of the statistical dimension of the descent cone at `signal`.

    That is E min_t dist(g, t S)^2, with S the subdifferential there. Far along the ray through the
    signal, the prox of t Omega moves by exactly g less its projection on t S. No solver is used.
    """
    prox, weights = context.part("prox", fast.prox), linear_weights(signal.size)
    ranks = np.unique(np.append(0, np.abs(signal)), return_inverse=True)[1][1:]
    far = FAR * ranks * np.sign(signal)

    def distance(t: float, g: Array) -> float:
        return float(np.sum((prox(far + g, t * weights) - far) ** 2))

    def least(g: Array) -> float:
        bounds, options = (0, 2 * np.abs(g).max()), {"xatol": 0.01}
        return float(optimize.minimize_scalar(distance, None, bounds, (g,), options=options).fun)

    return float(np.mean([least(g) for g in context.rng.normal(size=(draws, signal.size))]))
