"""Small data sets for the estimators. A fit that stops short fails its test."""

import warnings

import numpy as np
import pytest
from sklearn.exceptions import ConvergenceWarning


@pytest.fixture(autouse=True)
def _converged():
    with warnings.catch_warnings():
        warnings.simplefilter("error", ConvergenceWarning)
        yield


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def counts(rng):
    """X and y of small integers, which every input type holds exactly."""
    X = rng.poisson(0.7, (40, 12)).astype(float)
    X[:, 1] = X[:, 0]
    return X, X[:, :5] @ [2, 2, -3, 1, 4] + rng.integers(-2, 3, 40) + 5


@pytest.fixture
def tasks(rng):
    """X and Y for four tasks: features 0 and 1 are shared, and task k alone has 2 + k."""
    X, coef = rng.normal(size=(60, 12)), np.zeros((4, 12))
    coef[:, :2], coef[:, 2:6] = [2, -2], 3 * np.eye(4)
    return X, X @ coef.T + 0.3 * rng.normal(size=(60, 4)) + np.arange(4)


@pytest.fixture
def samples(rng):
    """Six variables: 0 to 2 share a factor, and 3 and 5 another."""
    X = rng.normal(size=(120, 6))
    X[:, :3] += rng.normal(size=(120, 1))
    X[:, [3, 5]] += 1.5 * rng.normal(size=(120, 1))
    return X + 10
