"""The graphical solvers, judged by the problems' own certificates and by the oracles."""

import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.covariance import graphical_lasso

from dirtyowl import fast, reference
from dirtyowl.reference import GraphicalDirtyProblem, MultiTaskGraphicalDirtyProblem

pytestmark = pytest.mark.filterwarnings("error")
INF = math.inf


def covariance(p, n, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.standard_normal((n, p)) + 0.7 * rng.standard_normal((n, 1))
    return X.T @ X / n


def sector_pairs(p, sectors=2):
    sector = np.arange(p) % sectors
    return np.minimum.outer(sector, sector) * sectors + np.maximum.outer(sector, sector)


def plain(S, lam1, lam2=INF, **options):
    return GraphicalDirtyProblem(S, np.zeros(np.shape(S), int), lam1, lam2, **options)


def example(tasks, a=2, p=6, n=30, lam1=0.1, **options):
    """A problem in which both parts are in use."""
    if tasks:
        S = [covariance(p, n, seed) for seed in range(tasks)]
        return MultiTaskGraphicalDirtyProblem(S, lam1, lam1 * 1.8 ** (1 - 1 / a), a, **options)
    lam2 = lam1 * 5 ** (1 - 1 / a)
    return GraphicalDirtyProblem(covariance(p, n), sector_pairs(p), lam1, lam2, a, **options)


def certified(problem, solution=None):
    """The solution, after every promise about it has been checked against the problem."""
    solution = solution or fast.solve(problem)
    coef = solution.coef
    assert solution.converged
    assert problem.gap(coef, solution.dual) <= 1.1e-9
    assert solution.objective == pytest.approx(problem.objective(coef), rel=1e-9, abs=1e-9)
    for matrix in (coef, solution.sparse, solution.group, solution.dual):
        assert_array_equal(matrix, matrix.mT)
    np.linalg.cholesky(coef)
    assert_allclose(solution.sparse + solution.group, coef, rtol=1e-14)
    assert (solution.sparse * solution.group >= 0).all()
    return solution


def test_a_singular_covariance_gives_a_definite_precision():
    solution = certified(plain(np.ones((2, 2)), 0.01, 100.0))
    assert_allclose(solution.coef, np.linalg.inv([[1, 0.99], [0.99, 1]]), rtol=1e-9)


@pytest.mark.parametrize("s", [1e-8, 1.0, 1e8])
def test_the_answer_does_not_depend_on_units(s):
    solution = certified(plain(s * np.array([[1, 0.6], [0.6, 1]]), 0.1 * s, 100 * s))
    assert_allclose(solution.coef, np.array([[4, -2], [-2, 4]]) / (3 * s), rtol=1e-9)


@pytest.mark.parametrize("lam1", [0.1, 0.999, 1.0])
def test_an_unbounded_problem_is_refused(lam1):
    with pytest.raises(reference.UnboundedError, match="not positive definite"):
        fast.solve(plain([[1, 2], [2, 1]], lam1))


def test_a_zero_variance_is_refused():
    with pytest.raises(reference.UnboundedError, match="variance"):
        fast.solve(plain([[1, 0], [0, 0]], 0.1))


def test_a_strong_penalty_or_a_radius_bounds_an_indefinite_covariance():
    S = [[1, 2], [2, 1]]
    assert_allclose(certified(plain(S, 1.5)).coef, np.linalg.inv([[1, 0.5], [0.5, 1]]), rtol=1e-9)
    assert certified(plain(S, 0.1, radius=0.4)).coef[0, 1] == pytest.approx(-2, rel=1e-9)


@pytest.mark.parametrize("tasks", [0, 3])
@pytest.mark.parametrize(
    ("a", "options"),
    [
        (2, {}),
        (3, {}),
        (INF, {}),
        (2, {"radius": 0.05}),
        (INF, {"radius": 0.5, "eta": (1, 2.5)}),
    ],
)
def test_the_sum_the_split_and_the_zeros_agree_with_the_oracle(tasks, a, options):
    problem = example(tasks, a, p=5, **options)
    quick, exact = certified(problem), reference.solve(problem)
    for name in ("coef", "sparse", "group"):
        assert_allclose(getattr(quick, name), getattr(exact, name), atol=1e-6)
    assert_array_equal(quick.coef == 0, np.abs(exact.coef) < 1e-8)
    assert problem.gap(quick.coef) <= 1e-8
    assert quick.group.any()


@pytest.mark.parametrize("lam", [0.1, 0.6])
def test_without_groups_it_is_the_graphical_lasso(lam):
    S = covariance(12, 40)
    theirs = graphical_lasso(S, lam, tol=1e-10, enet_tol=1e-12, max_iter=500)[1]
    ours = certified(plain(S, lam))
    assert_allclose(ours.coef, theirs, atol=1e-7)
    assert_array_equal(ours.coef == 0, theirs == 0)
    assert not ours.group.any()


def test_without_the_sparse_part_groups_enter_whole():
    problem = GraphicalDirtyProblem(covariance(9, 30), sector_pairs(9, 3), INF, 1.0)
    problem = replace(problem, lam2=0.8 * fast.lam_max(problem))
    solution, index = certified(problem), problem.group_index
    shares = {np.mean(solution.coef[index == g] != 0) for g in range(6)}
    assert shares == {0.0, 1.0}
    assert not solution.sparse.any()


@pytest.mark.parametrize("tasks", [0, 3])
@pytest.mark.parametrize("a", [2, INF])
@pytest.mark.parametrize("penalty", ["scad", "mcp"])
@pytest.mark.parametrize("radius", [None, 0.1])
def test_scad_and_mcp_reach_a_stationary_point_with_its_best_split(tasks, a, penalty, radius):
    problem = example(tasks, a, penalty=penalty, radius=radius)
    solution = certified(problem)
    edges, rho = problem.group_index >= 0, problem.regulariser.rho
    sizes = problem.regulariser.groups.norms(solution.group[edges], a)
    cost = rho.value(np.abs(solution.sparse[edges]), problem.lam1).sum()
    cost += rho.value(sizes, problem.lam2).sum()
    assert cost == pytest.approx(problem.regulariser.value(solution.coef[edges]), rel=1e-9)
    assert solution.coef[edges].any()


@pytest.mark.parametrize("penalty", ["scad", "mcp"])
def test_a_singular_covariance_has_a_stationary_point_until_the_path_diverges(penalty):
    problem = plain(covariance(8, 4), 1.0, penalty=penalty)
    top = fast.lam_max(problem)
    assert np.triu(certified(replace(problem, lam1=0.8 * top)).coef, 1).any()
    with pytest.raises(reference.UnboundedError, match="path diverges"):
        fast.solve(replace(problem, lam1=0.01 * top))
    certified(replace(problem, lam1=0.01 * top, radius=0.1))


@pytest.mark.parametrize("lam1", [0.1, 1e-4])
@pytest.mark.parametrize("tasks", [0, 2])
def test_fewer_samples_than_variables(tasks, lam1):
    certified(example(tasks, p=15, n=4, lam1=lam1))


@pytest.mark.parametrize(("a", "ratio"), [(2, INF), (2, 1.5), (INF, 3.0), (4, 2.0)])
@pytest.mark.parametrize("lam1", [1e-3, 1.0, 1e3])
def test_variances_of_very_different_sizes(a, ratio, lam1):
    scale = np.logspace(-2, 2, 8)
    S = covariance(8, 30) * np.outer(scale, scale)
    certified(GraphicalDirtyProblem(S, sector_pairs(8), lam1, ratio * lam1, a))


@pytest.mark.parametrize("tasks", [0, 3])
@pytest.mark.parametrize("options", [{}, {"a": INF}, {"penalty": "mcp"}])
def test_lam_max_is_where_the_first_edge_enters(tasks, options):
    problem = example(tasks, **options)
    top = fast.lam_max(problem)
    at, below = fast.path(problem, [top, top * (1 - 1e-6)])
    assert not np.triu(at.coef, 1).any()
    assert np.triu(below.coef, 1).any()


def test_paths_in_any_order_match_single_solves():
    problem, lams, ratios = example(0, n=4), [0.5, 0.02, 2.0, 0.1], [2.0, INF]
    for ratio, path in zip(ratios, fast.path_grid(problem, lams, ratios), strict=True):
        for lam, solution in zip(lams, path, strict=True):
            single = replace(problem, lam1=lam, lam2=ratio * lam)
            assert_allclose(certified(single, solution).coef, fast.solve(single).coef, atol=1e-6)


@pytest.mark.parametrize("options", [{}, {"penalty": "scad"}])
def test_a_warm_start_saves_steps(options):
    problem = example(2, **options)
    cold = fast.solve(problem)
    warm = certified(problem, fast.solve(problem, start=cold))
    assert warm.n_iter < cold.n_iter / 2
    assert_allclose(warm.coef, cold.coef, atol=1e-7)


@pytest.mark.parametrize(
    ("start", "cause"),
    [(np.eye(5), "shape"), (-np.eye(6), "positive definite"), (np.tri(6), "symmetric")],
)
def test_a_bad_start_is_refused(start, cause):
    with pytest.raises(ValueError, match=cause):
        fast.solve(example(0), start=start)


@pytest.mark.parametrize("options", [{}, {"radius": 0.1}, {"penalty": "mcp"}])
def test_stopping_short_warns_and_reports_a_true_gap(options):
    problem = example(0, p=12, n=20, lam1=0.02, **options)
    with pytest.warns(fast.ConvergenceWarning):
        solution = fast.solve(problem, max_iter=2)
    assert not solution.converged
    assert math.isfinite(problem.objective(solution.coef))
    assert solution.gap == pytest.approx(problem.gap(solution.coef, solution.dual), rel=1e-6)


@pytest.mark.parametrize("S", [[[4.0]], np.diag([1.0, 4.0, 9.0])])
@pytest.mark.parametrize("options", [{}, {"penalty": "mcp"}, {"radius": 1.0}])
def test_uncorrelated_variables_need_no_step(S, options):
    problem = plain(S, 0.1, 0.2, **options)
    solution = certified(problem)
    assert_array_equal(solution.coef, np.linalg.inv(S))
    assert solution.n_iter == fast.lam_max(problem) == 0


def test_an_edge_that_is_just_at_its_threshold_is_exactly_zero():
    W = 0.5 ** np.abs(np.subtract.outer(range(3), range(3)))  # its inverse has a zero corner
    assert certified(plain(W + 0.1 * (1 - np.eye(3)), 0.1)).coef[0, 2] == 0


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(
    st.integers(2, 9),
    st.integers(1, 20),
    st.integers(0, 3),
    st.sampled_from([2, 2.5, INF]),
    st.sampled_from([0.5, 1.0, 1.3, 2.0, 4.0]),
    st.sampled_from([0.95, 0.7, 0.3, 0.02]),
)
def test_any_convex_problem_is_certified(p, n, tasks, a, ratio, share):
    problem = replace(example(tasks, a, p, n), lam1=1.0, lam2=ratio)
    lam = share * fast.lam_max(problem)
    certified(replace(problem, lam1=lam, lam2=ratio * lam))
