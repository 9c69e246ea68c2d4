"""`dirtyowl report`."""

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import Annotated, NoReturn

import typer
from rich.console import Console

from dirtyowl.reports.options import Out, prepare_folder
from dirtyowl.reports.pages import publish
from dirtyowl.reports.suite import print_summary, run_suite, suite_record
from dirtyowl.verify.claim import Claim
from dirtyowl.verify.cluster import connect
from dirtyowl.verify.context import Context
from dirtyowl.verify.data import Dataset, load_dataset
from dirtyowl.verify.journal import Journal
from dirtyowl.verify.registry import all_faults, select_claims
from dirtyowl.verify.trials import Workers, WorkersError

SAVED = ".unfinished"  # the folder under --out in which trials wait for the report
INTERRUPTED = 130  # the shell's status for Ctrl-C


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
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run the trials on this Dask cluster.")
    ] = None,
    data: Annotated[
        Path | None,
        typer.Option(metavar="FILE.npz", help="Arrays X and Y (or y) for the real-data study."),
    ] = None,
    faults: Annotated[
        bool | None,
        typer.Option(help="Run each claim against each fault. By default, at the full level."),
    ] = None,
) -> None:
    """Check the claims, and write a self-contained page and its data.

    If a run is interrupted, the same command resumes it.
    """
    if scheduler is not None and (jobs != 1 or not scheduler.strip()):
        raise typer.BadParameter("give an address, and no --jobs", param_hint="--scheduler")
    claims = _select(only or ["*"])
    context = Context(seed, level.value, data=_load(data, claims) if data else None)
    prepare_folder(out)
    with_faults = level == Level.FULL if faults is None else faults
    try:
        with connect(scheduler) if scheduler else nullcontext(Workers(jobs)) as executor:
            passed = _run(claims, replace(context, executor=executor), out, with_faults)
    except WorkersError as error:
        _stop(f"Error: {error}", 2)
    except KeyboardInterrupt:
        _stop("Interrupted", INTERRUPTED)
    raise typer.Exit(0 if passed else 1)


def _select(patterns: Sequence[str]) -> list[Claim]:
    try:
        return select_claims(patterns)
    except ValueError as error:
        raise typer.BadParameter(str(error), param_hint="--only") from None


def _load(path: Path, claims: Sequence[Claim]) -> Dataset:
    try:
        dataset = load_dataset(path)
    except ValueError as error:
        raise typer.BadParameter(str(error), param_hint="--data") from None
    if not any(claim.uses_data for claim in claims):
        raise typer.BadParameter("none of the selected claims uses data", param_hint="--data")
    return dataset


def _run(claims: Sequence[Claim], context: Context, out: Path, with_faults: bool) -> bool:
    journal = Journal(out / SAVED, context)
    faults = all_faults() if with_faults else []
    run = run_suite(claims, faults, replace(context, executor=journal), Console(stderr=True))
    print_summary(run, Console())
    if journal.reused:
        typer.echo(f"Resumed: {journal.reused} trials came from an unfinished run")
    typer.echo(f"Wrote {publish(suite_record(run, context), out)}")
    if not any(result.error for result in run.results):
        journal.discard()
    return run.passed


def _stop(reason: str, status: int) -> NoReturn:
    typer.echo(f"{reason}\nAny finished trials are saved, and the same command resumes.", err=True)
    raise typer.Exit(status)


def register(app: typer.Typer) -> None:
    """Add the command."""
    app.command()(report)
