"""Load a user's solver, and call it without letting it disturb the run."""

import copy
import inspect
import os
import sys
import time
import traceback
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from dataclasses import fields, replace
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

import numpy as np
from scipy import sparse

from dirtyowl.reference import TooLargeError
from dirtyowl.verify.checker.answer import LONGEST_LINE, Attempt, malformed, one_line, read_answer
from dirtyowl.verify.checker.program import Program

Adapter = Callable[[Any], Any]
# The oracles refuse large problems with the second.
DECLINED = (NotImplementedError, TooLargeError)
MOST_NOTES = 3


def load(spec: str) -> Adapter:
    """The function that ``FILE.py:FUNCTION`` names. The file can import its neighbours."""
    file, _, name = spec.rpartition(":")
    path = Path(file)
    found = spec_from_file_location(f"dirtyowl_adapter_{path.stem}", path) if file else None
    if found is None or found.loader is None:
        raise ValueError(f"a solver is named as FILE.py:FUNCTION, got {spec!r}")
    if not path.is_file():
        raise ValueError(f"there is no file {file}")
    module = sys.modules[found.name] = module_from_spec(found)
    sys.path.insert(0, str(path.resolve().parent))
    try:
        found.loader.exec_module(module)
    except (Exception, SystemExit) as error:
        raise ValueError(f"importing {file} raised {describe(error)}") from None
    solver: Adapter | None = getattr(module, name, None)
    if not callable(solver):
        raise ValueError(f"{file} defines no function {name!r}")
    return solver


def spec_of(solver: Adapter) -> str | None:
    """The name by which `load` finds a solver again, if it has one."""
    if not inspect.isfunction(solver) or solver.__globals__.get(solver.__name__) is not solver:
        return None
    file = Path(inspect.getfile(solver))
    return f"{file}:{solver.__name__}" if file.is_file() else None


def lend(problem: Any) -> Any:
    """A problem with its own writable arrays, and nothing cached."""
    return copy.deepcopy(replace(problem))


def call(solver: Adapter, program: Program, problem: Any, allow_output: bool = False) -> Attempt:
    """Run the solver in this process. Only an interrupt gets past."""
    lent = lend(problem)
    with _scratch() as out, _scratch() as err, warnings.catch_warnings(record=True) as warned:
        warnings.simplefilter("always")
        with _diverted(1, out), _diverted(2, err), redirect_stdout(out), redirect_stderr(err):
            attempt = _answer(solver, program, problem, lent)
        printed, logged = _head(out), _head(err)
    notes = [f"{each.category.__name__}: {one_line(str(each.message))}" for each in warned[:99]]
    notes += [f"printed: {text}" for text in (logged, printed if allow_output else "") if text]
    attempt = replace(attempt, notes=tuple(dict.fromkeys(notes))[:MOST_NOTES])
    if attempt.answer is None:
        return attempt
    if changed := [f.name for f in fields(problem) if _differ(problem, lent, f.name)]:
        failure = f"the solver changed its input: {', '.join(changed)}"
        return replace(attempt, failure=failure, kind="changed input")
    if printed and not allow_output:
        failure = f"the solver printed (--allow-output or allow_output=True permits it): {printed}"
        return replace(attempt, failure=failure, kind="printed")
    return attempt


def describe(error: BaseException) -> str:
    """The type and message of an exception, even one whose own ``__str__`` fails."""
    return one_line("".join(traceback.format_exception_only(error)))


def _answer(solver: Adapter, program: Program, problem: Any, lent: Any) -> Attempt:
    started = time.perf_counter()
    try:
        value = solver(lent)
        seconds = time.perf_counter() - started
        try:
            return Attempt(read_answer(value, program, problem), seconds=seconds)
        except ValueError as error:
            return malformed(error)
    except DECLINED as error:
        return Attempt(unsupported=one_line(str(error)) or "declared by the adapter")
    except KeyboardInterrupt:
        raise
    except BaseException as error:
        frame = traceback.extract_tb(error.__traceback__)[-1]
        where = one_line(f"{Path(frame.filename).name}, line {frame.lineno}")
        return Attempt(failure=f"the solver raised {describe(error)} ({where})", kind="raised")


def _differ(problem: Any, lent: Any, name: str) -> bool:
    def same(old: Any, new: Any) -> bool:
        if isinstance(old, tuple):
            return isinstance(new, tuple) and len(old) == len(new) and all(map(same, old, new))
        dense = (each.toarray() if sparse.issparse(each) else each for each in (old, new))
        return np.array_equal(*dense)

    return not same(getattr(problem, name), getattr(lent, name, None))


def _scratch() -> IO[str]:
    return TemporaryFile("a+", encoding="utf-8", errors="backslashreplace")


def _head(file: IO[str]) -> str:
    if file.closed:
        return ""
    file.seek(0)
    return one_line(file.read(2 * LONGEST_LINE))


@contextmanager
def _diverted(descriptor: int, file: IO[str]) -> Iterator[None]:
    """Compiled code and child processes write to the descriptor, not to `sys.stdout`."""
    saved = os.dup(descriptor)
    os.dup2(file.fileno(), descriptor)
    try:
        yield
    finally:
        os.dup2(saved, descriptor)
        os.close(saved)
