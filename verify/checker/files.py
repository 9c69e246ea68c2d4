"""Cases as JSON, for replay and for solvers in other languages."""

import json
import math
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from dirtyowl.verify.checker.answer import one_line
from dirtyowl.verify.checker.case import Case
from dirtyowl.verify.checker.program import Program
from dirtyowl.verify.checker.programs import PROGRAMS

FORMAT = 1
LARGEST_CASE = 64 * 2**20  # bytes
INFINITY = "Inf"  # JSON has none, and this is what R, Julia, MATLAB and strtod all read


def write_json(path: Path, content: dict[str, Any]) -> None:
    """Write a file of this format."""
    path.parent.mkdir(parents=True, exist_ok=True)
    text = json.dumps({"format": FORMAT} | content, allow_nan=False)
    path.write_text(text + "\n", encoding="utf-8")


def read_json(path: Path, limit: int) -> Any:
    """The content of a file of at most `limit` bytes, in any encoding that JSON allows."""
    if not path.is_file():
        raise ValueError("the file is missing")
    try:
        if (size := path.stat().st_size) > limit:
            raise ValueError(f"the file is too large: {size:,} bytes, and the limit is {limit:,}")
        return json.loads(path.read_bytes())
    except OSError as error:
        raise ValueError(f"the file cannot be read: {error.strerror}") from None
    except (json.JSONDecodeError, UnicodeDecodeError, RecursionError) as error:
        raise ValueError(f"the file is not valid JSON: {error}") from None


def require_format(version: Any) -> None:
    """Refuse a file that another version wrote."""
    if version != FORMAT:
        raise ValueError(f"its format is {version!r}, and this version reads format {FORMAT}")


def case_record(program: Program, case: Case) -> dict[str, Any]:
    """A case with its problem's fields by name, and the shape that the answer must have."""
    problem = case.problem
    return {
        "program": program.name,
        "id": case.id,
        "family": case.family,
        "unique": case.unique,
        "shape": list(program.shape(problem)),
        "problem": {field.name: _encode(getattr(problem, field.name)) for field in fields(problem)},
    }


def save_replay(path: Path, program: Program, case: Case, tier: float) -> None:
    """A case with all that is needed to judge it again."""
    planted = case.planted and dict(zip(("coef", "dual"), _encode(case.planted), strict=True))
    write_json(path, case_record(program, case) | {"tier": tier, "planted": planted})


def load_case(path: Path) -> tuple[Program, Case, float | None]:
    """The program, the case and, if it is a replay, the tier. Errors name the file."""
    try:
        record = read_json(path, LARGEST_CASE)
        require_format(record["format"])
        program = PROGRAMS[record["program"]]
        problem = program.kind(**{k: _decode(k, v) for k, v in record["problem"].items()})
        if not program.holds(problem):
            raise ValueError(f"its problem is not one of {program.name}")
        planted = record.get("planted")
        planted = planted and (np.array(planted["coef"], dtype=float), planted["dual"])
        name, family = (one_line(record[key]) for key in ("id", "family"))
        case = Case(name, family, problem, bool(record["unique"]), planted)
    except ValueError as error:
        raise ValueError(f"{path}: {one_line(str(error))}") from None
    except (LookupError, TypeError, AttributeError) as error:
        raise ValueError(f"{path}: not a case file ({one_line(repr(error))})") from None
    return program, case, record.get("tier")


def _encode(value: Any) -> Any:
    if sparse.issparse(value):
        entries = value.tocoo()
        parts = {"row": entries.row, "column": entries.col, "value": entries.data}
        return {"shape": list(value.shape)} | {name: part.tolist() for name, part in parts.items()}
    if isinstance(value, tuple | list):
        return [_encode(item) for item in value]
    if isinstance(value, np.ndarray):
        return value.tolist()
    return INFINITY if value == math.inf else value


def _decode(name: str, value: Any) -> Any:
    if isinstance(value, dict):
        if math.prod(value["shape"]) > LARGEST_CASE:
            raise ValueError(f"{name} is too large: its shape is {value['shape']}")
        entries = (value["value"], (value["row"], value["column"]))
        return sparse.csc_array(entries, shape=tuple(value["shape"]))
    if name in ("Xs", "ys"):
        # As arrays, since nested lists would leave open whether a task is a row or a column.
        return [_decode("X", v) if isinstance(v, dict) else np.array(v, float) for v in value]
    return math.inf if value == INFINITY else value
