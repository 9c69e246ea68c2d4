"""The one generator of cases, behind every way into the checker."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import lru_cache, partial
from numbers import Integral
from typing import Any

import numpy as np
from scipy import sparse

from dirtyowl.reference import DirtyModel
from dirtyowl.reference.penalties import PENALTIES
from dirtyowl.reference.validation import as_choice
from dirtyowl.verify.checker.case import FAMILIES, Case, stream
from dirtyowl.verify.checker.program import Program
from dirtyowl.verify.checker.programs import PROGRAMS

# Options that a short adapter would silently ignore, so their cases run only on request.
EXTRAS: dict[str, Callable[[Any], bool]] = {
    "intercept": lambda problem: getattr(problem, "fit_intercept", False),
    "sample-weight": lambda problem: getattr(problem, "sample_weight", None) is not None,
    "sparse": lambda problem: sparse.issparse(
        problem.Xs[0] if hasattr(problem, "Xs") else getattr(problem, "X", None)
    ),
    "infinite-level": lambda problem: (
        isinstance(problem, DirtyModel) and math.isinf(problem.lam1 + problem.lam2)
    ),
    "any-a": lambda problem: getattr(problem, "a", 2) not in (2, math.inf),
    "radius": lambda problem: getattr(problem, "radius", None) is not None,
}
# The factors on the columns and on the response.
UNITS = {
    "y-tiny": (1.0, 1e-6),
    "y-huge": (1.0, 1e6),
    "x-tiny": (1e-8, 1.0),
    "x-huge": (1e8, 1.0),
}


@dataclass(frozen=True)
class Selection:
    """Which cases to run. The fields are those of `dirtyowl.verify.crosscheck`."""

    program: str
    seed: int = 0
    penalty: str = "l1"
    extras: Sequence[str] = ()
    only: Sequence[str] = ()

    def __post_init__(self) -> None:
        as_choice(self.program, "program", PROGRAMS)
        as_choice(self.penalty, "penalty", PENALTIES)
        if not isinstance(self.seed, Integral) or self.seed < 0:
            raise ValueError(f"seed must be a non-negative integer, got {self.seed!r}")
        if self.penalty != "l1" and not issubclass(PROGRAMS[self.program].kind, DirtyModel):
            raise ValueError(f"penalty applies to the dirty programs, not to {self.program}")
        for name in ("extras", "only"):
            given = getattr(self, name)
            object.__setattr__(self, name, (given,) if isinstance(given, str) else tuple(given))
        for extra in self.extras:
            as_choice(extra, "each of extras", [*EXTRAS, "all"])

    def cases(self) -> list[Case]:
        """The cases, easiest first. A pattern that matches none is an error."""
        found = _generate(self.program, self.seed, self.penalty)
        found = [case for case in found if not unasked(case.problem, self.extras)]
        for pattern in self.only:
            if not any(fnmatchcase(case.id, pattern) for case in found):
                ids = ", ".join(case.id for case in found)
                raise ValueError(f"no case matches {pattern!r}; the ids are {ids}")
        globs = self.only or ("*",)
        return [case for case in found if any(fnmatchcase(case.id, glob) for glob in globs)]


def unasked(problem: Any, extras: Sequence[str]) -> list[str]:
    """The options that the problem uses and the caller did not ask for."""
    if "all" in extras:
        return []
    return [name for name, used in EXTRAS.items() if used(problem) and name not in extras]


@lru_cache(maxsize=64)
def _generate(name: str, seed: int, penalty: str) -> list[Case]:
    """Cached, and with each case its optimum, so that a second run solves nothing again."""
    program = PROGRAMS[name]
    found = list(program.cases(seed))
    for base in [case for case in found if case.id in program.ordinary]:
        found += _restatements(program, base, seed)
    if penalty != "l1":
        # Stationary points need not correspond, so no case stays tied to another.
        found = [
            Case(case.id, case.family, replace(case.problem, penalty=penalty))
            for case in found
            if program.suits_folded_penalty(case.problem)
        ]
    return sorted(found, key=lambda case: FAMILIES.index(case.family))


def _restatements(program: Program, base: Case, seed: int) -> Iterator[Case]:
    """The same problem in other orders, signs and units."""
    rng = stream(seed, "restatements")
    for axis, size in program.axes(base.problem).items():
        if axis != "tasks":
            order = rng.permutation(size)
            shuffled = program.take(base.problem, axis, order)
            case = Case(
                f"{base.id}-{axis}-permuted", "invariance", shuffled, base.unique, base=base
            )
            undo = partial(program.pick, index=np.argsort(order))
            yield replace(case, restore=undo) if axis == "columns" else case
    yield program.restated(base, f"{base.id}-signs-flipped", "invariance", flip=True)
    yield program.restated(base, f"{base.id}-rescaled", "invariance", x=0.5, y=3.0)
    for name, (x, y) in UNITS.items():
        yield program.restated(base, f"{base.id}-{name}", "scale", x, y)
