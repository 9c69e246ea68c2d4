"""Run claims in a terminal: progress while they run, then a summary and the page's data."""

import traceback
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress
from rich.table import Table
from rich.text import Text

from dirtyowl.reports.environment import describe_environment
from dirtyowl.verify.checks import ACCURACY, ROUNDING
from dirtyowl.verify.claim import Claim
from dirtyowl.verify.context import Context
from dirtyowl.verify.evidence import Evidence
from dirtyowl.verify.fault import Fault
from dirtyowl.verify.intervals import ALPHA, FALSE_ALARM
from dirtyowl.verify.matrix import Outcome, Row, fault_matrix
from dirtyowl.verify.plain import to_plain
from dirtyowl.verify.result import Result, run_claim
from dirtyowl.verify.trials import Trial, WorkersError


@dataclass(frozen=True)
class Run:
    """The claims' results and, if faults were tried, those that concern them, and the matrix."""

    results: Sequence[Result]
    faults: Sequence[Fault] = ()
    rows: Sequence[Row] = ()

    @property
    def fault_surprises(self) -> list[str]:
        """What went wrong in the matrix."""
        return [text for row in self.rows for text in row.surprises]

    @property
    def passed(self) -> bool:
        """Whether everything was as expected."""
        return all(result.passed for result in self.results) and not self.fault_surprises


def run_suite(
    claims: Sequence[Claim], faults: Sequence[Fault], context: Context, console: Console
) -> Run:
    """Run every claim, and then each against each of the `faults`."""
    columns = (*Progress.get_default_columns()[:2], MofNCompleteColumn())
    with Progress(*columns, console=console, transient=True) as progress:
        steps = len(claims) + bool(faults)
        overall, batch = progress.add_task("", total=steps), progress.add_task("trials")

        def tracked(trials: Sequence[Trial]) -> Iterator[Any]:
            progress.reset(batch, total=len(trials))
            for outcome in context.executor(trials):
                progress.advance(batch)
                yield outcome

        def begin(done: int, name: str) -> None:
            progress.update(overall, completed=done, description=name)
            if not console.is_terminal:  # a log shows no bar
                console.print(f"[{done + 1}/{steps}] {name}", markup=False)

        results: list[Result] = []
        for claim in claims:
            begin(len(results), claim.id)
            data = context.data if claim.uses_data else None
            results.append(_attempt(claim, replace(context, executor=tracked, data=data)))
        if not faults:
            return Run(results)
        begin(len(results), "faults")
        rows = fault_matrix(claims, faults, replace(context, executor=tracked))
        return Run(results, [f for f in faults if any(row.concerns(f) for row in rows)], rows)


def _attempt(claim: Claim, context: Context) -> Result:
    """A claim that raises fails with its traceback, so that the rest still run."""
    try:
        return run_claim(claim, context)
    except WorkersError:
        raise
    except Exception:
        return Result(claim, context, Evidence(), error=traceback.format_exc())


def print_summary(run: Run, console: Console) -> None:
    """A line for each claim, the explanation of each surprise, and the totals."""
    table = Table("claim", "verdict", "", "seconds", box=None)
    for result in run.results:
        outcome = Text("as expected", "green") if result.passed else Text("UNEXPECTED", "bold red")
        table.add_row(result.claim.id, result.verdict, outcome, f"{result.seconds:7.1f}")
    console.print(table)
    surprises = [result.explain() for result in run.results if not result.passed]
    surprises += run.fault_surprises
    for text in surprises:
        console.print(Text(f"\nFAIL {text}"), soft_wrap=True)
    if run.rows:
        cells = Counter(outcome for row in run.rows for outcome in row.outcomes.values())
        counts = ", ".join(f"{cells[outcome]} {outcome}" for outcome in Outcome)
        console.print(Text(f"\nPairs of a claim and a fault: {counts}"), soft_wrap=True)
    verdicts = Counter(result.verdict for result in run.results)
    counts = ", ".join(f"{count} {verdict}" for verdict, count in verdicts.items())
    console.print(Text(f"\n{counts}; {len(surprises)} unexpected"))


def suite_record(run: Run, context: Context) -> dict[str, Any]:
    """The content of the report's results.json."""
    data = context.data
    return {
        "page": "report",
        "seed": context.seed,
        "level": context.level,
        "solvers": [solver.name for solver in context.solvers],
        "data": data and {"name": data.name, "sha256": data.digest},
        "tolerances": {
            "relative error allowed to a solver": ACCURACY,
            "relative error allowed to plain arithmetic": ROUNDING,
            "chance that one confidence interval misses": ALPHA,
            "chance of a false alarm in the whole suite": FALSE_ALARM,
        },
        "environment": describe_environment(),
        "claims": [result.record() for result in run.results],
        "faults": [_fault_record(fault, run.rows) for fault in run.faults],
        "matrix": [to_plain(row) | {"surprises": row.surprises} for row in run.rows],
    }


def _fault_record(fault: Fault, rows: Sequence[Row]) -> dict[str, Any]:
    caught = sum(row.outcomes[fault.id] == Outcome.CAUGHT for row in rows)
    return {"id": fault.id, "kind": fault.kind, "description": fault.description, "caught": caught}
