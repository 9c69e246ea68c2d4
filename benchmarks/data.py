"""Seeded synthetic designs, and the real data sets of a folder."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy import signal, sparse, stats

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


class Graph(NamedTuple):
    """A correlation matrix, and the sector of each variable, counted from 0."""

    name: str
    correlation: Array
    sectors: Any


def middle_ratio(size: int, a: float) -> float:
    """lam2 / lam1 at which a group of this size pays once a third of its entries are large."""
    return float(max(size / 3, 1.5) ** (1 - 1 / a))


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


def tasks(seed: int, m: int, n: int, p: int, correlation: str) -> tuple[Array, Array]:
    """A design for each task. Up to 13 features are shared, and each task has about 5 more."""
    rng = np.random.default_rng([seed, m, n, p, *correlation.encode()])
    active = rng.random((m, p)) < min(5 / p, 0.02)
    active[:, rng.choice(p, min(13, p // 20), replace=False)] = True
    Xs = np.array([design(rng, n, p, correlation) for _ in range(m)])
    coefs = active * rng.standard_normal((m, p))
    return Xs, np.array([response(rng, X, coef) for X, coef in zip(Xs, coefs, strict=True)])


def graph(seed: int, p: int, correlation: str) -> Graph:
    """From 2 p samples, in sectors of ten variables."""
    X = design(np.random.default_rng([seed, p, *correlation.encode()]), 2 * p, p, correlation)
    return Graph(f"p = {p} {correlation}", np.corrcoef(X.T), np.arange(p) // 10)


def real_graphs(folder: Path | None) -> Iterator[Graph]:
    """Each .npz whose y labels the columns of X. Ranks keep outliers out of the correlations."""
    for file in sorted(folder.glob("*.npz")) if folder else []:
        with np.load(file) as arrays:
            if "y" in arrays and len(arrays["y"]) != len(X := arrays["X"]):
                correlation = np.corrcoef(stats.rankdata(X, axis=0).T)
                sectors = np.unique(arrays["y"], return_inverse=True)[1]
                yield Graph(f"p = {X.shape[1]} {file.stem}", correlation, sectors)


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
