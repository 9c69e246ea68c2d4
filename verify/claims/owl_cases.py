"""Instances and measurements that the OWL claims share."""

from collections.abc import Sequence

import numpy as np
from hypothesis import strategies as st

from dirtyowl import reference
from dirtyowl.reference.solution import Array

LOSSES = ("squared", "absolute")
FLOOR = 1e-16  # where a logarithmic axis draws zero


def integers(size: int, low: int = -99) -> st.SearchStrategy[list[int]]:
    """Vectors of small integers, among which ties and zeros are common."""
    return st.lists(st.integers(low, 99), min_size=size, max_size=size)


def weight_sequences(size: int, least_gap: int = 0) -> st.SearchStrategy[list[int]]:
    """Valid OWL weights whose consecutive gaps are at least `least_gap`."""

    def accumulate(steps: list[int]) -> list[int]:
        weights = np.cumsum(steps)[::-1] - least_gap
        return [max(int(weights[0]), 1), *weights[1:].tolist()]

    return integers(size, least_gap).map(accumulate)


def smallest_gap(weights: Array) -> float:
    """The paper's Delta."""
    return float(np.min(weights[:-1] - weights[1:]))


def decreasing_weights(rng: np.random.Generator, p: int) -> Array:
    """Strictly decreasing positive weights with uneven gaps, the first of them 1."""
    weights: Array = np.cumsum(rng.uniform(0.5, 1.5, p))[::-1]
    return weights / float(weights[0])


def correlated_design(rng: np.random.Generator, n: int, p: int) -> Array:
    """Gaussian columns with a common correlation between 0 and 0.8."""
    rho = rng.uniform(0, 0.8)
    design: Array = np.sqrt(1 - rho) * rng.normal(size=(n, p)) + np.sqrt(rho) * rng.normal(
        size=(n, 1)
    )
    return design


def noisy_response(rng: np.random.Generator, X: Array) -> Array:
    """A response led by the first column, with a few others and noise."""
    p: int = X.shape[1]
    coef = rng.normal(size=p) * (rng.random(p) < 0.3)
    coef[0] = 3.0
    signal = X @ coef
    response: Array = signal + 0.3 * np.sqrt(np.mean(signal**2)) * rng.normal(size=signal.size)
    return response


def residual_size(residual: Array, loss: str, sample_weight: Array | None = None) -> float:
    """The eps at which a residual lies on the boundary of (4) or (5)."""
    power = 2 if loss == "squared" else 1
    return float(np.average(np.abs(residual) ** power, weights=sample_weight) ** (1 / power))


def emptying_lam(X: Array, y: Array, weights: Array, loss: str) -> float:
    """The lam from which zero solves (2) or (3), if no entry of y is zero."""
    return reference.owl_dual_norm(X.T @ (y if loss == "squared" else np.sign(y)), weights)


def coefficient_unit(X: Array, y: Array) -> float:
    """The size of a coefficient that explains all of y, against which ties and zeros are judged."""
    return float(np.linalg.norm(y) / np.linalg.norm(X, axis=0).max())


def linear_weights(p: int) -> Array:
    """OSCAR's weights from 1 down to 0, the furthest that family gets from the lasso."""
    return reference.oscar_weights(p, 0, 1 / (p - 1))


def sparse_signal(rng: np.random.Generator, p: int, s: int) -> Array:
    """s entries of random place and sign, with distinct magnitudes between 1 and 2."""
    values = rng.choice([-1, 1], s) * rng.uniform(1, 2, s)
    return rng.permutation(np.pad(values, (0, p - s)))


def replication(sizes: Sequence[int]) -> Array:
    """The paper's C that repeats each column of B as often as `sizes` says."""
    return np.repeat(np.eye(len(sizes)), sizes, axis=1)


def mixings(p: int) -> dict[str, Array]:
    """Three kinds of C, by the columns that they give. Copies come in threes."""
    covariance = 0.9 ** np.abs(np.subtract.outer(np.arange(p), np.arange(p)))
    return {
        "independent": np.eye(p),
        "correlated": np.asarray(np.linalg.cholesky(covariance).T, dtype=float),
        "copies": replication([3] * (p // 3)),
    }


def width_bound(mixing: Array, weights: Array, s: int) -> float:
    """The paper's bound on the width of its OWL ball, for a signal of unit length."""
    gain = min(float(np.linalg.norm(mixing, order)) for order in (1, 2))
    return float(gain * weights[0] / weights.mean() * np.sqrt(32 * s * np.log(weights.size)))
