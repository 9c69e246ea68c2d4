"""Run the claims on a user's solver: ``pytest verify --solver FILE.py:FUNCTION``."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, NoReturn

import pytest

from dirtyowl.reference.penalties import PENALTIES
from dirtyowl.reference.solution import Array
from dirtyowl.reference.validation import as_choice
from dirtyowl.verify.checker.adapter import DECLINED, Adapter, lend
from dirtyowl.verify.checker.answer import one_line, read_answer
from dirtyowl.verify.checker.programs import PROGRAMS, program_of
from dirtyowl.verify.checker.selection import EXTRAS, unasked

if TYPE_CHECKING:
    from dirtyowl.verify.claim import Claim
    from dirtyowl.verify.context import Context


@dataclass(eq=False)
class Guest:
    """An adapter as claims call it. A problem that it cannot take skips the running test.

    With `programs`, it takes those alone, and of their options only `penalties` and `extras`.
    """

    adapter: Adapter
    programs: Sequence[str]
    penalties: Sequence[str]
    extras: Sequence[str]
    examined: int = 0  # claims that passed with its answers
    _claim: str = ""
    _calls: int = 0

    def __post_init__(self) -> None:
        known = {"--program": [*PROGRAMS], "--penalty": [*PENALTIES], "--extra": [*EXTRAS, "all"]}
        for option, name in self._declared():
            as_choice(name, option, known[option])

    def check(self, claim: "Claim", context: "Context", spec: str) -> None:
        """Pass only if the solver was asked, answered every time, and the verdict is right."""
        # These load Numba, which a plugin should not do before any test needs it.
        from dirtyowl.verify.result import run_claim
        from dirtyowl.verify.solvers import Solver

        self._claim, self._calls = claim.id, 0
        words = [f"{option}={name}" for option, name in [("--solver", spec), *self._declared()]]
        try:
            result = run_claim(claim, replace(context, solvers=(Solver("yours", self._solve),)))
        except Exception as error:
            error.__notes__[-1] += f" {shlex.join(words)}"  # the note that gives the replay
            raise
        if not self._calls:
            self._skip("it asks no solver")
        if not result.passed:
            pytest.fail(f"{result.explain()} {shlex.join(words)}", pytrace=False)
        self.examined += 1

    def _declared(self) -> list[tuple[str, str]]:
        given = {"--program": self.programs, "--penalty": self.penalties, "--extra": self.extras}
        return [(option, name) for option, names in given.items() for name in names]

    def _solve(self, problem: Any) -> Array:
        program = program_of(problem)
        if program is None:
            self._skip(f"unsupported: {type(problem).__name__} belongs to no program")
        needs = [f"--extra {name}" for name in unasked(problem, self.extras)]
        if getattr(problem, "penalty", "l1") not in ("l1", *self.penalties):
            needs.append(f"--penalty {problem.penalty}")
        if program.name not in self.programs:
            needs.append(f"--program {program.name}")
        if self.programs and needs:
            self._skip(f"unsupported without {' '.join(needs)}")
        try:
            answer = self.adapter(lend(problem))
        except DECLINED as error:
            self._skip(f"unsupported: {program.name}: {one_line(str(error))}")
        self._calls += 1
        return read_answer(answer, program, problem).coef

    def _skip(self, reason: str) -> NoReturn:
        pytest.skip(f"{self._claim}: {reason}")


GUEST = pytest.StashKey[Guest]()
