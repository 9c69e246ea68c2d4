import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.linear_model import Lasso, MultiTaskLasso

from dirtyowl import fast, reference
from dirtyowl.reference import DirtyProblem, MultiTaskDirtyProblem, QuadraticDirtyProblem

INF = np.inf


def draw(n, p, seed=0, shared=0.0):
    rng = np.random.default_rng(seed)
    X = np.sqrt(1 - shared) * rng.normal(size=(n, p)) + np.sqrt(shared) * rng.normal(size=(n, 1))
    return X, X[:, :4] @ rng.normal(2, 0.3, 4) + 4 * X[:, 4 + seed % 5] + 0.3 * rng.normal(size=n)


def single(n=30, p=24, shared=0.0, **options):
    return DirtyProblem(*draw(n, p, 0, shared), np.arange(p) % (p // 4), 1.0, 1.6, **options)


def multi(sizes=(20, 26, 15), p=18, shared=0.0, **options):
    Xs, ys = zip(*(draw(n, p, k, shared) for k, n in enumerate(sizes)), strict=True)
    return MultiTaskDirtyProblem(Xs, ys, 1.0, 1.6, **options)


def quadratic(n=30, shift=0.0, **options):
    X, y = draw(n, 24)
    Q = X.T @ X / n - shift * np.eye(24)
    return QuadraticDirtyProblem(Q, X.T @ y / n, np.arange(24) % 6, 1.0, 1.6, **options)


def at(problem, share):
    lam = share * fast.lam_max(problem)
    return replace(problem, lam1=lam * problem.lam1, lam2=lam * problem.lam2)


def solved(problem, **options):
    solution = fast.solve(problem, **options)
    assert solution.converged
    assert problem.gap(solution.coef, solution.dual) < 2e-9
    assert solution.objective == pytest.approx(problem.objective(solution.coef), rel=1e-9)
    assert_allclose(solution.intercept, problem.intercept(solution.coef), atol=1e-7)
    assert_allclose(solution.sparse + solution.group, solution.coef, rtol=1e-15)
    assert (solution.sparse * solution.group >= 0).all()
    return solution


def row(z, lam1, lam2):
    return MultiTaskDirtyProblem([[[1.0]]] * len(z), [[entry] for entry in z], lam1, lam2, a=2)


def test_equal_penalties_do_not_oscillate():
    assert_allclose(solved(row([3, 0], 1, 1)).coef, [[2, 0]], rtol=1e-12)


def test_second_fit_from_a_warm_start():
    first = solved(row([10, 10], 1, 1.2))
    second = solved(row([10, 10], 1, 0.6), start=first)
    assert_allclose([first.group[0], second.group[0]], [[9.15147] * 2, [9.57574] * 2], atol=1e-5)
    assert not first.sparse.any() and not second.sparse.any()


@pytest.mark.parametrize("build", [single, multi])
@pytest.mark.parametrize("a", [2, 3, INF])
@pytest.mark.parametrize("shared", [0.0, 0.99])
def test_sum_split_and_zeros_are_the_oracles(build, a, shared):
    problem = at(build(a=a, shared=shared, fit_intercept=True), 0.02)
    found, exact = solved(problem), reference.solve(problem)
    for part in ("coef", "sparse", "group"):
        assert_allclose(getattr(found, part), getattr(exact, part), atol=1e-6)
        assert_array_equal(getattr(found, part) != 0, np.abs(getattr(exact, part)) > 1e-9)


def test_limits_are_the_lasso_and_the_multitask_lasso():
    X, y = draw(60, 300)
    Y, tight = np.column_stack([y, y[::-1] + X[:, 0]]), {"tol": 1e-13, "max_iter": 10**5}
    for problem, model, target in [
        (DirtyProblem(X, y, np.arange(300) // 7, 0.1, INF), Lasso(0.1, **tight), y),
        (MultiTaskDirtyProblem(X, Y, 0.4, INF), Lasso(0.4, **tight), Y),
        (MultiTaskDirtyProblem(X, Y, INF, 0.4, a=2), MultiTaskLasso(0.4, **tight), Y),
    ]:
        found = solved(replace(problem, fit_intercept=True))
        assert_allclose(found.coef, model.fit(X, target).coef_.T, atol=1e-8)
        assert not (found.group if problem.lam2 == INF else found.sparse).any()


@pytest.mark.parametrize("build", [single, multi, quadratic])
@pytest.mark.parametrize("penalty", ["l1", "mcp"])
def test_lam_max_is_where_the_first_coefficient_enters(build, penalty):
    problem = build(penalty=penalty)
    assert not solved(at(problem, 1.0)).coef.any()
    assert solved(at(problem, 0.999)).coef.any()


@pytest.mark.parametrize("build", [single, multi, quadratic])
@pytest.mark.parametrize("scale", [1e-8, 1e8])
def test_convex_answers_do_not_depend_on_units(build, scale):
    problem = build()
    if build is quadratic:
        scaled = replace(problem, Q=scale**2 * problem.Q, b=scale * problem.b)
    elif build is multi:
        scaled = replace(problem, Xs=[scale * X for X in problem.Xs])
    else:
        scaled = replace(problem, X=scale * problem.X)
    assert_allclose(
        scale * solved(at(scaled, 0.05)).coef, solved(at(problem, 0.05)).coef, atol=1e-8
    )


def test_paths_and_grids_are_the_separate_solutions():
    problem, lams, ratios = multi(p=200, a=2), [2.0, 0.1, 0.5], [0.8, 1.4, INF]
    for ratio, path in zip(ratios, fast.path_grid(problem, lams, ratios), strict=True):
        for lam, found in zip(lams, path, strict=True):
            alone = solved(replace(problem, lam1=lam, lam2=ratio * lam))
            assert_allclose(found.coef, alone.coef, atol=1e-8)
    groups_only = replace(problem, lam1=INF)
    assert_allclose(fast.path(groups_only, [1.6])[0].coef, solved(groups_only).coef, atol=1e-8)


def test_weights_act_as_repeated_rows():
    problem, rng = at(multi(fit_intercept=True), 0.1), np.random.default_rng(0)
    counts = [rng.integers(0, 4, y.size) for y in problem.ys]
    Xs = [X.repeat(c, axis=0) for X, c in zip(problem.Xs, counts, strict=True)]
    ys = [y.repeat(c) for y, c in zip(problem.ys, counts, strict=True)]
    weighted = solved(replace(problem, sample_weight=counts))
    assert_allclose(weighted.coef, solved(replace(problem, Xs=Xs, ys=ys)).coef, atol=1e-8)


@pytest.mark.parametrize("share_design", [False, True])
def test_large_sparse_and_dense_tasks_agree(share_design):
    rng = np.random.default_rng(0)
    Xs = [rng.normal(size=(n, 2600)) * (rng.random((n, 2600)) < 0.05) for n in (200, 90)]
    Xs[0][:, 3] = 1e4 + rng.normal(size=200)
    Xs = Xs[:1] * 2 if share_design else Xs
    ys = [X[:, :8] @ rng.normal(size=8) + 0.1 * rng.normal(size=len(X)) for X in Xs]
    dense = at(MultiTaskDirtyProblem(Xs, ys, 1.0, 1.3, a=2, fit_intercept=True), 0.05)
    stored = sparse.csr_array(Xs[0]) if share_design else [sparse.csr_array(Xs[0]), Xs[1]]
    assert_allclose(solved(replace(dense, Xs=stored)).coef, solved(dense).coef, atol=1e-8)


def test_memory_follows_the_input():
    rng = np.random.default_rng(0)
    X = sparse.random_array((2000, 5000), density=0.002, rng=rng, format="csc")
    Y = X[:, :5] @ rng.normal(size=(5, 4))
    problem = at(MultiTaskDirtyProblem(X, Y, 1.0, 1.5, fit_intercept=True), 0.3)
    solved(problem)
    tracemalloc.start()
    fast.solve(problem)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8e6  # one dense copy of X takes 8e7 bytes


@pytest.mark.parametrize("penalty", ["scad", "mcp"])
@pytest.mark.parametrize("a", [2, INF])
def test_strong_signals_are_fitted_without_bias(penalty, a):
    problem = replace(multi((60, 70, 80), 100, a=a, penalty=penalty), lam1=0.2, lam2=0.3)
    found, support = solved(problem), np.zeros((100, 3), bool)
    support[:4] = support[[4, 5, 6], [0, 1, 2]] = True
    assert_allclose(found.coef, reference.fit_on_support(problem, support), atol=1e-8)
    assert_array_equal(found.coef != 0, support)
    assert_array_equal(found.group.any(axis=1), np.arange(100) < 4)


@pytest.mark.parametrize("scale", [1e-6, 0.2, 1.0, 1e3])
@pytest.mark.parametrize(("penalty", "a"), [("scad", 2), ("mcp", INF)])
def test_non_convex_answers_are_stationary_at_any_scale_of_x(penalty, a, scale):
    problem = single(20, 40, 0.9, a=a, penalty=penalty)
    problem = at(replace(problem, X=scale * problem.X), 0.02)
    found = solved(problem)
    assert_allclose(found.group, problem.split(found.coef)[1], atol=1e-7 / scale)


@pytest.mark.parametrize("build", [single, quadratic])
@pytest.mark.parametrize(("a", "eta"), [(2, None), (2, (1.0, INF)), (INF, (1.0, 2.5))])
@pytest.mark.parametrize("radius", [1.0, 100.0])
def test_radius_gives_the_oracles_answer(build, a, eta, radius):
    problem = replace(at(build(a=a), 0.1), radius=radius, eta=eta)
    assert_allclose(solved(problem).coef, reference.solve(problem).coef, atol=1e-6)


def test_radius_binds_a_non_convex_problem_from_an_infeasible_start():
    problem = replace(at(single(penalty="scad"), 0.1), radius=2.0)
    found = solved(problem, start=np.full(24, 5.0))
    assert problem.side_norm.value(found.coef) == pytest.approx(2.0)


def test_indefinite_loss_stays_within_its_radius():
    problem = at(quadratic(15, 0.4, radius=30.0, eta=(1.0, 1.6)), 0.05)
    assert problem.side_norm.value(solved(problem).coef) == pytest.approx(30.0)


@pytest.mark.parametrize("n", [12, 30])
def test_gram_form_is_the_regression(n):
    assert_allclose(
        solved(at(quadratic(n), 0.05)).coef, solved(at(single(n), 0.05)).coef, atol=1e-7
    )


def test_unbounded_quadratics_are_refused():
    problem = QuadraticDirtyProblem(np.ones((2, 2)), [3.0, 1.0], [0, 1], 1.1, INF)
    assert_allclose(solved(problem).coef, [1.9, 0.0])
    for changes in ({"lam1": 0.9}, {"penalty": "mcp"}):
        with pytest.raises(reference.UnboundedError, match="unbounded"):
            fast.solve(replace(problem, **changes))


@pytest.mark.parametrize("penalty", ["l1", "scad"])
@pytest.mark.parametrize(
    ("X", "y"),
    [
        ([[1, 2, 3]], [4]),
        ([[1], [2], [4]], [1, 2, 3]),
        (np.zeros((3, 2)), [1, 2, 3]),
        (np.eye(3, dtype=np.float32), [5, 5, 5]),
        ([[1, 1, -1], [2, 2, -2], [4, 4, -4]], [1, 2, 3]),
    ],
)
@pytest.mark.parametrize("fit_intercept", [False, True])
def test_degenerate_data(X, y, penalty, fit_intercept):
    labels, options = ["b", "a", "b"][: len(X[0])], {"penalty": penalty, "a": 2}
    solved(DirtyProblem(X, y, labels, 0.1, 0.12, fit_intercept=fit_intercept, **options))
    solved(MultiTaskDirtyProblem([X], [y], 0.1, 0.12, fit_intercept=fit_intercept, **options))


@pytest.mark.parametrize("penalty", ["l1", "mcp"])
def test_stopping_short_warns_and_reports_the_true_gap(penalty):
    problem = at(multi(penalty=penalty), 0.02)
    with pytest.warns(fast.ConvergenceWarning):
        found = fast.solve(problem, max_iter=6)
    assert found.n_iter <= 6 and not found.converged
    assert problem.gap(found.coef, found.dual) <= found.gap * (1 + 1e-9)


def test_bad_arguments_name_their_cause():
    with pytest.raises(ValueError, match="start has shape"):
        fast.solve(multi(), start=np.zeros((3, 18)))
    with pytest.raises(ValueError, match="lam"):
        fast.path(multi(), [1.0, 0.0])
    with pytest.raises(ValueError, match="ratio"):
        fast.path_grid(multi(), [1.0], [-1.0])
    with pytest.raises(TypeError, match="dirty"):
        fast.path_grid(reference.OWLProxProblem([1.0], [1.0]), [1.0], [1.0])


@pytest.mark.parametrize("penalty", ["l1", "mcp"])
def test_a_quadratic_larger_than_its_working_set_is_the_regression(penalty):
    regression = at(single(400, 160, shared=0.9, penalty=penalty), 0.01)
    X, y = regression.X, regression.y
    levels = {name: getattr(regression, name) for name in ("groups", "lam1", "lam2", "penalty")}
    coef = solved(QuadraticDirtyProblem(X.T @ X / 400, X.T @ y / 400, **levels)).coef
    assert regression.gap(coef) < 1e-8
