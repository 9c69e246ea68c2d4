import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dirtyowl import reference
from dirtyowl.fast.dirty_penalty import Terms
from dirtyowl.fast.kernels.dirty import uniform_norm
from dirtyowl.fast.kernels.face import apply_face, new_face
from dirtyowl.fast.kernels.radius import project

INF = np.inf
SHAPES = {"l1": (0.0, None), "scad": (1.0, 3.7), "mcp": (0.0, 3.0)}
KINDS = [("l1", 2.0), ("l1", 3.5), ("l1", INF), *itertools.product(["scad", "mcp"], [2.0, INF])]
LEVELS = [(1.0, 0.6), (1.0, 1.0), (0.7, 0.9), (1.0, 2.0), (0.5, 1.7), (1.0, INF), (INF, 1.0)]

quick = settings(max_examples=60, deadline=None, derandomize=True, database=None)
entries = st.integers(-24, 24).map(lambda k: k / 4) | st.floats(-6, 6).map(lambda x: round(x, 5))
vectors = st.lists(entries, min_size=2, max_size=40).map(np.array)


def compiled(name, a, levels, starts):
    return Terms(*levels, a, *SHAPES[name], None, levels).on(np.array(starts))


def prox(penalty, v, step):
    out, face = np.empty(v.size), new_face(v.size, 1.0)
    penalty.prox(v, step, out, face)
    return out, face


@pytest.mark.parametrize(("name", "a"), KINDS)
@quick
@given(x=vectors, levels=st.sampled_from(LEVELS))
def test_split_attains_the_reference_penalty(name, a, x, levels):
    cut, group = x.size // 4 + 1, np.empty(x.size)
    value = compiled(name, a, levels, [0, cut, x.size]).split(x, group)
    expected = reference.dirty_penalty(x, np.arange(x.size) >= cut, *levels, a, name)
    norms = [np.linalg.norm(part, a) for part in np.split(group, [cut])]
    parts = zip([x - group, norms], levels, strict=True)
    cost = sum(reference.penalty_value(t, lam, name).sum() for t, lam in parts if np.any(t))
    assert (value, cost) == pytest.approx((expected, expected), rel=1e-10)
    assert (group * (x - group) >= 0).all()


@pytest.mark.parametrize(("name", "a"), KINDS)
@pytest.mark.parametrize("step", [0.3, 2.5])
def test_prox_is_no_worse_than_a_grid_over_both_parts(name, a, step):
    rng, grid = np.random.default_rng(0), np.linspace(0, 1, 15)
    shares = np.array(list(itertools.product(grid, repeat=4))).T
    for _ in range(12):
        v, levels = rng.uniform(0, 7, 2), (1.0, rng.uniform(0.8, 2))
        alpha, beta = shares[:2] * v[:, None], shares[2:] * v[:, None]
        costs = reference.penalty_value(alpha, levels[0], name).sum(axis=0)
        costs += reference.penalty_value(np.linalg.norm(beta, a, axis=0), levels[1], name)
        costs += ((alpha + beta - v[:, None]) ** 2).sum(axis=0) / (2 * step)
        x = prox(compiled(name, a, levels, [0, 2]), v, step)[0]
        cost = reference.dirty_penalty(x, [0, 0], *levels, a, name) + (x - v) @ (x - v) / (2 * step)
        assert cost <= costs.min() + 1e-12


@pytest.mark.parametrize(("name", "a"), KINDS)
@quick
@given(v=vectors, levels=st.sampled_from(LEVELS))
def test_prox_leaves_a_subgradient(name, a, v, levels):
    penalty = compiled(name, a, levels, [0, 1, v.size])
    x = prox(penalty, v, 0.8)[0]
    assert penalty.stationarity(x, (v - x) / 0.8) < 1e-11


@pytest.mark.parametrize("a", [2.0, 3.5, INF])
@pytest.mark.parametrize("levels", LEVELS)
def test_face_is_the_derivative_of_the_prox(a, levels):
    v, direction = np.random.default_rng(1).normal(size=(2, 12))
    norm, image = compiled("l1", a, levels, [0, 1, 5, 12]), np.empty(12)
    x, face = prox(norm, 2 * v, 0.9)
    apply_face(face, direction, image)
    moved = prox(norm, 2 * v + 1e-7 * direction, 0.9)[0]
    np.testing.assert_allclose((moved - x) / 1e-7, image, atol=1e-5)


@pytest.mark.parametrize("a", [2.0, INF])
def test_projection_meets_the_ball_at_a_normal(a):
    v, x = np.random.default_rng(2).normal(size=12), np.empty(12)
    groups = np.arange(12) // 4
    project(uniform_norm(np.arange(0, 13, 4), 1.0, 1.6, a), v, 2.0, 0.0, x)
    assert reference.dirty_norm(x, groups, 1.0, 1.6, a) == pytest.approx(2.0)
    assert (v - x) @ x == pytest.approx(2.0 * reference.dirty_dual_norm(v - x, groups, 1.0, 1.6, a))
