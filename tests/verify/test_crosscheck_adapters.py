"""Solvers that misbehave, and the ways into the checker from pytest."""

import os
import re
import sys
import warnings
from pathlib import Path

import numpy as np
import pytest

from dirtyowl import fast, verify
from dirtyowl.verify.checker.selection import Selection

pytest_plugins = ["pytester"]
GUIDE = Path(__file__).parents[2] / "docs" / "crosscheck.md"


class Unprintable(Exception):
    def __str__(self):
        raise RuntimeError


def throw(error):
    raise error


def then_right(action):
    def solver(problem):
        coef = fast.solve(problem).coef
        action(problem)
        return coef

    return solver


@pytest.mark.parametrize(
    ("misdeed", "line"),
    [
        (lambda p: 1 / 0, "raised ZeroDivisionError: division by zero"),
        (lambda p: sys.exit(0), "raised SystemExit"),
        (lambda p: throw(Unprintable()), "Unprintable"),
        (lambda p: throw(ValueError("\x1b[2J\n" + "x" * 10**5)), r"ValueError: \x1b[2J xxx"),
        (lambda p: None, "returned None"),
        (lambda p: np.full(3, np.nan), "contains NaN"),
        (lambda p: np.full(3, np.inf), "contains infinity"),
        (lambda p: np.full(3, 1e200), "diverged"),
        (lambda p: np.full(3, 1e99), "objective"),
        (lambda p: np.ones(3) * 1j, "not complex"),
        (lambda p: np.ones(2), "has shape (2,), but must have shape (3,)"),
        (lambda p: np.ones((3, 1)), "has shape (3, 1)"),
        (lambda p: (np.ones(3), 1.0), "ragged"),
        (lambda p: "text", "is a str"),
        (lambda p: {"beta": np.ones(3)}, "no coef, only ['beta']"),
        (lambda p: {"coef": np.ones(3), "dual": [1.0]}, "dual has shape (1,)"),
        (then_right(lambda p: p.X.fill(0)), "changed its input: X"),
        (then_right(lambda p: print("iteration 1")), "permits it): iteration 1"),
        (then_right(lambda p: os.write(1, b"from C \xff")), "from C"),
    ],
)
def test_a_misdeed_fails_its_case_alone(misdeed, line, tmp_path, capfd):
    def solver(problem):
        return misdeed(problem) if problem.y[0] == 9 else fast.solve(problem)

    result = verify.crosscheck(solver, "owl-squared", only=["orthogonal", "tall"], out=tmp_path)
    assert [outcome.status for outcome in result.outcomes] == ["fail", "pass"]
    assert line in str(result)
    assert len(str(result)) < 2000
    assert capfd.readouterr() == ("", "")
    assert Selection("owl-squared").cases()[0].problem.X.any()


def test_warnings_and_permitted_output_are_notes():
    solver = then_right(lambda p: (warnings.warn("slow", stacklevel=1), print("done")))
    result = verify.crosscheck(solver, "owl-prox", only="tall", allow_output=True)
    assert result.passed
    assert result.outcomes[0].attempt.notes == ("UserWarning: slow", "printed: done")


def test_an_interrupt_ends_the_run():
    with pytest.raises(KeyboardInterrupt):
        verify.crosscheck(lambda p: throw(KeyboardInterrupt()), "owl-prox")


def test_a_run_that_checked_nothing_does_not_pass():
    result = verify.crosscheck(lambda p: throw(verify.Unsupported("no prox")), "owl-prox")
    assert not result
    assert not result.failures
    assert re.search(r"Unsupported \(\d+ cases\): no prox\nNOTHING CHECKED", str(result))


def test_the_guides_first_example_passes():
    module = {}
    exec(re.findall(r"```python\n(.*?)```", GUIDE.read_text("utf-8"), re.DOTALL)[0], module)
    assert module["result"].passed, str(module["result"])


ADAPTER = """
from dirtyowl import fast, verify

def solve(problem):
    if getattr(problem, "loss", "") == "absolute":
        raise verify.Unsupported("squared loss only")
    return fast.solve(problem).coef

def zero(problem):
    return 0 * solve(problem)

def blunt(problem):
    return solve(problem) + 1e-3 * problem.weights
"""


@pytest.fixture
def pytest_run(pytester, monkeypatch):
    """pytest in this process, which keeps the modules that it imports: some load only once."""
    monkeypatch.setattr("_pytest.pytester.SysModulesSnapshot.restore", lambda self: None)
    pytester.makepyfile(adapter=ADAPTER)
    pytester.syspathinsert()
    return pytester.runpytest_inprocess


def test_expected_failures_are_strict_and_unsupported_cases_skip(pytester, pytest_run):
    pytester.makepyfile(
        test_mine="""
        from adapter import solve, zero
        from dirtyowl.verify import parametrize_with_cases

        known = {"tall": "wrong", "zero-response": "right after all"}

        @parametrize_with_cases("owl-prox", only=[*known, "wide"], expected_failures=known, out=".")
        def test_zero(check):
            check(zero)

        @parametrize_with_cases("owl-absolute", only="tall")
        def test_absolute(check):
            check(solve)

        @parametrize_with_cases("owl-squared", only="tall")
        def test_squared(check):
            check(solve)
        """
    )
    outcome = pytest_run()
    outcome.assert_outcomes(passed=1, failed=2, xfailed=1, skipped=1)
    outcome.stdout.fnmatch_lines_random(["*XPASS(strict)*right after all", "*FAIL owl-prox?wide?"])
    with pytest.raises(ValueError, match="tal"):
        verify.parametrize_with_cases("owl-prox", expected_failures={"tal": "misspelt"})


def test_the_claims_run_on_a_users_solver(pytest_run):
    def claims(solver, *ids, options=()):
        chosen = " or ".join(f"[owl.{name}]" for name in ids)
        suite = ("--pyargs", "dirtyowl.verify.test_claims", "-k", chosen)
        return pytest_run(*suite, "--solver", f"adapter.py:{solver}", *options)

    outcome = claims("solve", "clustering-squared", "clustering-absolute", "oscar")
    outcome.assert_outcomes(passed=1, skipped=2)
    reasons = ["SKIPPED*clustering-absolute*squared loss only", "SKIPPED*oscar: it asks no solver"]
    outcome.stdout.fnmatch_lines_random(reasons)
    assert outcome.ret == 0

    outcome = claims("blunt", "clustering-squared")
    outcome.assert_outcomes(failed=1)
    outcome.stdout.fnmatch_lines(["Replay: pytest * --solver=adapter.py:blunt"])

    outcome = claims("solve", "clustering-squared", options=["--program", "dirty"])
    outcome.stdout.fnmatch_lines(["SKIPPED*unsupported without --program owl-squared"])
    assert outcome.ret == pytest.ExitCode.NO_TESTS_COLLECTED
    assert claims("absent", "oscar").ret == pytest.ExitCode.USAGE_ERROR
