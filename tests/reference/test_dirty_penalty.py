import cvxpy as cp
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from dirtyowl.reference import (
    dirty_dual_norm,
    dirty_norm,
    dirty_penalty,
    dirty_split,
    penalty_value,
)

inf = np.inf
entries = st.integers(-60, 60).map(lambda k: k / 8)
kinds = [("l1", 2), ("l1", 3), ("l1", inf), ("scad", 2), ("scad", inf), ("mcp", 2), ("mcp", inf)]


def test_scalar_penalties_by_hand():
    assert_allclose(penalty_value([-1, 3, 6, 9], 2, "mcp"), [2 - 1 / 6, 4.5, 6, 6])
    assert_allclose(penalty_value([-1, 4, 8, 9], 2, "scad", 4), [2, 8 - 2 / 3, 10, 10])


def test_convex_split_by_hand():
    assert_allclose(dirty_split([5, -3], [0, 0], 4, 5), [[1, 0], [4, -3]])
    assert_allclose(dirty_split([5, -3, 1], [0, 0, 0], 1, 1.5, inf), [[2, 0, 0], [3, -3, 1]])
    assert dirty_dual_norm([3, 4, 1], ["a", "a", "b"], 4, 2.5) == pytest.approx(2)


@pytest.mark.parametrize(("penalty", "a"), kinds)
@settings(max_examples=40, deadline=None, derandomize=True)
@given(
    coef=st.lists(entries, min_size=1, max_size=3).map(np.array),
    lam2=st.floats(0.9, 2.2),
    gamma=st.sampled_from([2.05, 3.7, 9]),
)
def test_split_is_consistent_and_beats_a_grid(penalty, a, coef, lam2, gamma):
    def cost(beta):
        sparse = penalty_value(coef - beta, 1, penalty, gamma).sum(axis=-1)
        return sparse + penalty_value(np.linalg.norm(beta, a, axis=-1), lam2, penalty, gamma)

    arguments = (coef, np.zeros(coef.size), 1, lam2, a, penalty, gamma)
    alpha, beta = dirty_split(*arguments)
    grid = np.stack(np.meshgrid(*(x * np.linspace(-0.2, 1.2, 29) for x in coef)), axis=-1)
    assert_allclose(alpha + beta, coef, rtol=1e-15)
    assert (alpha * beta >= 0).all()
    assert dirty_penalty(*arguments) == pytest.approx(cost(beta), rel=1e-13)
    assert cost(beta) <= cost(grid).min() * (1 + 1e-13)


@pytest.mark.parametrize(("penalty", "a"), kinds)
def test_groups_add_up_and_units_cancel(penalty, a):
    rng = np.random.default_rng(0)
    coef, labels = rng.standard_t(2, 60) * (rng.random(60) < 0.8), rng.integers(9, size=60)
    each = [
        dirty_penalty(coef[labels == g], [g] * sum(labels == g), 1, 1.8, a, penalty)
        for g in set(labels)
    ]
    for unit in (1, 1e-8, 1e8):
        total = dirty_penalty(unit * coef, labels, unit, 1.8 * unit, a, penalty)
        assert total / unit**2 == pytest.approx(sum(each), rel=1e-12)


@pytest.mark.parametrize("a", [2, 4, inf])
def test_norm_is_the_support_function_of_its_dual_ball(a):
    coef, u = np.random.default_rng(1).standard_t(2, 12), cp.Variable(12)
    q = 1 if a == inf else a / (a - 1)
    ball = [cp.abs(u) <= 1, cp.pnorm(u[:7], q) <= 2.3, cp.pnorm(u[7:], q) <= 2.3]
    support = cp.Problem(cp.Maximize(coef @ u), ball).solve(solver=cp.CLARABEL)
    labels = np.arange(12) < 7
    assert dirty_norm(coef, labels, 1, 2.3, a) == pytest.approx(support, rel=1e-6)
    assert dirty_dual_norm(u.value, labels, 1, 2.3, a) == pytest.approx(1, rel=1e-6)


def test_limits():
    assert dirty_norm([3, -4], [0, 0], 2, inf) == 14
    assert dirty_norm([3, -4], [0, 0], inf, 2) == pytest.approx(10)
    wide = [1e90, -1e-90, 3e89]
    assert dirty_norm(wide, [0] * 3, 1, 1.5, 1e9) == pytest.approx(1.15e90)
