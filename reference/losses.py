"""Losses of a residual r under sample weights s, for the penalised and constrained programs."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar

from dirtyowl.reference.solution import Array

LOSSES: dict[str, "Loss"] = {}


class Misfit(ABC):
    """The data term as an oracle sees it: f(b - A x - free m), with A and b of unit size.

    f is the loss or, if `radius` is set, the indicator of a ball. m is the intercept, if any.
    """

    A: Array
    b: Array
    free: Array
    radius: float | None
    coef_unit: float  # the caller's coefficients are x times this
    y_unit: float
    loss_unit: float

    @abstractmethod
    def formulate(self, r: Any) -> tuple[Any, list[Any]]:
        """The cost and the constraints that CVXPY puts on the residual r."""

    @abstractmethod
    def refine(self, B: Array, c: Array, z: Array, u: Array, step: float) -> tuple[Array, Array]:
        """The minimiser of f(b - B z) + c.z and its dual point, nearest to the given z and u.

        Where f has kinks, a residual is held on one if a prox of this step puts it there.
        """

    @abstractmethod
    def lift(self, u: Array) -> Array:
        """A dual point on the caller's rows, short of the factor objective unit / `y_unit`."""


class Loss(ABC):
    """A loss, and the mean size of the residual that its constrained program bounds by eps.

    ``class Huber(Loss, name="huber")`` makes ``loss="huber"`` available.
    """

    smooth: ClassVar[bool]

    def __init_subclass__(cls, name: str) -> None:
        LOSSES[name] = cls()

    @abstractmethod
    def misfit(self, X: Array, y: Array, s: Array, intercept: bool, eps: float | None) -> Misfit:
        """The data term for the oracle. `eps` is None for the penalised program."""

    @abstractmethod
    def least_residual(self, X: Array, y: Array, s: Array, intercept: bool) -> float:
        """The smallest `mean_size` that any coefficients reach."""

    @abstractmethod
    def value(self, r: Array, s: Array) -> float:
        """The loss."""

    @abstractmethod
    def centre(self, r: Array, s: Array) -> float:
        """A constant whose removal from r minimises the loss."""

    @abstractmethod
    def slope(self, r: Array, s: Array) -> Array:
        """A subgradient of the loss."""

    @abstractmethod
    def dual_value(self, u: Array, y: Array, s: Array, longest: float) -> float:
        """The largest dual objective at t u, for 0 <= t <= longest."""

    @abstractmethod
    def mean_size(self, r: Array, s: Array) -> float:
        """The norm of r that the constrained program keeps below eps."""

    @abstractmethod
    def dual_size(self, u: Array, s: Array) -> float:
        """The norm dual to `mean_size`."""
