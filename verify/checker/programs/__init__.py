"""The programs that can be checked, by name."""

from typing import Any

from dirtyowl.verify.checker.program import Program
from dirtyowl.verify.checker.programs.dirty import Dirty
from dirtyowl.verify.checker.programs.graphical import Graphical, MultiTaskGraphical
from dirtyowl.verify.checker.programs.multitask import MultiTask
from dirtyowl.verify.checker.programs.owl import Constrained, Penalised
from dirtyowl.verify.checker.programs.prox import Prox

PROGRAMS: dict[str, Program] = {
    program.name: program
    for program in (
        Penalised("squared"),
        Penalised("absolute"),
        Constrained("squared"),
        Constrained("absolute"),
        Prox(),
        Dirty(),
        MultiTask(),
        Graphical(),
        MultiTaskGraphical(),
    )
}


def program_of(problem: Any) -> Program | None:
    """The program that a problem belongs to, if the checker has one."""
    return next((program for program in PROGRAMS.values() if program.holds(problem)), None)
