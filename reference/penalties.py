"""What a scalar penalty rho must offer to be used in a dirty model."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar

from dirtyowl.reference.solution import Array

PENALTIES: dict[str, type["Penalty"]] = {}


class Penalty(ABC):
    """rho_lam(t) for t >= 0: concave, non-decreasing, and of slope lam at 0.

    ``class Log(Penalty, name="log")`` makes ``penalty="log"`` available. The constructor
    validates `gamma`, where None asks for the default.
    """

    convex: ClassVar[bool] = False
    gamma: float | None

    def __init_subclass__(cls, name: str | None = None) -> None:
        if name:
            PENALTIES[name] = cls

    @abstractmethod
    def __init__(self, gamma: Any) -> None: ...

    @abstractmethod
    def value(self, t: Array, lam: float) -> Array:
        """rho_lam(t)."""

    @abstractmethod
    def slope(self, t: Array, lam: float) -> Array:
        """The right derivative of rho_lam."""

    @abstractmethod
    def group_part(self, z: Array, lam1: float, lam2: float, a: float) -> Array:
        """For each row, a global minimiser b of sum rho_lam1(z - b) + rho_lam2(||b||_a).

        Rows are positive and increasing, both lam are finite, and 0 <= b <= z is required.
        """
