import dataclasses
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import sparse

from dirtyowl import reference
from dirtyowl.reference import ConstrainedOWLProblem, OWLProblem, OWLProxProblem

X = np.array([[1.0, 0.5, -1.0], [0.0, 2.0, 1.0], [1.0, 1.0, 0.0], [-2.0, 0.3, 0.7]])
Y = np.array([1.0, -2.0, 4.0, 0.5])
W = np.array([3.0, 2.0, 1.0])
quick = settings(max_examples=60, deadline=None, derandomize=True)


def vectors(size):
    return arrays(float, size, elements=st.integers(-40, 40).map(lambda k: k / 8))


def test_norm_and_dual_norm_by_hand():
    assert reference.owl_norm([1, -7, 4], W) == 3 * 7 + 2 * 4 + 1
    assert reference.owl_dual_norm([4, 4, 1], [3, 1, 1]) == 2


@quick
@given(vectors(3), vectors(3))
def test_norms_obey_hoelder(x, u):
    assert x @ u <= reference.owl_norm(x, W) * reference.owl_dual_norm(u, W) * (1 + 1e-14)


def test_weight_sequences_by_hand():
    assert reference.oscar_weights(3, 1, 0.5).tolist() == [2, 1.5, 1]
    assert reference.lasso_weights(2).tolist() == [1, 1]
    assert reference.linf_weights(3).tolist() == [1, 0, 0]
    assert reference.bh_weights(2, 0.1) == pytest.approx([1.959963985, 1.644853627])


@pytest.mark.parametrize(("p", "n"), [(1, 1), (50, 1), (50, 3), (100, 500), (20, 10_000)])
def test_gaussian_weights_follow_their_recursion(p, n):
    expected = reference.bh_weights(p).copy()
    for i in range(1, p):
        spare = n - i - 1
        grown = expected[i] * np.sqrt(1 + expected[:i] @ expected[:i] / spare) if spare > 0 else 99
        if grown > expected[i - 1]:
            expected[i:] = expected[i - 1]
            break
        expected[i] = grown
    assert reference.gaussian_weights(p, n) == pytest.approx(expected, rel=1e-12)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: reference.bh_weights(0), "p must"),
        (lambda: reference.lasso_weights(2.5), "p must"),
        (lambda: reference.bh_weights(3, q=1), "below 1"),
        (lambda: reference.oscar_weights(3, -1, 1), "negative"),
        (lambda: reference.oscar_weights(1, 0, 1), "zero"),
        (lambda: ConstrainedOWLProblem(X, Y, W, -0.1), "eps must not be negative"),
        (lambda: OWLProxProblem([1, 2], W), "length"),
        (lambda: OWLProblem(X, Y, W).objective([1, 2]), "coef has length"),
        (lambda: OWLProblem(X, Y, W).gap(W, dual=[1, 2]), "dual has length"),
    ],
)
def test_bad_arguments_are_named(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"weights": [1, 2, 3]}, "increasing"),
        ({"weights": [1, 0, -1]}, "negative"),
        ({"weights": [1, np.nan, 0]}, "NaN"),
        ({"weights": [0, 0, 0]}, "all zero"),
        ({"weights": [2, 1]}, "length"),
        ({"X": X * np.nan}, "X contains NaN"),
        ({"X": sparse.csr_array(X + np.inf)}, "X contains infinity"),
        ({"X": X * 1j}, "complex"),
        ({"X": X[:0]}, "empty"),
        ({"X": Y}, "2-dimensional"),
        ({"y": Y[:3]}, "y has length"),
        ({"y": list("abcd")}, "real numbers"),
        ({"lam": -1}, "lam must not be negative"),
        ({"lam": 0}, "lam must be positive"),
        ({"loss": "huber"}, "loss must be one of"),
        ({"fit_intercept": "no"}, "True or False"),
        ({"sample_weight": -Y}, "negative"),
        ({"sample_weight": 0 * Y}, "all zero"),
    ],
)
def test_bad_fields_are_named(change, cause):
    with pytest.raises(ValueError, match=cause):
        OWLProblem(**{"X": X, "y": Y, "weights": W} | change)


def test_problem_is_cut_off_from_the_callers_arrays():
    mine = X.copy()
    problem = OWLProblem(mine, Y, W)
    mine[:] = 0
    assert (problem.X == X).all()
    assert not problem.X.flags.writeable
    assert dataclasses.replace(problem, lam=2).X is problem.X


@pytest.fixture(scope="module", params=["squared", "absolute"])
def solved(request):
    options = {"loss": request.param, "fit_intercept": True, "sample_weight": [2, 1, 0, 0.5]}
    problems = [OWLProblem(X, Y, W, 0.2, **options), ConstrainedOWLProblem(X, Y, W, 0.6, **options)]
    return [(problem, reference.solve(problem)) for problem in problems]


@quick
@given(shift=vectors(3), nudge=vectors(4), size=st.sampled_from([1e-3, 1, 1e3]))
def test_gap_bounds_the_excess_whatever_the_dual(solved, shift, nudge, size):
    for problem, best in solved:
        coef = best.coef + shift / 10
        excess = 1 - best.objective / problem.objective(coef)
        assert problem.gap(coef, best.dual + size * nudge) >= excess - 1e-12
        assert problem.gap(coef) >= excess - 1e-12


def test_constraint_has_its_stated_tolerance():
    problem = ConstrainedOWLProblem([[1.0]], [2.0], [1.0], eps=1.0)
    assert problem.objective([1 - 1e-9]) == 1 - 1e-9
    assert problem.objective([1 - 3e-9]) == problem.gap([1 - 3e-9]) == np.inf


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
def test_gap_keeps_its_digits_under_a_large_mean(form):
    design = form(np.array([[10.0], [11], [12]]) + 1e12)
    problem = OWLProblem(design, [7, 9, 11], [1], fit_intercept=True)
    assert problem.gap([1.5]) < 1e-15
    assert problem.intercept([1.5]) == -7.5 - 1.5e12


def test_gap_leaves_a_huge_sparse_design_sparse():
    size = 200_000
    y = np.where(np.arange(size) % 2, 3.0, -3.0)
    problem = OWLProblem(sparse.eye_array(size), y, np.ones(size), fit_intercept=True)
    assert problem.gap(y * 2 / 3) < 1e-10


def test_import_loads_no_solver():
    heavy = "{'cvxpy', 'scipy.optimize', 'scipy.stats', 'sklearn', 'numba'}"
    code = f"import sys, dirtyowl.reference; assert not {heavy} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize(("unit", "cause"), [(1e-200, "no entry as large"), (1e60, "larger than")])
def test_units_at_which_squares_are_lost_are_refused(unit, cause):
    with pytest.raises(ValueError, match=f"^y .*{cause}"):
        OWLProblem(X, unit * Y, W)
    with pytest.raises(ValueError, match=f"^X .*{cause}"):
        OWLProblem(sparse.csr_array(unit * X), Y, W)
    with pytest.raises(ValueError, match=rf"^ys\[1\] .*{cause}"):
        reference.MultiTaskDirtyProblem(X, [Y, unit * Y], 1, 1)


def test_a_read_only_view_of_writable_memory_is_copied():
    owner = X.copy()
    view = owner.view()
    view.flags.writeable = False
    problem = OWLProblem(view, Y, W)
    owner[0, 0] = np.nan
    np.testing.assert_array_equal(problem.X, X)
    assert dataclasses.replace(problem, lam=2).X is problem.X
