"""The cases, and the grades: right answers of every kind pass, and hidden errors do not."""

from dataclasses import replace

import numpy as np
import pytest

from dirtyowl import fast, reference, verify
from dirtyowl.verify.checker.answer import Answer
from dirtyowl.verify.checker.case import FAMILIES, Case
from dirtyowl.verify.checker.files import load_case, save_replay
from dirtyowl.verify.checker.judge import TIERS, Judge
from dirtyowl.verify.checker.programs import PROGRAMS
from dirtyowl.verify.checker.selection import Selection, unasked


def case_of(program, name, **options):
    (case,) = Selection(program, only=[name], **options).cases()
    return case


def failed(program, case, coef, tier=1e-6, **parts):
    grades = Judge(PROGRAMS[program], case, tier).grade(Answer(np.asarray(coef), **parts))
    return {grade.name for grade in grades if not grade.passed}


@pytest.mark.parametrize("program", PROGRAMS)
def test_fast_passes_every_case_at_the_tightest_tier(program):
    result = verify.crosscheck(fast.solve, program, tier=1e-9, extras="all")
    assert result.passed, str(result)
    assert result.counts["pass"] == len(result.outcomes) >= 40


@pytest.mark.parametrize("program", PROGRAMS)
def test_the_oracle_passes_with_its_dual_and_declines_only_the_large_case(program):
    result = verify.crosscheck(reference.solve, program, tier=1e-9, only=["wide*", "large"])
    assert result.passed
    assert {grade.name for grade in result.outcomes[0].grades} >= {"objective", "dual"}
    assert result.outcomes[-1].status == ("pass" if program == "owl-prox" else "unsupported")


@pytest.mark.parametrize("penalty", ["scad", "mcp"])
@pytest.mark.parametrize("program", [name for name in PROGRAMS if "dirty" in name])
def test_a_non_convex_answer_is_judged_by_stationarity(program, penalty):
    result = verify.crosscheck(fast.solve, program, penalty=penalty, only="tall-l*")
    assert result.passed, str(result)
    case = case_of(program, "tall-l2", penalty=penalty)
    coef = fast.solve(case.problem).coef
    assert failed(program, case, np.where(coef == 0, 1e-12, coef)) == set()
    assert failed(program, case, 1.001 * coef) == {"stationarity"}


@pytest.mark.parametrize("program", PROGRAMS)
def test_ids_are_stable_and_ordered_and_the_default_cases_are_plain(program):
    first, second = (Selection(program, seed).cases() for seed in (0, 1))
    ids = [case.id for case in first]
    assert ids == [case.id for case in second]
    assert len(set(ids)) == len(ids)
    ranks = [FAMILIES.index(case.family) for case in first]
    assert ranks == sorted(ranks)
    assert {case.family for case in first} == set(FAMILIES) - {"extra"}
    assert not any(unasked(case.problem, ()) for case in first)
    assert not np.array_equal(first[-1].optimum, second[-1].optimum)


@pytest.mark.parametrize(
    ("program", "name", "answer"),
    [
        ("owl-prox", "orthogonal", [6, -3, 1]),
        ("owl-prox", "unsorted", [0, -4, 2]),
        ("owl-squared", "tie-and-zero", [3.25, -3.25, 0]),
        ("owl-squared", "joint-entry", [1, 1, 0]),
        ("owl-squared", "top-weight-only", [2, -1, 0.5]),
        ("owl-squared", "small-units", [6e-6, -3e-6, 1e-6]),
        ("owl-squared", "large-units", [4e-8 / 3, 61e-8 / 30]),
        ("dirty", "one-group", [10 - 1.2 / np.sqrt(2)] * 2),
        ("dirty-multitask", "either-part", [[2, 0], [0, 0]]),
        ("dirty-graphical", "singular", np.linalg.inv([[1, 0.99], [0.99, 1]])),
        ("dirty-graphical", "large-units", np.array([[4, -2], [-2, 4]]) / 3e8),
    ],
)
def test_closed_forms(program, name, answer):
    np.testing.assert_allclose(case_of(program, name).optimum, answer, rtol=1e-10)


@pytest.mark.parametrize("program", PROGRAMS)
def test_dust_is_zero_and_a_replay_file_holds_the_same_problem(program, tmp_path):
    for case in Selection(program, extras="all").cases():
        dusty = np.where(case.optimum == 0, 1e-12, case.optimum)
        assert failed(program, case, dusty, 1e-9) == set(), case.id
        if case.family in ("extra", "shape"):
            save_replay(tmp_path / "case.json", PROGRAMS[program], case, 1e-3)
            _, loaded, tier = load_case(tmp_path / "case.json")
            assert tier == 1e-3
            assert loaded.problem.objective(dusty) == pytest.approx(case.problem.objective(dusty))


def test_any_point_of_a_solution_set_passes():
    case = case_of("owl-squared", "lasso-on-duplicates")
    vertex = case.optimum.copy()
    vertex[[2, 7]] = vertex[[2, 7]].sum() * np.array([0.2, 0.8])
    assert np.abs(vertex - case.optimum).max() > 0.1
    assert failed("owl-squared", case, vertex * (1 + 1e-4)) == set()
    # Even where a case was wrongly thought to have one solution.
    assert failed("owl-squared", replace(case, unique=True), vertex, 1e-9) == set()


@pytest.mark.parametrize("tier", TIERS)
def test_the_tier_bounds_the_excess_and_the_infeasibility(tier):
    case = case_of("owl-constrained-absolute", "tall")
    slack = replace(case.problem, eps=case.problem.eps + 3 * tier * np.abs(case.problem.y).mean())
    assert "feasibility" in failed("owl-constrained-absolute", case, fast.solve(slack).coef, tier)
    prox = Case("one", "closed form", reference.OWLProxProblem([1.0, 0.0], [2.0, 2.0]))
    assert failed("owl-prox", prox, [0, tier / 8], tier) == set()
    assert "objective" in failed("owl-prox", prox, [0, tier / 2], tier)


def test_a_small_excess_does_not_hide_a_wrong_model():
    case = case_of("owl-squared", "tall")
    assert failed("owl-squared", case, case.optimum * (1 + 4e-4)) == {"coefficients"}
    assert failed("owl-squared", case, case.optimum * (1 + 2e-5)) == set()
    # The optimum is (0.9999, 0.9999, 0), and its tie and its zero are cheap to break.
    problem = reference.OWLProxProblem([2.0, 2.0, 1.0], [1.0002, 1.0, 1.0])
    edge = Case("edge", "closed form", problem)
    assert failed("owl-prox", edge, [1.0001, 0.9997, 0]) == {"clusters"}
    assert failed("owl-prox", edge, [0.9997, 0.9997, 2.5e-4]) == {"support"}


def test_a_gap_within_the_tier_excuses_the_coefficients():
    # With one coefficient the gap, like the excess, is the square of its error.
    case = Case("one", "closed form", reference.OWLProxProblem([2.0], [1.0]))
    assert case.problem.gap([1.001]) < 1e-6 < case.problem.gap([1.002])
    assert failed("owl-prox", case, [1.001]) == set()
    assert "coefficients" in failed("owl-prox", case, [1.002])


def test_coefficients_get_the_room_that_conditioning_needs():
    def allowed(name):
        case = case_of("owl-squared", name)
        grades = Judge(PROGRAMS["owl-squared"], case, 1e-6).grade(Answer(case.optimum))
        return next(grade.allowed for grade in grades if grade.name == "coefficients")

    assert allowed("tall") < 3e-4
    assert allowed("spectra") > 1e-3


def test_the_split_is_graded():
    case = case_of("dirty", "both-parts")
    coef = case.optimum
    sparse, group = case.problem.split(coef)
    assert sparse.any()
    assert failed("dirty", case, coef, sparse=sparse, group=group) == set()
    assert failed("dirty", case, coef, sparse=group, group=sparse) == {"split cost", "split"}
    assert "sum of parts" in failed("dirty", case, coef, sparse=sparse, group=1.01 * group)
    tie = case_of("dirty", "either-part")
    for share in (0.0, 0.3, 1.0):
        parts = {"sparse": share * tie.optimum, "group": (1 - share) * tie.optimum}
        assert failed("dirty", tie, tie.optimum, **parts) == set()


@pytest.mark.parametrize("program", [name for name in PROGRAMS if "graphical" not in name])
def test_a_dual_point_may_be_loose_but_not_infeasible_or_backwards(program):
    case = Selection(program, only="tall*").cases()[0]
    dual = fast.solve(case.problem).dual
    for factor, faults in ((0.0, set()), (0.5, set()), (3.0, {"dual"}), (-1.0, {"dual"})):
        scaled = [factor * u for u in dual] if isinstance(dual, list) else factor * dual
        assert failed(program, case, case.optimum, dual=scaled) == faults


def test_a_precision_must_be_symmetric_and_definite_and_its_dual_keep_the_variances():
    case = case_of("dirty-graphical", "two-variables")
    skew = 1e-4 * np.array([[0, 1], [-1, 0]])
    assert "feasibility" in failed("dirty-graphical", case, case.optimum + skew)
    assert "objective" in failed("dirty-graphical", case, -case.optimum)
    assert failed("dirty-graphical", case, case.optimum, dual=case.optimum) == {"dual"}


def test_an_oracle_without_a_certificate_does_not_fail_the_solver(monkeypatch):
    def uncertified(problem):
        raise reference.CertificationError("too ill-conditioned")

    monkeypatch.setattr(reference, "solve", uncertified)
    result = verify.crosscheck(fast.solve, "owl-prox", seed=987, only="tall")
    assert (result.counts["unjudged"], result.failures, result.passed) == (1, [], False)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"program": "owl"}, "owl-squared"),
        ({"tier": 1e-5}, "tier"),
        ({"seed": -1}, "seed"),
        ({"penalty": "scad"}, "dirty programs"),
        ({"extras": ["intercepts"]}, "sample-weight"),
        ({"only": ["nothing"]}, "no case matches"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(ValueError, match=message):
        verify.crosscheck(fast.solve, **{"program": "owl-prox"} | options)
