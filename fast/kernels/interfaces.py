"""What the solver loops ask of a penalty, a loss and a block of columns.

Each implementation is a named tuple decorated with `with_kernels`, in a file of its own.
"""

from typing import Protocol

from dirtyowl.fast.kernels.face import Face
from dirtyowl.reference.solution import Array


class Penalty(Protocol):
    """A norm g of the coefficients, its multiplier included."""

    def value(self, x: Array) -> float: ...

    def dual_norm(self, v: Array) -> float: ...

    def prox(self, v: Array, step: float, out: Array, face: Face) -> None:
        """out = argmin ||x - v||^2 / 2 + step g(x), with its Jacobian in `face`."""


class LocalPenalty(Protocol):
    """A penalty that need not be convex."""

    def advance(self, x: Array, v: Array, step: float, out: Array, face: Face) -> None:
        """A proximal step to v, on the penalty or on a bound that touches it at x."""


class Loss(Protocol):
    """A convex function f of the residual, or a constraint on it."""

    def value(self, r: Array) -> float:
        """f(r); zero for a constraint, whether or not it is met."""

    def violation(self, r: Array) -> float:
        """How far r is outside the domain, relative to the size of y."""

    def conjugate(self, u: Array) -> float:
        """f*(u), for u in its domain."""

    def dual_gauge(self, u: Array) -> float:
        """The least t for which u / t is in the domain of f*."""

    def prox(self, v: Array, step: float, out: Array, face: Face) -> None:
        """out = argmin ||r - v||^2 / 2 + step f(r), with its Jacobian in `face`."""

    def curvature(self) -> float:
        """The Lipschitz constant of the gradient; infinity if f is not smooth."""

    def gradient(self, r: Array, out: Array) -> None:
        """The gradient; if f is not smooth, a direction in which it rises."""


class System(Protocol):
    """A positive definite matrix M on the rows, ready to be solved with."""

    def divide(self, b: Array) -> None:
        """Overwrite b with M^-1 b, or with NaN if rounding has made M singular."""


class Metric(System, Protocol):
    """A matrix M that is at least A A^T + weight I."""

    def floor(self) -> float:
        """The multiple of I that stands in for A A^T, or 0 if M holds A A^T itself."""


class Block(Protocol):
    """The columns A of a working set, weighted and centred."""

    def forward(self, x: Array, out: Array) -> None:
        """out = A x."""

    def adjoint(self, u: Array, out: Array) -> None:
        """out = A^T u."""

    def system(self, face: Face, sigma: float, diagonal: Array) -> System:
        """diag(diagonal) + sigma A J A^T, with J the face's Jacobian."""

    def solve_cost(self, rank: int) -> float:
        """Roughly what a Newton step costs on a face of this rank, in first-order steps."""

    def preconditioner(self, weight: float) -> Metric:
        """Needed only with losses that are not smooth."""


class Descent(Protocol):
    """A smooth loss(y - A x) plus a penalty, as first-order steps see it."""

    @property
    def block(self) -> Block: ...

    @property
    def y(self) -> Array: ...

    @property
    def loss(self) -> Loss: ...

    def step_size(self, stiffness: float) -> float:
        """The step that is safe if ||A d||^2 <= stiffness ||d||^2."""

    def advance(self, x: Array, v: Array, step: float, out: Array, face: Face) -> None:
        """The proximal step to v, from the current point x."""

    def error(self, x: Array, fitted: Array, u: Array, slopes: Array, mapping: float) -> float:
        """How far x is from optimal. `mapping` is the last move's length over its step."""
