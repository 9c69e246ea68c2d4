"""Put cases to a solver, and turn its first failure into something that can be run again."""

import shlex
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import mkdtemp

from dirtyowl.verify.checker.adapter import Adapter, call, spec_of
from dirtyowl.verify.checker.answer import one_line
from dirtyowl.verify.checker.case import Case
from dirtyowl.verify.checker.diagnosis import diagnose
from dirtyowl.verify.checker.files import load_case, save_replay
from dirtyowl.verify.checker.outcome import Examiner, Outcome
from dirtyowl.verify.checker.program import Program
from dirtyowl.verify.checker.programs import PROGRAMS
from dirtyowl.verify.checker.result import CrosscheckResult, Replay
from dirtyowl.verify.checker.selection import Selection
from dirtyowl.verify.checker.shrink import shrink

TIER = 1e-6


def crosscheck(
    solver: Adapter,
    program: str,
    *,
    tier: float = TIER,
    seed: int = 0,
    penalty: str = "l1",
    extras: Sequence[str] = (),
    only: Sequence[str] = (),
    allow_output: bool = False,
    out: str | Path | None = None,
) -> CrosscheckResult:
    """Check a solver against certified optima, and say why it is wrong if it is.

    Parameters
    ----------
    solver : callable
        Takes a problem of `dirtyowl.reference` and returns its coefficients, or an object or
        mapping with `coef` and any of `sparse`, `group` and `dual`. It raises `Unsupported` for a
        case that it does not handle.
    program : str
        Such as ``"owl-squared"`` or ``"dirty-multitask"``.
    tier : {1e-3, 1e-6, 1e-9}
        The relative infeasibility and excess over the optimum that are allowed.
    seed : int
        Fixes the data. The ids of the cases do not depend on it.
    penalty : {"l1", "scad", "mcp"}
        For the dirty programs.
    extras : sequence of str
        Options that the solver also handles: "intercept", "sample-weight", "sparse",
        "infinite-level", "any-a", "radius", or "all".
    only : sequence of str
        Globs on the ids of the cases.
    allow_output : bool
        Whether the solver may write to standard output.
    out : path, optional
        The folder under which a failure is saved; by default a new temporary one.
    """
    cases = Selection(program, seed, penalty, extras, only).cases()
    return check_in_process(solver, PROGRAMS[program], cases, tier, allow_output, out)


def replay(path: str | Path, solver: Adapter, *, allow_output: bool = False) -> CrosscheckResult:
    """Run a saved failure, or an exported case, again."""
    program, case, tier = load_case(Path(path))
    return examine_all(
        _examiner(solver, program, tier or TIER, allow_output), [case], _name(solver)
    )


def check_in_process(
    solver: Adapter,
    program: Program,
    cases: Iterable[Case],
    tier: float,
    allow_output: bool,
    out: str | Path | None,
) -> CrosscheckResult:
    """The whole check, for a solver that is a function."""
    examiner = _examiner(solver, program, tier, allow_output)
    result = examine_all(examiner, cases, _name(solver))
    return with_replay(result, examiner, out, spec_of(solver), allow_output)


def examine_all(examiner: Examiner, cases: Iterable[Case], solver: str) -> CrosscheckResult:
    """Grade every case, then diagnose the failures together."""
    outcomes = diagnose(examiner, [examiner.examine(case) for case in cases])
    return CrosscheckResult(one_line(solver), examiner.program.name, examiner.tier, outcomes)


def with_replay(
    result: CrosscheckResult,
    examiner: Examiner,
    out: str | Path | None,
    spec: str | None,
    allow_output: bool,
) -> CrosscheckResult:
    """Shrink the easiest failure and save it. `spec` is the solver's ``FILE.py:FUNCTION``."""
    if not result.failures:
        return result
    # A failure of invariance alone needs two problems to show.
    easiest = min(result.failures, key=lambda outcome: outcome.faults == ["invariance"])
    small = shrink(examiner, easiest)
    folder = Path(mkdtemp(prefix="dirtyowl-") if out is None else out)
    path = folder / "failures" / f"{result.program}-{small.case.id}.json"
    save_replay(path, examiner.program, small.case, examiner.tier)
    if spec is None:
        options = ", allow_output=True" if allow_output else ""
        command = f"dirtyowl.verify.replay({str(path)!r}, solver{options})"
    else:
        words = ["dirtyowl", "replay", str(path), spec] + ["--allow-output"] * allow_output
        command = shlex.join(words)
    return replace(result, replay=Replay(small, size_of(examiner.program, small), path, command))


def size_of(program: Program, outcome: Outcome) -> str:
    """The sizes of a case in words."""
    sizes = program.axes(outcome.case.problem).items()
    return ", ".join(f"{size} {axis[:-1] if size == 1 else axis}" for axis, size in sizes)


def _examiner(solver: Adapter, program: Program, tier: float, allow_output: bool) -> Examiner:
    if not callable(solver):
        raise TypeError(f"solver must be a function of a problem, got {type(solver).__name__}")
    return Examiner(program, lambda case: call(solver, program, case.problem, allow_output), tier)


def _name(solver: Adapter) -> str:
    return str(getattr(solver, "__name__", type(solver).__name__))
