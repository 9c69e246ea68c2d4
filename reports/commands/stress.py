"""`dirtyowl stress`."""

from functools import partial
from typing import Annotated

import typer
from rich.progress import track

from dirtyowl.verify.stress import Flaw, flaw
from dirtyowl.verify.trials import Trial, Workers


def _work(seed: int, data: object) -> Flaw | None:
    return flaw(seed)


def stress(
    count: Annotated[int, typer.Option(min=1, help="How many problems.")] = 10_000,
    seed: Annotated[int, typer.Option(min=0, help="The seed of the first problem.")] = 0,
    jobs: Annotated[int, typer.Option(min=1, help="Worker processes.")] = 1,
) -> None:
    """Solve random and degenerate problems of every program, and recompute each certificate."""
    trials = [Trial(str(each), partial(_work, each)) for each in range(seed, seed + count)]
    rounded = failures = 0
    for found in track(Workers(jobs)(trials), "solving", total=count, transient=True):
        if found:
            rounded, failures = rounded + found["rounding"], failures + (not found["rounding"])
            typer.echo(f"{'ROUNDING' if found['rounding'] else 'FAIL'} {found['message']}")
    certified = count - rounded - failures
    typer.echo(f"{certified} certified, {rounded} at the limit of rounding, {failures} failed")
    if failures:
        typer.echo("Replay one with: dirtyowl stress --count 1 --seed SEED")
        raise typer.Exit(1)


def register(app: typer.Typer) -> None:
    """Add the command."""
    app.command()(stress)
