"""Run every claim against every fault, to show which checks notice which mistakes."""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import partial
from typing import Any

from dirtyowl.verify.checks import Verdict
from dirtyowl.verify.claim import Claim
from dirtyowl.verify.context import Context
from dirtyowl.verify.fault import Fault
from dirtyowl.verify.registry import is_declared
from dirtyowl.verify.result import run_claim
from dirtyowl.verify.trials import Trial, in_process


class Outcome(StrEnum):
    """What a fault did to a claim."""

    CAUGHT = "caught"  # the verdict changed
    RAISED = "raised"  # the claim stopped with an error, which is noticed but is no verdict
    MISSED = "missed"  # the verdict stayed
    UNTOUCHED = "untouched"  # the claim was seen never to use what the fault breaks


@dataclass(frozen=True)
class Row:
    """One claim: whether it `passed` without a fault, and the outcome of each fault by its id."""

    claim: str
    passed: bool
    outcomes: Mapping[str, Outcome]
    declared: Sequence[str]

    def concerns(self, fault: Fault) -> bool:
        """Whether the claim meets the fault, or is declared to."""
        return self.outcomes[fault.id] != Outcome.UNTOUCHED or fault.id in self.declared

    @property
    def surprises(self) -> list[str]:
        """What makes this row fail."""
        if not self.passed:
            return [f"{self.claim} fails without any fault"]
        missed = [name for name in self.declared if self.outcomes[name] != Outcome.CAUGHT]
        return [f"{self.claim} does not catch {name}" for name in missed]


class _Watched(Mapping[str, Any]):
    """Replaces no part, and notes the name of each that a claim asks for."""

    def __init__(self) -> None:
        self.asked: set[str] = set()

    def __getitem__(self, name: str) -> Any:
        self.asked.add(name)
        raise KeyError(name)

    def __iter__(self) -> Iterator[str]:
        return iter(())

    def __len__(self) -> int:
        return 0


def fault_matrix(claims: Sequence[Claim], faults: Sequence[Fault], context: Context) -> list[Row]:
    """A row for each asserted claim. Every cell is one trial, and runs at the quick level.

    A claim first runs without a fault, while its parts and problems are noted. A faulty run is
    identical to that one until it meets something broken, so a cell that would not is skipped.
    """
    asserted = [claim for claim in claims if claim.expected != Verdict.OBSERVED]
    base = replace(
        context, level="quick", solvers=(context.fastest,), executor=in_process, data=None
    )
    surveys = context.executor(
        [Trial(f"{claim.id}/no fault", partial(_survey, claim, faults, base)) for claim in asserted]
    )
    found = dict(zip((claim.id for claim in asserted), surveys, strict=True))
    cells = [(c, f) for c in asserted for f in faults if f.id in found[c.id]["touched"]]
    outcomes = context.executor(
        [Trial(f"{c.id}/fault {f.id}", partial(_cell, c, f, base)) for c, f in cells]
    )
    ran = {(c.id, f.id): Outcome(outcome) for (c, f), outcome in zip(cells, outcomes, strict=True)}
    return [
        Row(
            claim.id,
            found[claim.id]["passed"],
            {fault.id: ran.get((claim.id, fault.id), Outcome.UNTOUCHED) for fault in faults},
            [fault.id for fault in faults if is_declared(claim, fault)],
        )
        for claim in asserted
    ]


def _survey(claim: Claim, faults: Sequence[Fault], context: Context, _: object) -> dict[str, Any]:
    parts, solver = _Watched(), context.fastest
    kinds: set[type] = set()

    def solve(problem: Any) -> Any:
        kinds.add(type(problem))
        return solver.solve(problem)

    watched = replace(context, solvers=(replace(solver, solve=solve),), swaps=parts)
    try:
        passed = run_claim(claim, watched).passed
    except Exception:  # the row reports it, and the other rows still run
        passed = False
    return {"passed": passed, "touched": [f.id for f in faults if f.touches(parts.asked, kinds)]}


def _cell(claim: Claim, fault: Fault, context: Context, _: object) -> Outcome:
    try:
        with warnings.catch_warnings(action="ignore"):  # broken solvers warn, and rightly
            result = run_claim(claim, fault.inject(context))
    except Exception:
        return Outcome.RAISED
    return Outcome.MISSED if result.passed else Outcome.CAUGHT
