"""What the checker needs to know about a program. Each is a subclass in `programs`."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from dirtyowl.reference.groups import Index
from dirtyowl.reference.solution import Array
from dirtyowl.verify.checker.case import Case


class Guess(NamedTuple):
    """A mistake that the solver has made if `coef` solves `problem`."""

    id: str
    text: str
    problem: Any
    coef: Array


class Program(ABC):
    """The cases of a program, its measures of error, and the mistakes that are common in it.

    Attributes
    ----------
    name, kind : str, type
        What users call it, and the class of its problems.
    ordinary : tuple of str
        The ids of the cases that are restated in other units, orders and signs.
    smooth : bool
        Whether the coefficients determine the dual point, so that their own gap is informative.
    linear : bool
        Whether it is a linear program, whose excess grows in proportion to a coefficient's error.
    clustered : bool
        Whether ties between magnitudes are part of the model.
    """

    name: str
    kind: type
    ordinary: tuple[str, ...] = ("tall",)
    smooth = True
    linear = False
    clustered = False

    def holds(self, problem: Any) -> bool:
        """Whether the problem belongs to this program."""
        return isinstance(problem, self.kind)

    @abstractmethod
    def cases(self, seed: int) -> Iterator[Case]:
        """Every convex case, except those that restate another."""

    def suits_folded_penalty(self, problem: Any) -> bool:
        """Whether the problem is still a fair one under SCAD or MCP."""
        return False

    @abstractmethod
    def shape(self, problem: Any) -> tuple[int, ...]:
        """The shape of the coefficients."""

    def start(self, problem: Any) -> Array:
        """The solution under a very large penalty."""
        return np.zeros(self.shape(problem))

    def value(self, problem: Any, coef: Array) -> float:
        """The objective, with constraints left to `violation`."""
        return float(problem.objective(coef))

    def violation(self, problem: Any, coef: Array) -> float | None:
        """The relative infeasibility; None if the problem has no constraint."""
        return None

    def scale(self, problem: Any, coef: Array) -> float:
        """What an excess over the value at `coef` is divided by, as in the problem's gap."""
        # An optimum of zero has no relative error, so a typical coefficient's cost stands in.
        typical = np.full(coef.shape, self.unit(problem, coef))
        return abs(self.value(problem, coef)) or self.value(problem, typical)

    @abstractmethod
    def unit(self, problem: Any, optimum: Array) -> float:
        """The size of a large coefficient, positive even if the optimum is zero."""

    @abstractmethod
    def reach(self, problem: Any, optimum: Array) -> float:
        """How far an excess e lets a point with the optimum's pattern stray, over sqrt(e)."""

    @abstractmethod
    def dual_shapes(self, problem: Any) -> tuple[int, ...] | list[tuple[int, ...]]:
        """The shape of a dual point, or a list with one for each task."""

    @abstractmethod
    def dual_point(self, problem: Any, coef: Array) -> Any:
        """The dual point that the coefficients of a `smooth` program imply."""

    @abstractmethod
    def dual_error(self, problem: Any, dual: Any) -> float:
        """How far the point is from giving a lower bound: its relative infeasibility."""

    @abstractmethod
    def axes(self, problem: Any) -> dict[str, int]:
        """The sizes that `take` can change; one is named "columns"."""

    @abstractmethod
    def take(self, problem: Any, axis: str, index: Index) -> Any:
        """The problem with only these columns, rows or tasks, in this order."""

    def pick(self, coef: Array, index: Index) -> Array:
        """The coefficients of these columns."""
        return coef[index]

    @abstractmethod
    def restate(self, problem: Any, signs: Array, x: float, y: float) -> tuple[Any, Array]:
        """The same problem with columns times `signs * x` and responses times `y`.

        Also returns the factors by which that multiplies the solution.
        """

    def restated(
        self, base: Case, name: str, family: str, x: float = 1, y: float = 1, flip: bool = False
    ) -> Case:
        """A case tied to `base`, in other units or with every other column negated."""
        signs = np.ones(self.axes(base.problem)["columns"])
        signs[1::2] = -1.0 if flip else 1.0
        problem, factors = self.restate(base.problem, signs, x, y)
        restore = partial(np.multiply, 1 / factors)
        return Case(name, family, problem, base.unique, base=base, restore=restore)

    @abstractmethod
    def penalised(self, problem: Any, factor: float) -> Any:
        """The problem with its penalty, or its bound on the residual, times `factor`."""

    @abstractmethod
    def guesses(self, problem: Any, coef: Array) -> Iterator[Guess]:
        """Neighbouring problems that `coef` might solve, the most specific first."""

    def rescalings(self, problem: Any, coef: Array, n: float | None = None) -> Iterator[Guess]:
        """The usual disagreements about the constant in front of the loss."""
        factors = {"times 2": 2.0, "over 2": 0.5}
        if n is not None:
            factors |= {"times n": n, "over n": 1 / n, "times 2n": 2 * n, "over 2n": 0.5 / n}
        for words, factor in factors.items():
            text = f"Your answer is optimal for the penalty {words}: check the loss scaling."
            key = f"penalty-{words.replace(' ', '-')}"
            yield Guess(key, text, self.penalised(problem, factor), coef)

    def fitted_rescaling(self, problem: Any, coef: Array, factor: float) -> Iterator[Guess]:
        """Any other constant, which the caller has read off the answer."""
        if 0 < factor < np.inf:
            text = f"Your answer is optimal for the penalty times {factor:.4g}: check its scaling."
            yield Guess("penalty-scaled", text, self.penalised(problem, factor), coef)
