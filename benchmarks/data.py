"""Seeded synthetic designs, and the real data sets of a folder."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy import signal, sparse

from dirtyowl.reference.solution import Array

CORRELATIONS = ("independent", "chained", "block", "factor")
FRACTIONS = (2, 10, 50)  # penalties are the largest useful one divided by these


class Options(NamedTuple):
    """What the command line chose."""

    seed: int
    folder: Path | None
    small: bool  # only the cases that take seconds


class Data(NamedTuple):
    """A regression; dense designs are in Fortran order, which the peers prefer."""

    name: str
    X: Any
    y: Array


def design(rng: np.random.Generator, n: int, p: int, correlation: str) -> Array:
    """Standard normal columns: AR(1) at 0.9, blocks of ten at 0.9, or 64% from five factors."""
    X = rng.standard_normal((p, n))
    if correlation == "chained":
        X[1:] *= math.sqrt(1 - 0.9**2)
        X = signal.lfilter([1], [1, -0.9], X, axis=0)
    elif correlation == "block":
        shared = rng.standard_normal((p // 10 + 1, n))[np.arange(p) // 10]
        X = math.sqrt(0.1) * X + math.sqrt(0.9) * shared
    elif correlation == "factor":
        X = 0.6 * X + 0.8 * rng.standard_normal((p, 5)) @ rng.standard_normal((5, n)) / math.sqrt(5)
    return np.asfortranarray(X.T)


def response(rng: np.random.Generator, X: Any, coef: Array | None = None) -> Array:
    """X coef plus noise a third its size; by default up to 20 coefficients are not zero."""
    n, p = X.shape
    if coef is None:
        coef, count = np.zeros(p), min(20, n // 5, p // 5)
        coef[rng.choice(p, count, replace=False)] = rng.standard_normal(count)
    fit = X @ coef
    return np.asarray(fit + rng.standard_normal(n) * fit.std() / 3)


def synthetic(seed: int, n: int, p: int, correlation: str) -> Data:
    """A dense design of this correlation, or for "sparse" one with ten entries a column."""
    rng = np.random.default_rng([seed, n, p, *correlation.encode()])
    if correlation == "sparse":
        X = sparse.random_array(
            (n, p), density=10 / n, format="csc", rng=rng, data_sampler=rng.standard_normal
        )
    else:
        X = design(rng, n, p, correlation)
    return Data(f"{n}x{p} {correlation}", X, response(rng, X))


def real(folder: Path | None) -> Iterator[Data]:
    """Breast cancer, and each .npz with X and a numeric y or Y; standardised, first response."""
    from sklearn.datasets import load_breast_cancer

    yield _standardised("breast cancer", *load_breast_cancer(return_X_y=True))
    for file in sorted(folder.glob("*.npz")) if folder else []:
        with np.load(file) as arrays:
            X, y = arrays["X"], arrays["Y"][:, 0] if "Y" in arrays else arrays["y"]
        if len(y) == len(X):
            yield _standardised(file.stem, X, y)


def _standardised(name: str, X: Array, y: Array) -> Data:
    X = np.asfortranarray(X[:, np.ptp(X, axis=0) > 0], dtype=float)
    X -= X.mean(axis=0)
    X /= X.std(axis=0)
    return Data(f"{len(X)}x{X.shape[1]} {name}", X, np.asarray(y - y.mean(), dtype=float))
