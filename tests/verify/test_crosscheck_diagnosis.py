"""Every broken solver is caught, and its mistake is named."""

from dataclasses import replace
from fnmatch import fnmatchcase
from itertools import product

import numpy as np
import pytest

from dirtyowl import fast, verify
from dirtyowl.verify.checker.adapter import call
from dirtyowl.verify.checker.files import load_case
from dirtyowl.verify.checker.outcome import Examiner
from dirtyowl.verify.checker.programs import PROGRAMS
from dirtyowl.verify.checker.run import examine_all
from dirtyowl.verify.checker.selection import Selection
from dirtyowl.verify.registry import all_faults

# A fault that is not listed must be caught all the same.
DIAGNOSES = {
    "lasso-for-owl": "lasso",
    "penalty-over-n": "penalty-over-n",
    "penalty-doubled": "penalty-times-2",
    "penalty-ignores-lam": "lam-ignored",
    "constraint-loose": "eps-scaled",
    "design-over-n": "design-scaled",
    "absolute-for-squared": "other-loss",
    "one-copy-kept": "copies-not-tied",
    "weights-by-position": "weights-by-position",
    "early-stop": "stopped-early",
    "rounded-output": "rounded",
    "dirty-levels-swapped": "levels-swapped",
    "dirty-lost-1-over-n": "penalty-over-n",
    "dirty-extra-1-over-n": "penalty-times-n",
    "dirty-penalty-doubled": "penalty-times-2",
    "dirty-group-part-dropped": "no-group-part",
    "dirty-wrong-inner-norm": "other-norm",
    "dirty-soft-thresholding": "convex-penalty",
    "dirty-diagonal-penalised": "penalised-diagonal",
    "dirty-early-stop": "stopped-early",
}
BROKEN = [fault for fault in all_faults() if fault.solve]
SOME = [
    "tall",
    "tall-l2",
    "tall-linf",
    "wide*",
    "many-digits",
    "dup*",
    "penalty-small*",
    "spectra*",
]


def run(solver, program, **options):
    """A check that shrinks and saves nothing."""
    chosen = PROGRAMS[program]
    examiner = Examiner(chosen, lambda case: call(solver, chosen, case.problem), 1e-6)
    return examine_all(examiner, Selection(program, **options).cases(), "solver")


def some(program, penalty="l1"):
    ids = [case.id for case in Selection(program, penalty=penalty).cases()]
    return [name for name in ids if any(fnmatchcase(name, glob) for glob in SOME)]


def runs(fault):
    """A few cases of each program that the fault breaks, and only then all of them."""
    names = [name for name in PROGRAMS if issubclass(PROGRAMS[name].kind, fault.breaks)]
    for thorough, penalty, name in product((False, True), ("l1", "mcp", "scad"), names):
        if penalty == "l1" or "dirty" in name:
            options = {"extras": "all"} if thorough else {"only": some(name, penalty)}
            yield run(fault.solve, name, penalty=penalty, **options)


@pytest.mark.parametrize("fault", BROKEN, ids=lambda fault: fault.id)
def test_each_broken_solver_of_the_suite_is_caught(fault):
    wrong = (result for result in runs(fault) if any(each.grades for each in result.failures))
    result = next(wrong, None)
    assert result is not None
    if fault.id in DIAGNOSES:
        assert [diagnosis.id for diagnosis in result.diagnoses] == [DIAGNOSES[fault.id]]


def test_the_listed_faults_exist():
    assert set(DIAGNOSES) <= {fault.id for fault in BROKEN}


def right(problem, **changes):
    return fast.solve(replace(problem, **changes)).coef


def reversed_prox(v, weights):
    ranks = np.argsort(np.argsort(-np.abs(v)))
    return np.sign(v) * np.maximum(np.abs(v) - weights[::-1][ranks], 0)


def reversed_descent(problem):
    X, coef = problem.X, np.zeros(problem.weights.size)
    step = 1 / np.linalg.norm(X, 2) ** 2
    for _ in range(500):
        moved = coef + step * X.T @ (problem.y - X @ coef)
        coef = reversed_prox(moved, step * problem.lam * problem.weights)
    return coef


def standardised(problem):
    spreads = problem.X.std(axis=0, ddof=1)
    return right(problem, X=problem.X / spreads, fit_intercept=True) / spreads


def left_sorted(problem):
    return np.sign(problem.v) * np.sort(np.abs(right(problem)))[::-1]


def sorted_twice(problem):
    order = np.argsort(-np.abs(problem.v))
    return np.sign(problem.v) * np.abs(right(problem))[order][order]


def on_correlations(problem):
    roots = np.sqrt(np.diag(problem.S))
    return right(problem, covariance=problem.S / np.outer(roots, roots))


def absolute_threshold(problem):
    coef = right(problem)
    return np.where(np.abs(coef) < 1e-4, 0.0, coef)


def over_root_n(problem):
    return right(problem, eps=problem.eps / np.sqrt(problem.y.size))


@pytest.mark.parametrize(
    ("program", "only", "solver", "diagnosis"),
    [
        ("owl-squared", "tall", lambda p: right(p, lam=p.lam * p.y.size / 10), "penalty-scaled"),
        ("owl-squared", "penalty-*", lambda p: right(p, lam=p.lam * p.y.size), "penalty-times-n"),
        ("owl-absolute", "tall", lambda p: right(p, lam=p.lam / 2), "penalty-over-2"),
        ("owl-squared", "tall", reversed_descent, "weights-reversed"),
        ("owl-prox", "wide", lambda p: reversed_prox(p.v, p.weights), "weights-reversed"),
        ("owl-prox", "wide", left_sorted, "sort-not-undone"),
        ("owl-prox", "wide", sorted_twice, "sort-not-undone"),
        ("owl-squared", "tall", lambda p: right(p, fit_intercept=True), "hidden-intercept"),
        ("owl-squared", "intercept", lambda p: right(p, fit_intercept=False), "intercept-ignored"),
        ("dirty", "sample*", lambda p: right(p, sample_weight=None), "sample-weight-ignored"),
        ("dirty", "radius", lambda p: right(p, radius=None), "radius-ignored"),
        ("owl-squared", "tall", standardised, "standardised"),
        ("dirty", "tall-l2", standardised, "standardised"),
        ("owl-constrained-squared", "wide", over_root_n, "eps-over-n"),
        ("owl-squared", "tall", lambda p: -right(p), "negated"),
        ("owl-squared", "tall", lambda p: 1.01 * right(p), "answer-scaled"),
        ("owl-squared", "tall", lambda p: right(p).round(2), "rounded"),
        ("owl-squared", "tall-y-tiny", absolute_threshold, "units"),
        ("dirty-multitask", "tall-l2", lambda p: right(p).T, "transposed"),
        ("dirty-multitask", "as-many-*", lambda p: right(p).T, "transposed"),
        ("dirty-graphical", "tall-l2", lambda p: np.linalg.inv(right(p)), "inverted"),
        ("dirty-graphical", "tall-l2", on_correlations, "standardised"),
    ],
)
def test_common_mistakes_are_named(program, only, solver, diagnosis):
    result = run(solver, program, only=only, extras="all")
    assert [each.id for each in result.diagnoses] == [diagnosis]


def test_an_arbitrary_answer_gets_no_diagnosis():
    rng = np.random.default_rng(0)
    result = run(lambda p: rng.normal(size=p.weights.size), "owl-squared", only=some("owl-squared"))
    assert result.counts["fail"] == len(result.outcomes)
    assert result.diagnoses == {}


def test_invariance_compares_two_answers():
    def first_column_dropped(problem):
        return np.append(0.0, right(problem)[1:])

    result = run(first_column_dropped, "owl-squared", only="tall-*-permuted")
    assert ["invariance" in outcome.faults for outcome in result.outcomes] == [True, False]


def doubled(problem):
    return right(problem, lam1=2 * problem.lam1, lam2=2 * problem.lam2)


@pytest.mark.parametrize("program", ["dirty-multitask", "dirty-multitask-graphical"])
def test_a_failure_is_shrunk_saved_and_replayed(program, tmp_path):
    result = verify.crosscheck(doubled, program, only="tall-l2", tier=1e-9, out=tmp_path)
    path = tmp_path / "failures" / f"{program}-tall-l2.json"
    assert f"Replay: dirtyowl replay {path} {__file__}:doubled" in str(result)
    assert max(PROGRAMS[program].axes(load_case(path)[1].problem).values()) <= 2
    assert not verify.replay(path, doubled).passed
    again = verify.replay(path, fast.solve)
    assert (again.passed, again.tier) == (True, 1e-9)


@pytest.mark.parametrize("program", ["owl-squared", "owl-prox", "dirty", "dirty-multitask"])
def test_four_decimals_as_jsonlite_writes_them_fail_the_default_tier(program):
    result = run(lambda problem: right(problem).round(4), program, only="many-digits")
    (diagnosis,) = result.diagnoses
    assert "rounded to 4 decimals" in diagnosis.text
