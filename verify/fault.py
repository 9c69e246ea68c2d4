"""A deliberate mistake, kept to prove that the claims would notice it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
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
        Replaces the solvers under test. It must be right on problems the mistake does not touch.
    swaps : mapping
        Replaces the parts that claims fetch by these names with `Context.part`.
    caught_by : tuple of str
        Claims that must catch it, beside those that list it under ``catches``.
    """

    id: str
    description: str
    solve: Callable[[Any], Any] | None = None
    swaps: Mapping[str, Any] = field(default_factory=dict)
    caught_by: tuple[str, ...] = ()

    def inject(self, context: Context) -> Context:
        """The context with this mistake in it."""
        solver = Solver(self.id, self.solve) if self.solve else context.fastest
        return replace(context, solvers=(solver,), swaps={**context.swaps, **self.swaps})
