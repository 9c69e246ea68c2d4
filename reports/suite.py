"""Run claims in a terminal: progress while they run, then a summary and the page's data."""

import traceback
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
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
from dirtyowl.verify.intervals import ALPHA
from dirtyowl.verify.result import Result, run_claim
from dirtyowl.verify.trials import Trial


def run_suite(claims: Sequence[Claim], context: Context, console: Console) -> list[Result]:
    """Run every claim. One that raises fails with its traceback, and the rest still run."""
    columns = (*Progress.get_default_columns()[:2], MofNCompleteColumn())
    results = []
    with Progress(*columns, console=console, transient=True) as progress:
        overall, batch = progress.add_task("", total=len(claims)), progress.add_task("trials")

        def tracked(trials: Sequence[Trial]) -> Iterator[Any]:
            progress.reset(batch, total=len(trials))
            for outcome in context.executor(trials):
                progress.advance(batch)
                yield outcome

        for claim in claims:
            progress.update(overall, description=claim.id)
            try:
                results.append(run_claim(claim, replace(context, executor=tracked)))
            except Exception:
                results.append(Result(claim, context, Evidence(), error=traceback.format_exc()))
            progress.advance(overall)
            if not console.is_terminal:  # a log shows no bar
                console.print(f"[{len(results)}/{len(claims)}] {claim.id}", markup=False)
    return results


def print_summary(results: Sequence[Result], console: Console) -> None:
    """A line for each claim, the explanation of each surprise, and the totals."""
    table = Table("claim", "verdict", "", "seconds", box=None)
    for result in results:
        outcome = Text("as expected", "green") if result.passed else Text("UNEXPECTED", "bold red")
        table.add_row(result.claim.id, result.verdict, outcome, f"{result.seconds:7.1f}")
    console.print(table)
    surprises = [result for result in results if not result.passed]
    for result in surprises:
        console.print(Text(f"\nFAIL {result.explain()}"), soft_wrap=True)
    verdicts = Counter(result.verdict for result in results)
    counts = ", ".join(f"{count} {verdict}" for verdict, count in verdicts.items())
    console.print(Text(f"\n{counts}; {len(surprises)} unexpected"))


def suite_record(results: Sequence[Result], context: Context) -> dict[str, Any]:
    """The content of the report's results.json."""
    return {
        "page": "report",
        "seed": context.seed,
        "level": context.level,
        "solvers": [solver.name for solver in context.solvers],
        "tolerances": {
            "relative error allowed to a solver": ACCURACY,
            "relative error allowed to plain arithmetic": ROUNDING,
            "chance that one confidence interval misses": ALPHA,
        },
        "environment": describe_environment(),
        "claims": [result.record() for result in results],
    }
