"""Tie certificates are true, complete and as sharp as the theorems."""

from itertools import combinations, product

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

from dirtyowl import fast
from dirtyowl.fast.estimators import ties as module


@pytest.fixture
def near_copies(rng):
    """Four factors, each seen three times with growing noise and mixed signs."""
    X = rng.normal(size=(30, 4)).repeat(3, axis=1)
    X = (X + np.geomspace(1e-4, 0.3, 12) * rng.normal(size=X.shape)) * rng.choice([-1, 1], 12)
    return X + 3, X[:, ::3] @ [3, -2, 1, 4] + rng.normal(size=30), rng.integers(0, 3, 30)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("loss", ["squared", "absolute"])
def test_certified_pairs_tie_and_none_is_missed(loss, form, near_copies, monkeypatch):
    monkeypatch.setattr(module, "_BLOCK", 50)
    X, y, repeats = near_copies
    model = fast.OWLRegressor(0.03, "oscar", loss)
    ties, coef = model.ties(form(X), y, repeats), model.fit(X, y, repeats).coef_
    assert 0 < len(ties.by_paper) < len(ties.by_residual)
    for tie in ties.by_paper + ties.by_residual:
        assert coef[tie.i] == tie.sign * coef[tie.j] != 0
        assert tie.residual_alpha <= tie.paper_alpha + 1e-6

    A, b = X.repeat(repeats, axis=0), y.repeat(repeats)
    A, scale = A - A.mean(axis=0), np.linalg.norm(b - b.mean()) if loss == "squared" else 1
    order = 2 if loss == "squared" else 1
    thresholds = {
        (i, j, sign): scale * np.linalg.norm(A[:, i] - sign * A[:, j], order) / (0.5 * b.size)
        for (i, j), sign in product(combinations(range(12), 2), (1, -1))
    }
    listed = {tie[:3]: tie.paper_alpha for tie in ties.pairs}
    assert {key for key, alpha in thresholds.items() if alpha < ties.alpha_max} <= set(listed)
    assert_allclose(list(listed.values()), [thresholds[key] for key in listed], rtol=1e-8)


@pytest.mark.parametrize("loss", ["squared", "absolute"])
@pytest.mark.parametrize(("apart", "certain"), [(0.99, True), (1.05, False)])
def test_the_threshold_is_sharp(loss, apart, certain):
    X, model = [[1.01 + apart, 1.01]], fast.OWLRegressor(1.0, [2, 1], loss, False)
    assert bool(model.ties(X, [1]).by_paper) is certain
    first, second = model.fit(X, [1]).coef_
    assert bool(first == second) is certain


def test_neighbouring_clusters_are_not_certified(tasks):
    X, y = tasks[0], tasks[1] @ [1, 2, 3, 4]
    model = fast.OWLRegressor(0.001, "oscar").fit(X, y)
    assert len(model.clusters_) == 12
    assert not model.ties(X, y).by_residual


def test_the_table_shows_the_largest_useful_penalty(counts):
    model = fast.OWLRegressorCV(alphas=[0.1], cv=2).fit(*counts)
    ties = model.ties(*counts, features=["x0", 1, 4])
    assert ties.alpha_max == pytest.approx(fast.OWLRegressor().path(*counts, alphas=1).alphas[0])
    assert {tie.j for tie in ties.pairs} == {1, 4}
    row = str(ties).splitlines()[4].split()
    assert row[:4] + row[5:6] == ["x0", "=", "x1", "0", f"{ties.alpha_max:.4g}"]


def test_flat_weights_guarantee_nothing(counts):
    ties = fast.OWLRegressor(0.1, "lasso").ties(*counts)
    assert not ties.pairs
    assert "no tie is guaranteed" in str(ties)


def test_refusals(counts):
    with pytest.raises(ValueError, match="noise_level"):
        fast.OWLRegressor(noise_level=2.0).ties(*counts)
    with pytest.raises(ValueError, match="got z"):
        fast.OWLRegressor().ties(*counts, features=["x0", "z"])
    with pytest.raises(ValueError, match="at most 20000 features"):
        fast.OWLRegressor().ties(np.ones((2, 20_001)), [0, 1])
