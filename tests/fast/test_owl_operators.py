from collections import namedtuple

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numba import njit
from scipy.optimize import isotonic_regression

from dirtyowl import fast, reference

quick = settings(max_examples=100, deadline=None, derandomize=True, database=None)
entries = st.integers(-40, 40).map(lambda k: k / 4) | st.floats(-10, 10).map(lambda x: round(x, 9))


@st.composite
def operands(draw):
    size = draw(st.integers(1, 60))
    weights = np.sort(np.abs(draw(arrays(float, size, elements=entries))))[::-1] + 0.0
    weights[0] += 0.25
    return draw(arrays(float, size, elements=entries)), weights


def plain_prox(v, weights):
    order = np.argsort(-np.abs(v))
    out = np.empty(v.size)
    out[order] = isotonic_regression(np.abs(v)[order] - weights, increasing=False).x.clip(0)
    return np.sign(v) * out


@quick
@given(operands())
def test_prox_is_isotonic_regression_of_the_sorted_magnitudes(pair):
    np.testing.assert_allclose(fast.prox(*pair), plain_prox(*pair), atol=1e-12)


@pytest.mark.parametrize(
    "draw",
    [
        lambda rng, p: rng.standard_normal(p),
        lambda rng, p: rng.standard_cauchy(p) ** 3,
        lambda rng, p: rng.integers(-3, 4, p) * 1.0,
        lambda rng, p: 2.0 ** -rng.uniform(0, 1070, p),
        lambda rng, p: 1 + 1e-15 * rng.integers(0, 50, p),
    ],
    ids=["normal", "heavy tails", "ties", "every exponent", "last bits"],
)
def test_prox_sorts_any_spread_of_values(draw):
    v = draw(np.random.default_rng(0), 100_000)
    weights = np.linspace(1, 0, v.size) * max(np.median(np.abs(v)), 1e-6)
    np.testing.assert_allclose(fast.prox(v, weights), plain_prox(v, weights), 1e-9, 1e-11)


@quick
@given(operands(), st.floats(0.01, 1.5))
def test_projection_is_feasible_and_nearest(pair, share):
    v, weights = pair
    radius = share * reference.owl_norm(v, weights)
    x = fast.project(v, weights, radius)
    assert reference.owl_norm(x, weights) <= radius * (1 + 1e-12)
    # No point of the ball lies further along v - x than x does.
    assert radius * reference.owl_dual_norm(v - x, weights) <= (v - x) @ x + 1e-10 * (1 + v @ v)


def test_clusters_list_members_and_signs_largest_first():
    found = fast.clusters([1.0, -3.0, 0.0, 3.0, -1.0, 2.0])
    assert [(c.magnitude, list(c.members), list(c.signs)) for c in found] == [
        (3, [1, 3], [-1, 1]),
        (2, [5], [1]),
        (1, [0, 4], [1, -1]),
    ]
    assert fast.clusters(np.zeros(3)) == []
    assert [list(c.members) for c in fast.clusters([1, 1e-12, -1 + 1e-9], tol=1e-6)] == [[0, 2]]


@pytest.mark.parametrize(
    ("v", "weights", "cause"),
    [
        ([1, 2], [1, 2], "increasing"),
        ([1, 2], [1, -1], "negative"),
        ([1, 2], [1, np.nan], "NaN"),
        ([1, 2], [np.inf, 1], "infinity"),
        ([1, 2], [0, 0], "all zero"),
        ([1, 2], [1], "length"),
        ([1, np.nan], [2, 1], "NaN"),
        ([1, np.inf], [2, 1], "infinity"),
        ([1j, 2], [2, 1], "complex"),
        ([], [], "empty"),
    ],
)
@pytest.mark.parametrize("operator", [fast.prox, fast.project])
def test_bad_operands_are_named(operator, v, weights, cause):
    with pytest.raises(ValueError, match=cause):
        operator(np.array(v) * 1.0, np.array(weights, float))


def test_kernel_methods_do_not_shadow_the_fields_of_other_named_tuples():
    assert njit(lambda pair: pair.value + pair.prox)(namedtuple("Pair", "value prox")(1, 2)) == 3
