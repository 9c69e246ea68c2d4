"""All that a claim may depend on: random streams, sizes, solvers and replaceable parts."""

import hashlib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any, TypeVar, cast

import numpy as np

from dirtyowl.verify.data import Dataset
from dirtyowl.verify.solvers import FAST, ORACLE, Solver
from dirtyowl.verify.trials import Executor, Trial, in_process

T = TypeVar("T")

LEVELS = ("quick", "full")
SLOW_SHARE = 4  # a slow solver gets one instance in this many


@dataclass(frozen=True)
class Context:
    """The settings of a run, narrowed to one claim or one trial.

    Attributes
    ----------
    seed, level : int, str
        The run's seed, and ``"quick"`` or ``"full"``.
    solvers : tuple of Solver
        The solvers under test.
    swaps : mapping
        Broken replacements for the parts that claims fetch with `part`.
    executor : callable
        Runs the trials of `map`.
    path : tuple of str
        The name of this context's random stream.
    data : Dataset, optional
        The user's own data. The report gives it to the claims that set ``uses_data``.
    """

    seed: int = 0
    level: str = "quick"
    solvers: tuple[Solver, ...] = (ORACLE, FAST)
    swaps: Mapping[str, Any] = field(default_factory=dict)
    executor: Executor = in_process
    path: tuple[str, ...] = ()
    data: Dataset | None = None

    def __post_init__(self) -> None:
        if self.level not in LEVELS:
            raise ValueError(f"level must be one of {LEVELS}, got {self.level!r}")
        if self.seed < 0:
            raise ValueError(f"seed must not be negative, got {self.seed}")

    @cached_property
    def rng(self) -> np.random.Generator:
        """This context's generator, which depends on the seed and the path alone."""
        digest = hashlib.sha256(repr(self.path).encode()).digest()
        return np.random.default_rng([int.from_bytes(digest), self.seed])

    def stream(self, *names: object) -> "Context":
        """A context whose generator is independent of every differently named one."""
        return replace(self, path=(*self.path, *map(str, names)))

    def size(self, quick: T, full: T) -> T:
        """The setting for this level."""
        return quick if self.level == "quick" else full

    def count(self, solver: Solver, quick: int, full: int) -> int:
        """How many instances `solver` gets at this level."""
        return max(1, self.size(quick, full) // (SLOW_SHARE if solver.slow else 1))

    @property
    def fastest(self) -> Solver:
        """The solver for experiments too large to repeat on each."""
        return min(self.solvers, key=lambda solver: solver.slow)

    def part(self, name: str, right: T) -> T:
        """`right`, an operator or a statement's constant, unless a fault has replaced it."""
        return cast(T, self.swaps.get(name, right))

    def map(self, name: str, trial: Callable[["Context", T], Any], items: Iterable[T]) -> list[Any]:
        """``trial(context, item)`` for each item, each on its own stream, as plain data.

        Calls that share a `name` share their streams. Arrays come back as lists, and dataclasses
        and named tuples as dictionaries, whichever executor ran the trials.
        """
        local = replace(self, executor=in_process, data=None)
        trials = []
        for index, item in enumerate(items):
            context = local.stream(name, index)
            work = partial(_work, trial, context, item)
            trials.append(Trial("/".join(context.path), work, self.data))
        return list(self.executor(trials))


def _work(
    trial: Callable[[Context, T], Any], context: Context, item: T, data: Dataset | None
) -> Any:
    return trial(replace(context, data=data), item)
