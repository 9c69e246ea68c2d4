"""The cases as tests in a user's own pytest suite."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from dirtyowl.verify.checker.adapter import Adapter
from dirtyowl.verify.checker.case import Case
from dirtyowl.verify.checker.program import Program
from dirtyowl.verify.checker.programs import PROGRAMS
from dirtyowl.verify.checker.run import TIER, check_in_process
from dirtyowl.verify.checker.selection import Selection

if TYPE_CHECKING:
    import pytest


def parametrize_with_cases(
    program: str,
    *,
    expected_failures: Mapping[str, str] | None = None,
    tier: float = TIER,
    seed: int = 0,
    penalty: str = "l1",
    extras: Sequence[str] = (),
    only: Sequence[str] = (),
    allow_output: bool = False,
    out: str | Path | None = None,
) -> "pytest.MarkDecorator":
    """Run a test once for each case, with a `check` that takes the solver.

    `expected_failures` maps ids to reasons. They are strict: such a case fails if it passes. An
    unsupported case is skipped. The other parameters are those of `crosscheck`.

    Examples
    --------
    >>> @parametrize_with_cases("owl-squared", expected_failures={"large-units": "absolute tol"})
    ... def test_solver(check):
    ...     check(solve)
    """
    import pytest

    reasons = dict(expected_failures or {})
    cases = Selection(program, seed, penalty, extras, only).cases()
    if unknown := sorted(set(reasons) - {case.id for case in cases}):
        raise ValueError(f"expected_failures names cases that this run lacks: {unknown}")
    tests = []
    for case in cases:
        check = partial(_check, PROGRAMS[program], case, tier, allow_output, out)
        expected = pytest.mark.xfail(
            case.id in reasons, reason=reasons.get(case.id, ""), strict=True, raises=AssertionError
        )
        tests.append(pytest.param(check, id=case.id, marks=expected))
    return pytest.mark.parametrize("check", tests)


def _check(
    program: Program,
    case: Case,
    tier: float,
    allow_output: bool,
    out: str | Path | None,
    solver: Adapter,
) -> None:
    import pytest

    __tracebackhide__ = True
    result = check_in_process(solver, program, [case], tier, allow_output, out)
    if result.failures:
        raise AssertionError(str(result))
    if not result.passed:
        (outcome,) = result.outcomes
        pytest.skip(f"{outcome.status}: {outcome.reasons[0]}")
