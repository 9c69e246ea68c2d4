"""Run the claims on a user's solver: ``pytest verify --solver FILE.py:FUNCTION``."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import pytest

from dirtyowl.verify.checker.adapter import DECLINED, Adapter, lend
from dirtyowl.verify.checker.answer import one_line, read_answer
from dirtyowl.verify.checker.programs import program_of
from dirtyowl.verify.checker.selection import unasked


@dataclass(eq=False)
class Guest:
    """An adapter as claims call it. It skips the running test at a problem that it cannot take.

    With `programs`, those are all that it takes, under `penalties` and with `extras`.
    """

    adapter: Adapter
    programs: Sequence[str] = ()
    penalties: Sequence[str] = ()
    extras: Sequence[str] = ()
    calls: int = field(default=0, init=False)

    def __call__(self, problem: Any) -> Any:
        """The coefficients."""
        program = program_of(problem)
        if program is None:
            pytest.skip(f"unsupported: {type(problem).__name__} belongs to no program")
        needs = [f"--extra {name}" for name in unasked(problem, self.extras)]
        if program.name not in self.programs:
            needs = [f"--program {program.name}"]
        elif getattr(problem, "penalty", "l1") not in ("l1", *self.penalties):
            needs.append(f"--penalty {problem.penalty}")
        if self.programs and needs:
            pytest.skip(f"unsupported: the claim needs {' '.join(needs)}")
        try:
            answer = self.adapter(lend(problem))
        except DECLINED as error:
            pytest.skip(f"unsupported: {program.name}: {one_line(str(error))}")
        self.calls += 1
        return read_answer(answer, program, problem).coef
