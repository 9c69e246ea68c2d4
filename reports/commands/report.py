"""`dirtyowl report`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console

from dirtyowl.reports.options import Out, prepare_folder
from dirtyowl.reports.pages import publish
from dirtyowl.reports.suite import print_summary, run_suite, suite_record
from dirtyowl.verify.context import Context
from dirtyowl.verify.registry import select_claims
from dirtyowl.verify.trials import Workers


class Level(StrEnum):
    """The size of a run."""

    QUICK = "quick"
    FULL = "full"


def report(
    out: Out = Path("dirtyowl-report"),
    level: Annotated[Level, typer.Option(help="Size of the experiments.")] = Level.QUICK,
    seed: Annotated[int, typer.Option(min=0, metavar="N", help="Seed of the instances.")] = 0,
    only: Annotated[
        list[str] | None,
        typer.Option(metavar="PATTERN", help="Claim ids to run, such as 'owl.*'. Repeatable."),
    ] = None,
    jobs: Annotated[int, typer.Option(min=1, metavar="N", help="Worker processes.")] = 1,
) -> None:
    """Check the claims, and write a self-contained page and its data."""
    try:
        claims = select_claims(only or ["*"])
    except ValueError as error:
        raise typer.BadParameter(str(error), param_hint="--only") from None
    prepare_folder(out)
    context = Context(seed, level.value, executor=Workers(jobs))
    results = run_suite(claims, context, Console(stderr=True))
    print_summary(results, Console())
    typer.echo(f"Wrote {publish(suite_record(results, context), out)}")
    raise typer.Exit(0 if all(result.passed for result in results) else 1)


def register(app: typer.Typer) -> None:
    """Add the command."""
    app.command()(report)
