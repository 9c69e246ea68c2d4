"""`dirtyowl stress`."""

from functools import partial
from typing import Annotated

import typer
from rich.progress import track

from dirtyowl.verify.stress import failure
from dirtyowl.verify.trials import Trial, Workers


def stress(
    count: Annotated[int, typer.Option(min=1, help="How many problems.")] = 10_000,
    seed: Annotated[int, typer.Option(min=0, help="The seed of the first problem.")] = 0,
    jobs: Annotated[int, typer.Option(min=1, help="Worker processes.")] = 1,
) -> None:
    """Solve random and degenerate problems of every program, and recompute each certificate."""
    trials = [Trial(str(each), partial(failure, each)) for each in range(seed, seed + count)]
    failures = 0
    for message in track(Workers(jobs)(trials), "solving", total=count, transient=True):
        if message:
            failures += 1
            typer.echo(f"FAIL {message}")
    typer.echo(f"{count - failures} of {count} certified")
    if failures:
        typer.echo("Replay one with: dirtyowl stress --count 1 --seed SEED")
        raise typer.Exit(1)


def register(app: typer.Typer) -> None:
    """Add the command."""
    app.command()(stress)
