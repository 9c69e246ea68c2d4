"""Run a claim, and tell the outcome as text or as plain data."""

import json
import shlex
import time
from dataclasses import dataclass, replace
from typing import Any

from threadpoolctl import threadpool_limits

from dirtyowl.verify.checks import Check, Verdict
from dirtyowl.verify.claim import Claim
from dirtyowl.verify.context import Context
from dirtyowl.verify.evidence import Evidence
from dirtyowl.verify.plain import to_plain

LONGEST_WITNESS = 600  # characters of an instance shown in a failure


@dataclass(frozen=True)
class Result:
    """A claim with the evidence from one run, or with the `error` that stopped the run."""

    claim: Claim
    context: Context
    evidence: Evidence
    seconds: float = 0.0
    error: str = ""

    @property
    def verdict(self) -> Verdict:
        """What the evidence says."""
        return Verdict.INCONCLUSIVE if self.error else self.evidence.verdict

    @property
    def passed(self) -> bool:
        """Whether the verdict is the expected one."""
        return not self.error and self.verdict == self.claim.expected

    def explain(self) -> str:
        """What was observed, what was allowed, and the command that replays it."""
        lines = [f"{self.claim.id}: {self.verdict}, expected {self.claim.expected}"]
        checks = self.evidence.checks
        suspects = [check for check in checks if check.verdict != self.claim.expected]
        for check in suspects or checks:
            lines += _explain_check(check)
        for example in self.evidence.counterexamples:
            lines.append(f"  counterexample: {example.instance}")
            facts = [*example.hypotheses, example.conclusion]
            lines += [f"    {'true' if fact.true else 'false'}: {fact.text}" for fact in facts]
        if self.error:
            lines.append(self.error)
        return "\n".join([*lines, f"Replay: {replay_command(self.claim, self.context)}"])

    def record(self) -> dict[str, Any]:
        """The entry of results.json."""
        texts = {name: value for name, value in vars(self.claim).items() if name != "evidence"}
        outcome = {
            "verdict": self.verdict,
            "passed": self.passed,
            "error": self.error,
            "seed": self.context.seed,
            "replay": replay_command(self.claim, self.context),
            "seconds": round(self.seconds, 3),
            "checks": [
                vars(check) | dict(zip(("verdict", "reason"), check.judge(), strict=True))
                for check in self.evidence.checks
            ],
            "counterexamples": self.evidence.counterexamples,
            "figures": self.evidence.figures,
        }
        return dict(to_plain(texts | outcome, strict=True))


def run_claim(claim: Claim, context: Context) -> Result:
    """Gather the claim's evidence on its own random stream. Exceptions surface."""
    started = time.perf_counter()
    try:
        # One BLAS thread, as in the workers, so that rounding is the same wherever a trial runs.
        with threadpool_limits(limits=1):
            evidence = claim.evidence(replace(context, path=(claim.id,)))
        _require_declared_intervals(claim, evidence, context)
    except Exception as error:
        error.add_note(f"Replay: {replay_command(claim, context)}")
        raise
    return Result(claim, context, evidence, time.perf_counter() - started)


def replay_command(claim: Claim, context: Context) -> str:
    """A command that repeats this claim alone, from a checkout or an installed package."""
    options = f"--seed {context.seed} --level {context.level}"
    if claim.uses_data and context.data:
        data = shlex.quote(f"--data={context.data.name}")
        return f"dirtyowl report --only {claim.id} {options} {data}"
    return f'pytest --pyargs dirtyowl.verify -k "[{claim.id}]" {options}'


def _require_declared_intervals(claim: Claim, evidence: Evidence, context: Context) -> None:
    """The suite's false-alarm rate is stated for its own solvers; more may add intervals."""
    used = sum(check.margin is not None for check in evidence.checks)
    if used > claim.intervals and len(context.solvers) <= len(Context().solvers):
        raise ValueError(f"{claim.id} rests on {used} intervals: declare intervals={used}")


def _explain_check(check: Check) -> list[str]:
    verdict, reason = check.judge()
    lines = [
        f"  {check.label}: {verdict} ({reason})",
        f"    observed {check.observed}, allowed {check.allowed or 'nothing'}",
    ]
    if check.witness is not None:
        lines.append(f"    on {json.dumps(to_plain(check.witness))[:LONGEST_WITNESS]}")
    return lines
