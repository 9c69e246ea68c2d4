"""A deliberate mistake, kept to prove that the claims would notice it."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from dirtyowl.verify.context import Context
from dirtyowl.verify.solvers import Solver


@dataclass(frozen=True)
class Fault:
    """A broken solver, operator or statement.

    Attributes
    ----------
    id, description : str
        A stable name, and the mistake in a line.
    solve : callable, optional
        Replaces the solver under test on the problems that it `breaks`.
    breaks : type or tuple of types
        The kinds of problem that reach `solve`, unless it has a ``breaks`` of its own. The matrix
        skips a claim that poses none.
    swaps : mapping
        Replaces the parts that claims fetch by these names with `Context.part`.
    caught_by : tuple of str
        Claims that must catch it, beside those that list it under ``catches``.
    kind : {"solver", "operator", "statement"}
        By default "solver" if there is a `solve`, and "operator" if a function is swapped in.
    """

    id: str
    description: str
    solve: Callable[[Any], Any] | None = None
    swaps: Mapping[str, Any] = field(default_factory=dict)
    caught_by: tuple[str, ...] = ()
    breaks: type | tuple[type, ...] = object
    kind: str = ""

    def __post_init__(self) -> None:
        object.__setattr__(self, "breaks", getattr(self.solve, "breaks", self.breaks))
        swapped = "operator" if any(map(callable, self.swaps.values())) else "statement"
        object.__setattr__(self, "kind", self.kind or ("solver" if self.solve else swapped))

    def inject(self, context: Context) -> Context:
        """The context of the fastest solver alone, with this mistake in it.

        The solver keeps its name, and so its instances: nothing changes but the mistake.
        """
        solver = replace(context.fastest, solve=partial(self._solve, context.fastest))
        return replace(context, solvers=(solver,), swaps={**context.swaps, **self.swaps})

    def touches(self, parts: Collection[str], kinds: Collection[type]) -> bool:
        """Whether a run that fetches these parts and poses these kinds of problem meets it."""
        solves = self.solve is not None and any(issubclass(kind, self.breaks) for kind in kinds)
        return solves or any(name in parts for name in self.swaps)

    def _solve(self, right: Solver, problem: Any) -> Any:
        if self.solve and isinstance(problem, self.breaks):
            return self.solve(problem)
        return right.solve(problem)
