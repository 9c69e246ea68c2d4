"""What became of one case, and the examiner that finds out."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from dirtyowl.reference import CertificationError
from dirtyowl.verify.checker.answer import Attempt
from dirtyowl.verify.checker.case import Case
from dirtyowl.verify.checker.grades import Grade
from dirtyowl.verify.checker.judge import TIERS, Judge
from dirtyowl.verify.checker.program import Program

STATUSES = ("pass", "fail", "unsupported", "unjudged")


class Diagnosis(NamedTuple):
    """A stable name for a mistake, and a sentence that tells it."""

    id: str
    text: str


@dataclass(frozen=True)
class Outcome:
    """A case with the solver's attempt and its grades; `unjudged` says why there are none."""

    case: Case
    attempt: Attempt
    grades: tuple[Grade, ...] = ()
    unjudged: str = ""
    diagnoses: tuple[Diagnosis, ...] = ()

    @property
    def faults(self) -> list[str]:
        """The kind of misbehaviour, if any, and the names of the failed grades."""
        kinds = [self.attempt.kind] if self.attempt.failure else []
        return kinds + [grade.name for grade in self.grades if not grade.passed]

    @property
    def status(self) -> str:
        """One of `STATUSES`."""
        if self.faults:
            return "fail"
        return "pass" if self.grades else "unjudged" if self.unjudged else "unsupported"

    @property
    def reasons(self) -> list[str]:
        """Why the case did not pass."""
        lines = [self.attempt.failure, self.attempt.unsupported, self.unjudged]
        return [*filter(None, lines), *(str(grade) for grade in self.grades if not grade.passed)]

    def explain(self, program: str) -> str:
        """The status, what was observed and allowed, and the likely cause."""
        lines = [*self.reasons, *self.attempt.notes, *(each.text for each in self.diagnoses)]
        return "\n  ".join([f"{self.status.upper()} {program}[{self.case.id}]", *lines])

    def record(self) -> dict[str, Any]:
        """The entry of results.json."""
        return {
            "id": self.case.id,
            "family": self.case.family,
            "status": self.status,
            "reasons": self.reasons,
            "notes": self.attempt.notes,
            "grades": [vars(grade) | {"passed": grade.passed} for grade in self.grades],
            "diagnoses": self.diagnoses,
            "seconds": self.attempt.seconds,
        }


@dataclass(frozen=True)
class Examiner:
    """Puts cases to a solver, each once, and grades what comes back."""

    program: Program
    ask: Callable[[Case], Attempt]
    tier: float
    seen: dict[Case, Outcome] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.tier not in TIERS:
            raise ValueError(f"tier must be 1e-3, 1e-6 or 1e-9, got {self.tier!r}")

    def examine(self, case: Case) -> Outcome:
        """The outcome, as yet without a diagnosis."""
        if case not in self.seen:
            self.seen[case] = self._examine(case)
        return self.seen[case]

    def _examine(self, case: Case) -> Outcome:
        attempt, judge = self.ask(case), Judge(self.program, case, self.tier)
        if attempt.answer is None:
            return Outcome(case, attempt)
        try:
            grades = judge.grade(attempt.answer)
        except CertificationError as error:
            return Outcome(case, attempt, unjudged=str(error))
        if case.base is not None and (first := self.examine(case.base).attempt.answer):
            grades.append(judge.invariance(attempt.answer.coef, case.base, first.coef))
        return Outcome(case, attempt, tuple(grades))
