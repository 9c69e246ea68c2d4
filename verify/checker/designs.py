"""The data sets from which every program but the prox makes its cases."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from dirtyowl.reference.solution import Array
from dirtyowl.verify.checker.case import stream

TASKS = 3


class Design(NamedTuple):
    """X, a response for each task, and the penalty as a share of the largest useful one.

    `generic` is false where exact relations among the entries may leave several minimisers.
    """

    id: str
    family: str
    X: Array
    Y: Array
    strength: float = 0.15
    generic: bool = True


def designs(seed: int) -> Iterator[Design]:
    """Every data set, with the ordinary ones first."""
    for name, family, n, p, strength in (
        ("tall", "shape", 30, 8, 0.15),
        ("wide", "shape", 14, 24, 0.15),
        ("square", "shape", 12, 12, 0.05),
        ("one-column", "shape", 6, 1, 0.3),
        ("one-row", "shape", 1, 4, 0.3),
        ("penalty-above-largest", "penalty", 20, 8, 1.5),
        ("penalty-near-largest", "penalty", 20, 8, 0.95),
        ("penalty-small-tall", "penalty", 20, 8, 1e-3),
        ("penalty-small-wide", "penalty", 10, 16, 1e-2),
    ):
        rng = stream(seed, name)
        X = rng.normal(size=(n, p))
        yield Design(name, family, X, responses(rng, X), strength)
    for name, make in COLUMNS.items():
        rng = stream(seed, name)
        X = make(rng)
        strength = 0.02 if name in ("correlated-columns", "spectra") else 0.1
        yield Design(name, "columns", X, responses(rng, X), strength, name not in DEGENERATE)
    X = stream(seed, "zero-response").normal(size=(6, 4))
    yield Design("zero-response", "columns", X, np.zeros((6, TASKS)))
    yield from _real_data()


def responses(rng: Generator, X: Array, tasks: int = TASKS) -> Array:
    """Noisy responses to the first four columns, which all tasks share, and a few others."""
    p = X.shape[1]
    coef = 2 * rng.normal(size=(p, tasks)) * (rng.random((p, tasks)) < 0.15)
    shared = (min(p, 4), tasks)
    coef[:4] = rng.choice([-1, 1], shared) * rng.uniform(1, 1.5, shared)
    signal = X @ coef
    return np.asarray(signal + 0.2 * np.sqrt(np.mean(signal**2)) * rng.normal(size=signal.shape))


def plant(rng: Generator, n: int, coef: Array, u: Array, subgradient: Array) -> tuple[Array, Array]:
    """A Gaussian design, bent by rank one so that X^T u is the subgradient, and X coef."""
    X = rng.normal(size=(n, coef.size))
    X += np.outer(u, subgradient - u @ X) / (u @ u)
    return X, X @ coef


def _with_copies(rng: Generator, factor: float) -> Array:
    X = rng.normal(size=(20, 8))
    X[:, [5, 7]] = factor * X[:, [0, 2]]
    return X


def _correlated(rng: Generator) -> Array:
    """Four blocks, with a correlation of 0.99 inside each."""
    return np.tile(rng.normal(size=(30, 4)), 8) + 0.1 * rng.normal(size=(30, 32))


def _spectra(rng: Generator) -> Array:
    """Mixtures of a few broad peaks: neighbouring columns are all but equal."""
    peaks = np.exp(-(((np.linspace(0, 1, 40) - np.linspace(0, 1, 6)[:, None]) / 0.2) ** 2))
    return np.asarray(rng.normal(size=(24, 6)) @ peaks + 0.02 * rng.normal(size=(24, 40)))


COLUMNS = {
    "duplicate-columns": lambda rng: _with_copies(rng, 1.0),
    "negated-columns": lambda rng: _with_copies(rng, -1.0),
    "zero-columns": lambda rng: _with_copies(rng, 0.0),
    "uneven-columns": lambda rng: rng.normal(size=(24, 8)) * np.geomspace(3, 0.1, 8),
    "uncentred-columns": lambda rng: rng.normal(size=(24, 8)) + rng.uniform(1, 3, 8),
    "binary-columns": lambda rng: (rng.random((16, 12)) < 0.4).astype(float),
    "correlated-columns": _correlated,
    "spectra": _spectra,
}
DEGENERATE = ("duplicate-columns", "negated-columns", "binary-columns")


@cache
def _real_data() -> list[Design]:
    """Data that ships with scikit-learn, standardised. Further tasks predict its last columns."""
    from sklearn.datasets import load_breast_cancer, load_diabetes

    found = []
    for name, load in (("diabetes", load_diabetes), ("breast-cancer", load_breast_cancer)):
        X, y = load(return_X_y=True)
        table = np.column_stack([X, y])[:: len(y) // 80]
        table = (table - table.mean(axis=0)) / table.std(axis=0)
        X, Y = table[:, :-TASKS].copy(), table[:, : -TASKS - 1 : -1].copy()
        found.append(Design(name, "real data", X, Y, 0.05))
    return found
