"""`dirtyowl crosscheck` and `replay`, and `export` and `grade` for other languages."""

import shlex
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console
from rich.progress import track

from dirtyowl.reports.crosscheck_page import crosscheck_record
from dirtyowl.reports.options import prepare_folder
from dirtyowl.reports.pages import publish
from dirtyowl.verify.checker import exchange
from dirtyowl.verify.checker.case import Case
from dirtyowl.verify.checker.files import load_case
from dirtyowl.verify.checker.isolation import Isolated
from dirtyowl.verify.checker.outcome import Examiner
from dirtyowl.verify.checker.programs import PROGRAMS
from dirtyowl.verify.checker.result import CrosscheckResult, Replay
from dirtyowl.verify.checker.run import TIER, examine_all, size_of, with_replay
from dirtyowl.verify.checker.selection import EXTRAS, Selection

Spec = Annotated[str, typer.Argument(metavar="FILE.py:FUNCTION", help="The adapter.")]
Name = Annotated[str, typer.Option(metavar="NAME", help=f"One of {', '.join(PROGRAMS)}.")]
Tier = Annotated[float, typer.Option(metavar="T", help="Error allowed: 1e-3, 1e-6 or 1e-9.")]
Seed = Annotated[int, typer.Option(min=0, metavar="N", help="Seed of the data.")]
Penalty = Annotated[str, typer.Option(metavar="NAME", help="For dirty programs: l1, scad or mcp.")]
Extra = Annotated[
    list[str] | None,
    typer.Option(
        metavar="NAME", help=f"Add the cases with {', '.join(EXTRAS)} or all. Repeatable."
    ),
]
Only = Annotated[
    list[str] | None, typer.Option(metavar="PATTERN", help="Case ids to run. Repeatable.")
]
Page = Annotated[
    Path | None, typer.Option(metavar="DIR", help="Folder for index.html and results.json.")
]
Timeout = Annotated[
    float, typer.Option(min=0.01, max=1e6, metavar="SECONDS", help="Limit on each call.")
]
AllowOutput = Annotated[bool, typer.Option("--allow-output", help="Let the solver print.")]

TIMEOUT = 60.0


def crosscheck(
    solver: Spec,
    program: Name,
    out: Page = None,
    tier: Tier = TIER,
    seed: Seed = 0,
    penalty: Penalty = "l1",
    extra: Extra = None,
    only: Only = None,
    timeout: Timeout = TIMEOUT,
    allow_output: AllowOutput = False,
) -> None:
    """Check a solver against certified optima, and say why it is wrong if it is."""
    isolated = Isolated(solver, timeout, allow_output)
    with _usage():
        selection = Selection(program, seed, penalty, extra or (), only or ())
        cases, chosen = selection.cases(), PROGRAMS[program]
        examiner = Examiner(chosen, lambda case: isolated(chosen, case.problem), tier)
        _prepare(out)
        isolated.start()
    with isolated:
        result = examine_all(examiner, _tracked(cases), solver)
        result = with_replay(result, examiner, out, solver, allow_output)
    _finish(result, selection, out)


def replay(
    file: Annotated[Path, typer.Argument(help="A saved failure, or an exported case.")],
    solver: Spec,
    timeout: Timeout = TIMEOUT,
    allow_output: AllowOutput = False,
) -> None:
    """Run a solver on one saved case."""
    isolated = Isolated(solver, timeout, allow_output)
    with _usage():
        program, case, tier = load_case(file)
        examiner = Examiner(program, lambda case: isolated(program, case.problem), tier or TIER)
        isolated.start()
    with isolated, _usage():
        result = examine_all(examiner, [case], solver)
    _finish(result, Selection(program.name), None)


def export(
    folder: Annotated[Path, typer.Argument(help="Where to write the cases.")],
    program: Name,
    seed: Seed = 0,
    penalty: Penalty = "l1",
    extra: Extra = None,
    only: Only = None,
) -> None:
    """Write the cases as JSON, for a solver in another language."""
    with _usage():
        cases = exchange.export(Selection(program, seed, penalty, extra or (), only or ()), folder)
    typer.echo(f"Wrote {folder / exchange.MANIFEST} and its cases: {len(cases)}")


def grade(
    cases: Annotated[Path, typer.Argument(help="The folder that export wrote.")],
    answers: Annotated[
        Path, typer.Argument(exists=True, file_okay=False, help="A folder with ID.json per case.")
    ],
    out: Page = None,
    tier: Tier = TIER,
    only: Only = None,
) -> None:
    """Grade a folder of JSON answers to exported cases."""
    with _usage():
        selection = exchange.read_export(cases, only or ())
        program, chosen = PROGRAMS[selection.program], selection.cases()
        examiner = Examiner(program, partial(exchange.read_attempt, answers, program), tier)
        _prepare(out)
    result = examine_all(examiner, _tracked(chosen), str(answers))
    for first in result.failures[:1]:
        name = first.case.id
        command = ["dirtyowl", "grade", cases, answers, "--tier", tier, "--only", name]
        saved = (size_of(program, first), cases / f"{name}.json", shlex.join(map(str, command)))
        result = replace(result, replay=Replay(first, *saved))
    _finish(result, selection, out)


@contextmanager
def _usage() -> Iterator[None]:
    """Turn a refusal of the caller's input into exit status 2."""
    try:
        yield
    except (ValueError, OSError) as error:
        raise typer.BadParameter(str(error)) from None


def _prepare(out: Path | None) -> None:
    if out is not None:
        prepare_folder(out)


def _tracked(cases: list[Case]) -> Iterable[Case]:
    console = Console(stderr=True)
    return track(cases, "cases", console=console, transient=True, disable=not console.is_terminal)


def _finish(result: CrosscheckResult, selection: Selection, out: Path | None) -> None:
    typer.echo(str(result))
    if out is not None:
        typer.echo(f"Wrote {publish(crosscheck_record(result, selection), out)}")
    raise typer.Exit(0 if result.passed else 1 if result.failures else 2)


def register(app: typer.Typer) -> None:
    """Add the commands."""
    for command in (crosscheck, replay, export, grade):
        app.command()(command)
