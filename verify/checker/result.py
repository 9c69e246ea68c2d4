"""The verdict on a solver, as text and as plain data."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dirtyowl.verify.checker.outcome import STATUSES, Diagnosis, Outcome

MOST_EXPLAINED = 5


@dataclass(frozen=True)
class Replay:
    """A saved failure: its outcome, its sizes, its file and the command that runs it again."""

    outcome: Outcome
    size: str
    path: Path
    command: str


@dataclass(frozen=True, repr=False)
class CrosscheckResult:
    """Every outcome of a run. ``str(result)`` explains it, and it is true if it `passed`."""

    solver: str
    program: str
    tier: float
    outcomes: list[Outcome]
    replay: Replay | None = None

    @property
    def counts(self) -> dict[str, int]:
        """How many cases have each status."""
        found = Counter(outcome.status for outcome in self.outcomes)
        return {status: found[status] for status in STATUSES}

    @property
    def failures(self) -> list[Outcome]:
        """The cases that failed, easiest first."""
        return [outcome for outcome in self.outcomes if outcome.status == "fail"]

    @property
    def passed(self) -> bool:
        """Whether a case was checked and none failed."""
        return self.counts["pass"] > 0 and not self.failures

    @property
    def diagnoses(self) -> dict[Diagnosis, int]:
        """Each mistake found, with the number of cases that show it, the commonest first."""
        found = [diagnosis for outcome in self.outcomes for diagnosis in outcome.diagnoses]
        first = {diagnosis.id: diagnosis for diagnosis in reversed(found)}
        return {first[key]: n for key, n in Counter(each.id for each in found).most_common()}

    @property
    def summary(self) -> str:
        """The verdict in a line."""
        verdict = "PASSED" if self.passed else "FAILED" if self.failures else "NOTHING CHECKED"
        counts = ", ".join(f"{n} {status}" for status, n in self.counts.items() if n)
        return f"{verdict}: {self.solver} on {self.program} at tier {self.tier:.0e}: {counts}"

    def record(self) -> dict[str, Any]:
        """The part of results.json that the run decides."""
        replay = self.replay and vars(self.replay) | {
            "outcome": self.replay.outcome.record(),
            "path": str(self.replay.path),
        }
        return {
            "solver": self.solver,
            "program": self.program,
            "tier": self.tier,
            "passed": self.passed,
            "counts": self.counts,
            "diagnoses": [each._asdict() | {"cases": n} for each, n in self.diagnoses.items()],
            "replay": replay,
            "cases": [outcome.record() for outcome in self.outcomes],
        }

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return f"<{self.summary}>"

    def __str__(self) -> str:
        # Each kind of failure is shown once before any is shown twice.
        kinds = {outcome.faults[0]: outcome for outcome in reversed(self.failures)}
        shown = [each for each in self.failures if each in kinds.values()]
        others = [each for each in self.failures if each not in shown]
        room = max(MOST_EXPLAINED - len(shown), 0)
        lines = [each.explain(self.program) for each in [*shown, *others[:room]]]
        if others[room:]:
            lines.append(f"Also failed: {', '.join(each.case.id for each in others[room:])}")
        left_out = [each for each in self.outcomes if each.status in ("unsupported", "unjudged")]
        for (status, why), n in Counter((e.status, e.reasons[0]) for e in left_out).items():
            lines.append(f"{status.capitalize()} ({_cases(n)}): {why}")
        lines += [f"Diagnosis ({_cases(n)}): {each.text}" for each, n in self.diagnoses.items()]
        if self.replay:
            lines.append(
                f"{self.replay.outcome.case.id} fails with {self.replay.size}: {self.replay.path}"
            )
            lines.append(f"Replay: {self.replay.command}")
        return "\n".join([*lines, self.summary])


def _cases(count: int) -> str:
    return f"{count} case" if count == 1 else f"{count} cases"
