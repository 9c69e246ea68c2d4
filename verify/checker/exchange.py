"""Export cases to a folder, and read the answers that another language wrote."""

import math
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np

from dirtyowl.verify.checker.answer import Attempt, malformed, one_line, read_answer
from dirtyowl.verify.checker.case import Case
from dirtyowl.verify.checker.files import (
    LARGEST_CASE,
    case_record,
    read_json,
    require_format,
    write_json,
)
from dirtyowl.verify.checker.program import Program
from dirtyowl.verify.checker.programs import PROGRAMS
from dirtyowl.verify.checker.selection import Selection

MANIFEST = "manifest.json"
SPARE_BYTES, BYTES_PER_COEFFICIENT = 2**20, 400  # ample for the split, a dual and indentation


def export(selection: Selection, folder: Path) -> list[Case]:
    """Write a file for each case, and the manifest that lists them. No answer is included."""
    cases = selection.cases()
    for case in cases:
        write_json(folder / f"{case.id}.json", case_record(PROGRAMS[selection.program], case))
    write_json(folder / MANIFEST, asdict(selection) | {"cases": [case.id for case in cases]})
    return cases


def read_export(folder: Path, only: Sequence[str] = ()) -> Selection:
    """The selection that a folder holds, once its files are seen to match this version's cases."""
    path = folder / MANIFEST
    try:
        manifest = dict(read_json(path, SPARE_BYTES))
        require_format(manifest.pop("format"))
        del manifest["cases"]
        selection = Selection(**manifest)
        selection = replace(selection, only=only or selection.only)
        for case in selection.cases():
            path = folder / f"{case.id}.json"
            expected = case_record(PROGRAMS[selection.program], case)["problem"]
            if not _agree(read_json(path, LARGEST_CASE)["problem"], expected):
                raise ValueError("it is not the case that this version makes; export again")
    except ValueError as error:
        raise ValueError(f"{path}: {one_line(str(error))}") from None
    except (LookupError, TypeError) as error:
        raise ValueError(f"{path}: not written by export ({one_line(repr(error))})") from None
    return selection


def read_attempt(folder: Path, program: Program, case: Case) -> Attempt:
    """The answer to a case. Whatever is wrong with its file fails that case alone."""
    path = folder / f"{case.id}.json"
    limit = SPARE_BYTES + BYTES_PER_COEFFICIENT * math.prod(program.shape(case.problem))
    try:
        content = read_json(path, limit)
        content = content if isinstance(content, dict) else {"coef": content}
        # R writes a missing field as {} and MATLAB as [].
        given = {key: value for key, value in content.items() if value not in (None, {}, [], "")}
        require_format(_unboxed(given.get("format", 1)))
        if reason := _unboxed(given.get("unsupported")):
            return Attempt(unsupported=one_line(str(reason)))
        if error := _unboxed(given.get("error")):
            return Attempt(failure=f"{path} reports: {one_line(str(error))}", kind="raised")
        for name in ("coef", "sparse", "group", "dual"):
            _require_numbers(given.get(name, []), name)
        attempt = Attempt(read_answer(given, program, case.problem, loose=True))
    except (ValueError, RecursionError) as error:
        return malformed(error, f"{path}: ")
    seconds = _unboxed(given.get("seconds"))
    timed = isinstance(seconds, int | float) and 0 <= seconds < 1e9
    return replace(attempt, seconds=float(seconds) if timed else None)


def _unboxed(value: Any) -> Any:
    """R has no scalars, and writes a vector of length one unless told otherwise."""
    return value[0] if isinstance(value, list) and len(value) == 1 else value


def _require_numbers(value: Any, name: str) -> None:
    if isinstance(value, list):
        for item in value:
            _require_numbers(item, name)
    elif isinstance(value, bool) or not isinstance(value, int | float):
        shown = "null" if value is None else repr(value)
        raise ValueError(f"{name} holds {shown} where a finite number belongs")


def _agree(found: Any, expected: Any) -> bool:
    """Equal, but for the rounding that differs between machines."""
    if isinstance(expected, dict):
        return all(_agree(found[key], value) for key, value in expected.items())
    if isinstance(expected, list) and expected and isinstance(expected[0], list | dict):
        return len(found) == len(expected) and all(map(_agree, found, expected))
    if isinstance(expected, list | float) and np.shape(found) == np.shape(expected):
        size = np.abs(expected).max(initial=0.0)
        return bool(np.allclose(found, expected, rtol=0, atol=1e-11 * size))
    return bool(found == expected)
