"""The OWL norm as a linear program of modest size."""

from functools import lru_cache
from typing import Any

import cvxpy as cp
import numpy as np
from scipy import sparse

from dirtyowl.reference.solution import Array

FEW_LEVELS = 12  # up to here, one sum of largest entries per level is smaller than a network


def owl_epigraph(x: Any, weights: Array) -> tuple[Any, list[Any]]:
    """A linear cost and constraints whose minimum over their own variables is Omega(x)."""
    drops = -np.diff(weights, append=0.0)
    if np.count_nonzero(drops) <= FEW_LEVELS:
        return _by_levels(x, drops)
    order, conserve, outputs = _sorting_network(weights.size)
    wires = cp.Variable(order.shape[1])
    inputs = wires[: weights.size]
    constraints = [inputs >= x, inputs >= -x, order @ wires >= 0, conserve @ wires == 0]
    return (weights @ outputs) @ wires, constraints


def _by_levels(x: Any, drops: Array) -> tuple[Any, list[Any]]:
    """Omega is sum_k drops[k] (the k largest), and that sum is min_t k t + sum (|x| - t)+."""
    p, levels = drops.size, np.flatnonzero(drops)
    variables = cp.Variable(levels.size * (p + 1), nonneg=True)  # each t, then each excess
    rows = np.arange(levels.size * p)
    cover = _pick(rows // p, variables.size) + _pick(rows + levels.size, variables.size)
    copies = _pick(rows % p, p)
    cost = np.append(drops[levels] * (levels + 1), np.repeat(drops[levels], p))
    return cost @ variables, [cover @ variables >= copies @ x, cover @ variables >= -copies @ x]


@lru_cache(maxsize=32)
def _sorting_network(p: int) -> tuple[Any, Any, Any]:
    """Batcher's merge exchange, each comparator relaxed to hi >= a, hi >= b, hi + lo = a + b.

    The relaxation only moves mass towards larger weights, so a minimiser sorts (Goemans, 2015).
    """
    current = list(range(p))
    comparators: list[tuple[int, int, int, int]] = []
    for i, j in _merge_exchange(p):
        high = p + 2 * len(comparators)
        comparators.append((current[i], current[j], high, high + 1))
        current[i], current[j] = high, high + 1
    width = p + 2 * len(comparators)
    a, b, hi, lo = (_pick(column, width) for column in np.array(comparators).T)
    return sparse.vstack([hi - a, hi - b]), hi + lo - a - b, _pick(np.array(current), width)


def _merge_exchange(p: int) -> list[tuple[int, int]]:
    """The pairs compared by Algorithm 5.2.2M of Knuth's third volume."""
    top = 1 << ((p - 1).bit_length() - 1)
    pairs, bit = [], top
    while bit:
        span, side, distance = top, 0, bit
        while distance:
            pairs += [(i, i + distance) for i in range(p - distance) if i & bit == side]
            span, side, distance = span // 2, bit, span - bit
        bit //= 2
    return pairs


def _pick(columns: Any, width: int) -> Any:
    """The matrix whose i-th row selects entry columns[i]."""
    entries = (np.ones(columns.size), columns, np.arange(columns.size + 1))
    return sparse.csr_array(entries, shape=(columns.size, width))
