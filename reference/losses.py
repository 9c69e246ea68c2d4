"""Losses of a residual r under sample weights s, for the penalised and constrained programs."""

from abc import ABC, abstractmethod

import numpy as np

from dirtyowl.reference.solution import Array


class Loss(ABC):
    """A loss, and the mean size of the residual that its constrained program bounds by eps."""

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


class SquaredLoss(Loss):
    """sum_i s_i r_i^2 / 2."""

    def value(self, r: Array, s: Array) -> float:
        return float(s @ r**2) / 2

    def centre(self, r: Array, s: Array) -> float:
        return float(s @ r / s.sum())

    def slope(self, r: Array, s: Array) -> Array:
        return s * r

    def dual_value(self, u: Array, y: Array, s: Array, longest: float) -> float:
        gain, curvature = float(u @ y), float(u @ (u / s))
        t = min(gain / curvature, longest) if gain > 0 and curvature > 0 else 0.0
        return t * (gain - t * curvature / 2)

    def mean_size(self, r: Array, s: Array) -> float:
        return float(np.sqrt(s @ r**2 / s.sum()))

    def dual_size(self, u: Array, s: Array) -> float:
        return float(np.sqrt(s.sum() * (u @ (u / s))))


class AbsoluteLoss(Loss):
    """sum_i s_i |r_i|."""

    def value(self, r: Array, s: Array) -> float:
        return float(s @ np.abs(r))

    def centre(self, r: Array, s: Array) -> float:
        """The weighted median; where an interval minimises the loss, its midpoint."""
        order = np.argsort(r)
        below = np.cumsum(s[order])
        half = below[-1] / 2
        ends = [np.searchsorted(below, half, "left"), np.searchsorted(below, half, "right")]
        return float(r[order[ends]].mean())

    def slope(self, r: Array, s: Array) -> Array:
        return s * np.sign(r)

    def dual_value(self, u: Array, y: Array, s: Array, longest: float) -> float:
        gain = float(u @ y)
        return gain * min(longest, 1 / float(np.abs(u / s).max())) if gain > 0 else 0.0

    def mean_size(self, r: Array, s: Array) -> float:
        return self.value(r, s) / float(s.sum())

    def dual_size(self, u: Array, s: Array) -> float:
        return float(s.sum() * np.abs(u / s).max())


LOSSES: dict[str, Loss] = {"squared": SquaredLoss(), "absolute": AbsoluteLoss()}
