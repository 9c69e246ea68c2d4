"""Weight sequences to try, and the ways of misreading them, for every OWL program."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from dirtyowl import reference
from dirtyowl.reference.solution import Array
from dirtyowl.verify.checker.program import Guess

# Points v and weights whose prox can be worked out by hand.
BY_HAND = {
    "orthogonal": ((9, -5, 2), (3, 2, 1)),
    "unsorted": ((1, -7, 4), (3, 2, 1)),
    "tie-and-zero": ((5, -4.5, 0.2), (2, 1, 0.5)),
    "joint-entry": ((4, 4, 1), (4.5, 1.5, 1.5)),
    "top-weight-only": ((3, -1, 0.5), (1, 0, 0)),
    "many-digits": ((0.130049, -0.071234567), (0.03, 0.02)),  # four decimals are too few
}


def sequences(p: int) -> dict[str, Array]:
    """Weights with ties and zeros, which the Benjamini-Hochberg sequence lacks."""
    rank = np.arange(p)
    return {
        "oscar-weights": reference.oscar_weights(p, 1.0, 0.3),
        "lasso-weights": reference.lasso_weights(p),
        "tied-weights": 3.0 - (3 * rank) // p,
        "zero-weights": np.maximum(p // 2 - rank, 0.0),
        "linf-weights": reference.linf_weights(p),
    }


def misreadings(
    problem: Any, coef: Array, weighted_lasso: Callable[[Any, Array, Array], tuple[Any, Array]]
) -> Iterator[Guess]:
    """`weighted_lasso(problem, coef, w)` restates both for the penalty sum_j w_j |x_j|."""
    weights = problem.weights
    for name, level in (("mean", weights.mean()), ("first", weights[0]), ("last", weights[-1])):
        if level > 0:
            text = f"Your answer is the lasso's, with the {name} weight for every coefficient."
            yield Guess("lasso", text, replace(problem, weights=np.full(coef.size, level)), coef)
    if weights[-1] == 0:
        return
    ranks = np.argsort(np.argsort(-np.abs(coef)))
    # Zeros may be in any order, and the largest weight keeps each of them at zero.
    flipped = np.where(coef != 0, weights[::-1][ranks], weights[0])
    text = "Your answer is stationary for reversed weights: the largest coefficient got the least."
    yield Guess("weights-reversed", text, *weighted_lasso(problem, coef, flipped))
    text = "Your answer is optimal with weights given out by position: they belong to ranks."
    for fixed in (weights, weights[::-1]):
        yield Guess("weights-by-position", text, *weighted_lasso(problem, coef, fixed))
