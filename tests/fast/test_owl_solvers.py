from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse

from dirtyowl import fast, reference
from dirtyowl.reference import ConstrainedOWLProblem, OWLProblem, OWLProxProblem

pytestmark = pytest.mark.filterwarnings("error")
LOSSES = ["squared", "absolute"]
programs = pytest.mark.parametrize(
    "program", [(loss, level) for level in ("lam", "eps") for loss in LOSSES], ids="-".join
)


def data(n, p, shared=0.0):
    rng = np.random.default_rng([n, p])
    X = np.sqrt(1 - shared) * rng.normal(size=(n, p)) + np.sqrt(shared) * rng.normal(size=(n, 1))
    return X, X[:, :5] @ [3, -2, 2, 1, -1] + 0.3 * rng.normal(size=n)


def build(program, X, y, share=0.3, **options):
    loss, level = program
    kind = OWLProblem if level == "lam" else ConstrainedOWLProblem
    problem = kind(X, y, reference.bh_weights(X.shape[1]), 1.0, loss, **options)
    return replace(problem, **{level: share * fast.lam_max(problem)})


def certified(problem, **options):
    solution = fast.solve(problem, **options)
    assert solution.converged
    assert problem.gap(solution.coef, solution.dual) == pytest.approx(solution.gap, abs=1e-10)
    assert solution.gap <= options.get("tol", 1e-9)
    assert solution.objective == pytest.approx(problem.objective(solution.coef), rel=1e-9)
    return solution


def assert_same(coef, expected, tol=1e-7):
    np.testing.assert_allclose(coef, expected, rtol=0, atol=tol * np.abs(expected).max())


@pytest.mark.parametrize(
    ("v", "weights", "expected"),
    [
        ([9, -5, 2], [3, 2, 1], [6, -3, 1]),
        ([1, -7, 4], [3, 2, 1], [0, -4, 2]),
        ([5, -4.5, 0.2], [2, 1, 0.5], [3.25, -3.25, 0]),
        ([4, 4, 1], [4.5, 1.5, 1.5], [1, 1, 0]),
        ([3, -1, 0.5], [1, 0, 0], [2, -1, 0.5]),
        ([5, 4, 1], [3, 2, 1], [2, 2, 0]),  # a tie and a zero with no room to spare
    ],
)
@pytest.mark.parametrize("unit", [1, 1e-6, 1e8])
def test_orthogonal_designs_give_the_prox_with_its_exact_pattern(v, weights, expected, unit):
    v, weights, expected = (unit * np.array(values) for values in (v, weights, expected))
    rotation = np.linalg.qr(data(3, 5)[0])[0]
    for X in (np.eye(3), rotation):
        coef = certified(OWLProblem(X, X @ v, weights)).coef
        assert_same(coef, expected, 1e-12)
        assert np.array_equal(coef == 0, expected == 0)
        assert len(fast.clusters(coef)) == len(fast.clusters(expected))
    assert_same(certified(OWLProxProblem(v, weights)).coef, expected, 1e-14)


def test_large_units():
    X, weights = 1e8 * np.array([[1, 0], [0, 1], [1, 1]]), [0.6e8, 0.3e8]
    assert_same(certified(OWLProblem(X, [1, 2, 4], weights)).coef, [4e-8 / 3, 61e-8 / 30], 1e-12)


def test_the_intercept_is_not_penalised():
    solution = certified(OWLProblem([[10], [11], [12]], [7, 9, 11], [1], fit_intercept=True))
    assert (solution.coef[0], solution.intercept) == pytest.approx((1.5, -7.5))


def test_lam_max_uses_every_entry():
    assert fast.lam_max(OWLProblem(np.eye(3), [4, 4, 1], [3, 1, 1])) == 2
    assert fast.lam_max(OWLProxProblem([4, 4, 1], [3, 1, 1])) == 2


@programs
@pytest.mark.parametrize("fit_intercept", [False, True])
@pytest.mark.parametrize("rounded", [False, True], ids=["continuous", "tied"])
def test_lam_max_is_where_the_model_empties(program, fit_intercept, rounded):
    X, y = data(20, 8)
    y = np.round(y / 4) if rounded else y
    assert not certified(build(program, X, y, 1 + 1e-4, fit_intercept=fit_intercept)).coef.any()
    assert certified(build(program, X, y, 1 - 1e-4, fit_intercept=fit_intercept)).coef.any()


@programs
@pytest.mark.parametrize("shape", [(200, 5000, 0.0), (60, 400, 0.998), (3000, 60, 0.9)], ids=str)
def test_large_and_strongly_correlated_problems_are_certified(program, shape):
    assert certified(build(program, *data(*shape), 0.2, fit_intercept=True)).coef.any()


@programs
def test_coefficients_match_the_oracle_on_nearly_equal_columns(program):
    problem = build(program, *data(20, 30, 0.998), 0.05)
    assert_same(certified(problem).coef, reference.solve(problem).coef)


@programs
@pytest.mark.parametrize(("x_unit", "y_unit"), [(1e-8, 1e8), (1e8, 1e-8), (1e-30, 1e-30)])
def test_answers_do_not_depend_on_units(program, x_unit, y_unit):
    X, y = data(20, 30)
    scaled = certified(build(program, X * x_unit, y * y_unit)).coef
    assert_same(scaled * x_unit / y_unit, certified(build(program, X, y)).coef)


@programs
def test_column_means_move_only_the_intercept(program):
    X, y = data(41, 300)
    plain = certified(build(program, X, y, fit_intercept=True))
    for shifted in (X + 1e5, sparse.csr_array(X + 1e5)):
        moved = certified(build(program, shifted, y - 7, fit_intercept=True))
        assert_same(moved.coef, plain.coef)
        assert moved.intercept == pytest.approx(plain.intercept - 7 - 1e5 * moved.coef.sum())


@programs
def test_sample_weights_repeat_rows(program):
    X, y = data(30, 40)
    counts = np.arange(30) % 4
    weighted = build(program, X, y, fit_intercept=True, sample_weight=counts)
    repeated = build(program, X.repeat(counts, 0), y.repeat(counts), fit_intercept=True)
    assert_same(certified(weighted).coef, certified(repeated).coef)


@pytest.mark.parametrize("program", [("squared", "lam"), ("absolute", "lam")], ids="-".join)
def test_a_working_set_that_stays_sparse_gives_the_dense_answer(program):
    rng = np.random.default_rng(0)
    X = sparse.random_array((3000, 200), density=0.02, rng=rng, format="csc")
    y = X @ rng.normal(size=200) + 5 + rng.normal(size=3000)
    options = {"fit_intercept": True, "sample_weight": rng.uniform(0.5, 2, 3000)}
    expected = certified(build(program, X.toarray(), y, 0.1, **options)).coef
    assert_same(certified(build(program, X, y, 0.1, **options)).coef, expected, 1e-6)


@programs
def test_paths_and_warm_starts_give_the_cold_answers(program):
    problem = build(program, *data(40, 300), fit_intercept=True)
    levels = fast.lam_max(problem) * np.array([1.2, 0.7, 0.3, 0.1, 0.5, 1.2])
    for level, warm in zip(levels, fast.path(problem, levels), strict=True):
        single = replace(problem, **{program[1]: level})
        cold = certified(single)
        assert_same(warm.coef, cold.coef)
        assert single.gap(warm.coef, warm.dual) <= 1e-9
        for start in (cold, np.ones(300)):
            assert_same(certified(single, start=start).coef, cold.coef)


@pytest.mark.parametrize("loss", LOSSES)
def test_eps_zero_recovers_a_sparse_signal_exactly(loss):
    X, signal = data(60, 200)[0], np.zeros(200)
    signal[[3, 50, 77]] = 2, -2, 1
    coef = certified(ConstrainedOWLProblem(X, X @ signal, np.linspace(2, 1, 200), 0, loss)).coef
    assert_same(coef, signal, 1e-10)
    assert [list(cluster.members) for cluster in fast.clusters(coef)] == [[3, 50], [77]]


@pytest.mark.parametrize("loss", LOSSES)
def test_eps_is_feasible_down_to_the_least_residual_and_no_further(loss):
    X, y = data(25, 6)
    best = reference.solve(OWLProblem(X, y, np.ones(6), 1e-5, loss)).coef
    best = np.linalg.lstsq(X, y)[0] if loss == "squared" else best
    order = 2 if loss == "squared" else 1
    least = np.mean(np.abs(y - X @ best) ** order) ** (1 / order)
    problem = ConstrainedOWLProblem(X, y, reference.bh_weights(6), least, loss)
    assert_same(certified(problem).coef, best, 1e-6)
    for share in (0, 1 - 1e-6):
        with pytest.raises(reference.InfeasibleError, match=r"eps=.* is infeasible"):
            fast.solve(replace(problem, eps=share * least))


@programs
def test_stopping_short_warns_and_reports_a_true_gap(program):
    problem = build(program, *data(40, 300), 0.05)
    with pytest.warns(fast.ConvergenceWarning, match="max_iter"):
        solution = fast.solve(problem, max_iter=3)
    assert not solution.converged
    assert solution.n_iter <= 3
    assert problem.gap(solution.coef, solution.dual) <= solution.gap * (1 + 1e-9)


def test_the_callers_arrays_are_left_alone():
    X, y = data(40, 300)
    arrays = [X, y, reference.bh_weights(300), np.linspace(1, 2, 40), np.ones(300)]
    before = [array.copy() for array in arrays]
    problem = OWLProblem(*arrays[:3], fit_intercept=True, sample_weight=arrays[3])
    fast.solve(problem, start=arrays[4])
    for array, copy in zip(arrays, before, strict=True):
        assert array.flags.writeable
        assert np.array_equal(array, copy)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"tol": -1}, "tol"),
        ({"max_iter": 0}, "max_iter"),
        ({"start": [1, 2]}, "start has length"),
        ({"start": [1, np.nan, 0]}, "start contains NaN"),
    ],
)
def test_bad_options_are_named(options, cause):
    with pytest.raises(ValueError, match=cause):
        fast.solve(OWLProblem(np.eye(3), [1, 2, 3], [1, 1, 1]), **options)


@pytest.mark.parametrize(
    ("n", "p"), [pytest.param(3000, 40, id="compressed"), pytest.param(150, 1500, id="mixed")]
)
@pytest.mark.parametrize("unit", [1e-30, 1.0, 1e30])
def test_large_working_sets_keep_full_accuracy_at_any_unit(n, p, unit):
    X, y = data(n, p)
    X[:, 1], X[:, 2] = -X[:, 0], 0.0
    problem = OWLProblem(X * unit, y, reference.bh_weights(p), fit_intercept=True)
    lams = fast.lam_max(problem) * np.geomspace(0.02, 0.002, 8)
    last = replace(problem, lam=lams[-1])
    coef = certified(last).coef
    assert last.gap(coef) < 1e-9
    assert coef[0] == -coef[1] != 0 == coef[2]
    assert_same(fast.path(problem, lams)[-1].coef, coef, 1e-8)


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize("n", [30, 31])
def test_lam_max_gives_exact_zeros_from_any_start(loss, n):
    for seed in range(20):
        rng = np.random.default_rng(seed)
        X, y = rng.normal(size=(n, 40)), rng.normal(size=n)
        problem = OWLProblem(X, y, reference.bh_weights(40), loss=loss, fit_intercept=True)
        lams = fast.lam_max(problem) * np.geomspace(0.1, 1, 5)
        assert not fast.solve(replace(problem, lam=lams[-1])).coef.any()
        if loss == "squared":  # otherwise zero is one of many solutions
            assert not fast.path(problem, lams)[-1].coef.any()
