"""What a solver handed back, checked for form before anything is computed from it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse as sp

from dirtyowl.reference import DirtyModel, validation
from dirtyowl.reference.solution import Array
from dirtyowl.verify.checker.program import Program

LONGEST_LINE = 300


class Unsupported(NotImplementedError):
    """Raised by an adapter to declare a case outside what its solver handles."""


class Transposed(ValueError):
    """The answer has its axes in another order."""


@dataclass(frozen=True, eq=False)
class Answer:
    """Coefficients, with the split and the dual point if the solver gave them."""

    coef: Array
    sparse: Array | None = None
    group: Array | None = None
    dual: Any = None


@dataclass(frozen=True)
class Attempt:
    """How one call ended: with an `answer`, a `failure`, or a reason why it is `unsupported`.

    `kind` names the failure, and `notes` holds the solver's warnings.
    """

    answer: Answer | None = None
    failure: str = ""
    kind: str = ""
    unsupported: str = ""
    seconds: float | None = None
    notes: tuple[str, ...] = ()


def malformed(error: Exception, where: str = "") -> Attempt:
    """The attempt that gave an answer of the wrong form."""
    kind = "transposed" if isinstance(error, Transposed) else "malformed"
    return Attempt(failure=where + one_line(str(error)), kind=kind)


def read_answer(value: Any, program: Program, problem: Any, loose: bool = False) -> Answer:
    """An array, or a mapping or object with `coef`. `loose` forgives axes of length one."""
    if value is None:
        raise ValueError("the solver returned None")

    def part(name: str) -> Any:
        return value.get(name) if isinstance(value, Mapping) else getattr(value, name, None)

    shape = program.shape(problem)
    if part("coef") is None:
        if isinstance(value, Mapping):
            raise ValueError(f"the answer has no coef, only {list(value)}")
        return Answer(_as_shaped(value, "the answer", shape, loose))
    coef = _as_shaped(part("coef"), "coef", shape, loose)
    parts = {name: part(name) for name in ("sparse", "group") if isinstance(problem, DirtyModel)}
    split = {k: _as_shaped(v, k, shape, loose) for k, v in parts.items() if v is not None}
    if len(split) == 1:
        split |= {name: coef - next(iter(split.values())) for name in parts if name not in split}
    dual = part("dual")
    if dual is not None:
        dual = _as_dual(dual, program.dual_shapes(problem), loose)
    return Answer(coef, split.get("sparse"), split.get("group"), dual)


def one_line(text: str) -> str:
    """A user's text, short and free of anything that a terminal would act on."""
    words = " ".join(text[: 10 * LONGEST_LINE].split())
    shown = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in words)
    return shown if len(shown) <= LONGEST_LINE else shown[:LONGEST_LINE] + "..."


def _as_dual(value: Any, shapes: tuple[int, ...] | list[tuple[int, ...]], loose: bool) -> Any:
    if isinstance(shapes, tuple):
        return _as_shaped(value, "dual", shapes, loose)
    if len(set(shapes)) == 1:
        return list(_as_shaped(value, "dual", (len(shapes), *shapes[0]), loose))
    if not isinstance(value, list | tuple) or len(value) != len(shapes):
        raise ValueError(f"dual must be a list with one vector for each of {len(shapes)} tasks")
    return [_as_shaped(u, "dual", shape, loose) for u, shape in zip(value, shapes, strict=True)]


def _as_shaped(value: Any, name: str, shape: tuple[int, ...], loose: bool) -> Array:
    try:
        array = np.array(value.toarray() if sp.issparse(value) else value, subok=np.ma.isMA(value))
    except ValueError:
        raise ValueError(f"{name} is ragged, and must have shape {shape}") from None
    if array.dtype.kind not in "fiuc":
        shown = f"is a {type(value).__name__}" if array.ndim == 0 else "holds other things"
        raise ValueError(f"{name} must be an array of numbers, but {shown}")
    if loose and array.squeeze().shape == tuple(size for size in shape if size != 1):
        array = array.reshape(shape)
    if array.shape != shape:
        error = Transposed if sorted(array.shape) == sorted(shape) else ValueError
        raise error(f"{name} has shape {array.shape}, but must have shape {shape}")
    if validation.ANY[1] < (largest := np.abs(array).max()) < np.inf:
        raise ValueError(f"{name} has an entry of size {largest:.1e}: the solver diverged")
    return validation.as_array(array, name, len(shape))
