"""The loop that regression solvers share: choose columns, solve on them, certify on all."""

import copy
import math
from dataclasses import replace
from typing import Any, Generic, NamedTuple, Protocol, Self, TypeVar

import numpy as np

from dirtyowl.fast.compression import Compressor
from dirtyowl.fast.design import Columns
from dirtyowl.fast.inner import InnerSolver, Request
from dirtyowl.fast.kernels.dense import DenseBlock
from dirtyowl.fast.kernels.interfaces import Block, Descent, Loss, Penalty
from dirtyowl.fast.kernels.jit import Indices
from dirtyowl.fast.kernels.model import Model, measure
from dirtyowl.fast.kernels.squared import SquaredLoss
from dirtyowl.reference.solution import Array

FINISH_BELOW = 1e-8  # at tolerances this tight, the answer is solved exactly on its pattern
FEASIBLE = 1e-10  # the violation that a constrained answer may have, relative to y
_PATIENCE = 6  # rounds without progress, after which rounding has the last word
_NEAR_ROUNDING = 1e-7
_TINY = 10_000  # a design with fewer entries is its own working set
# What rounds and steps cost besides their products, in entries of X read.
_ROUND_OVERHEAD, _FEATURE_OVERHEAD, _STEP_OVERHEAD = 300_000, 20, 15_000
_MOST_FREE = 300


class Data(Protocol):
    """All columns of a problem; `Design` says what each member means."""

    n_features: int
    size: int
    y: Array
    y_centre: Any
    free: Array

    def balance(self, u: Array) -> Array: ...

    def slopes(self, u: Array) -> Array: ...

    def intercept(self, columns: Columns, x: Array) -> Any: ...

    def gather(self, chosen: Indices) -> Columns: ...


D = TypeVar("D", bound=Data)


class Regulariser(Protocol):
    """A penalty on all coefficients that knows which of them matter."""

    @property
    def penalty(self) -> Penalty: ...

    def restrict(self, chosen: Indices) -> Penalty:
        """The penalty on the chosen coefficients, the others being zero."""

    def choose(self, x: Array, slopes: Array, room: int) -> Indices:
        """In rising order, the support of x and up to about `room` zeros nearest to entering."""

    def snap(self, x: Array) -> bool:
        """Remove rounding from the pattern of x, in place; True if that changed it."""


class Certificate(NamedTuple):
    """How good the current point is, on the full problem."""

    objective: float
    gap: float
    violation: float
    shrink: float  # makes the dual point feasible

    @property
    def error(self) -> float:
        return max(abs(self.gap), self.violation)

    @property
    def proves_zero(self) -> bool:
        """Whether zero coefficients are exactly optimal, and not just within a small gap."""
        exact = self.objective == 0 or (self.gap < 1e-15 and self.shrink > 1 - 1e-13)
        return exact and self.violation <= FEASIBLE

    def meets(self, tol: float) -> bool:
        return self.gap <= tol and self.violation <= FEASIBLE


class WorkingSetSolver(Generic[D]):
    """Holds a primal and a dual point, so that each solve starts from the one before."""

    keeps_dual = True  # whether the inner solver's dual point is better than the residual

    def __init__(
        self, design: D, start: Array | None, steps: type[InnerSolver] = InnerSolver
    ) -> None:
        self.design = design
        self.coef = np.zeros(design.n_features) if start is None else start.copy()
        self.columns: Columns | None = None
        self.x = np.empty(0)  # coef on the working set, then any free intercept
        self.residual = design.y
        self.u = self.slopes = np.empty(0)
        self.inner, self.compressor = steps(0), Compressor()
        if self.coef.any():
            self._adopt(np.flatnonzero(self.coef))
            self._update_residual()

    @property
    def intercept(self) -> Any:
        """The intercept that goes with `coef`, in the caller's units."""
        if self.columns is None:
            return self.design.y_centre
        return self.design.intercept(self.columns, self.x)

    def solve(
        self, loss: Loss, regulariser: Regulariser, tol: float, max_iter: int
    ) -> tuple[Certificate, int]:
        """Minimise loss + penalty; return the certificate and the number of steps."""
        smooth = math.isfinite(loss.curvature())
        if self.columns and self._zero_costs_nothing(loss):
            self.coef[:], self.columns, self.residual = 0.0, None, self.design.y
        cold = not self.u.size or not (smooth or self.inner.sigma)
        if cold:
            self._set_dual(steepest(loss, self.residual, self.design.free))
        certificate = self.certify(loss, regulariser)
        if not self.coef.any() and self._proves_zero(certificate):
            return certificate, 0
        if cold and not smooth:  # the gradient gives only a direction
            norm = regulariser.penalty.dual_norm(self.slopes)
            scale = max(norm / 2, loss.dual_gauge(self.u)) or 1.0
            self.u, self.slopes = self.u / scale, self.slopes / scale
        self.inner = type(self.inner)(max_iter, self.inner.stiffness)
        return self._finish(loss, regulariser, tol, certificate.error)

    def follow(
        self, loss: Loss, regulariser: Regulariser, tol: float, max_iter: int
    ) -> tuple[Certificate, int]:
        """`solve` for a smooth loss, from the non-zero solution of a penalty close to this one.

        The first working set is then likely to be the last, so it is solved to the end.
        """
        self.inner = type(self.inner)(max_iter, self.inner.stiffness)
        return self._finish(loss, regulariser, tol, tol)

    def resume(
        self, loss: Loss, regulariser: Regulariser, tol: float, max_iter: int
    ) -> tuple[Certificate, int]:
        """Go on with a `solve` that ran out of steps, keeping its step sizes."""
        self.inner.steps_left = max_iter
        return self._finish(loss, regulariser, tol, self.certify(loss, regulariser).error)

    def pass_through(self, loss: Loss, regulariser: Regulariser, tol: float, max_iter: int) -> int:
        """One round without a certificate, for a smooth loss; returns the number of steps."""
        self.inner = type(self.inner)(max_iter, self.inner.stiffness)
        self._choose(regulariser, True, 1)
        self._improve(loss, regulariser, Request(tol, tol, False, max_iter, 0), True)
        return max_iter - self.inner.steps_left

    def shift(self, coef: Array) -> None:
        """Start the next `follow` from coefficients that are zero wherever the present ones are."""
        assert self.columns is not None
        self.coef, self.x = coef, coef[self.columns.chosen]
        self._update_residual()

    def move_to(self, coef: Array, u: Array) -> None:
        """Replace the primal and the dual point."""
        self.coef = coef.copy()
        self._adopt(np.flatnonzero(coef) if coef.any() else np.zeros(1, np.int64))
        self._update_residual()
        self._set_dual(u)

    def twin(self) -> Self:
        """A solver at the same point, whose moves leave this one alone."""
        other = copy.copy(self)
        other.coef, other.x, other.inner = self.coef.copy(), self.x.copy(), replace(self.inner)
        return other

    def certify(self, loss: Loss, regulariser: Regulariser) -> Certificate:
        """The certificate of the current point."""
        objective, gap, shrink = measure(
            loss, regulariser.penalty, self.design.y, self.residual, self.u, self.coef, self.slopes
        )
        return Certificate(objective, gap, loss.violation(self.residual), shrink)

    def _proves_zero(self, certificate: Certificate) -> bool:
        return certificate.proves_zero

    def _zero_costs_nothing(self, loss: Loss) -> bool:
        """Whether zero coefficients have no loss at all, and so solve the problem."""
        return loss.value(self.design.y) == 0 and loss.violation(self.design.y) <= FEASIBLE

    def _finish(
        self, loss: Loss, regulariser: Regulariser, tol: float, error: float
    ) -> tuple[Certificate, int]:
        allowed = self.inner.steps_left
        if loss.violation(self.design.y) > 0:
            tol = min(tol, FEASIBLE)
        certificate = self._converge(loss, regulariser, tol, error)
        return self._snap(loss, regulariser, certificate, tol), allowed - self.inner.steps_left

    def _converge(
        self, loss: Loss, regulariser: Regulariser, tol: float, error: float
    ) -> Certificate:
        """Rounds of choosing a working set and solving on it, until none is needed or helps."""
        smooth, finish = math.isfinite(loss.curvature()), tol <= FINISH_BELOW
        inner_error, least_error, idle = 0.0, math.inf, 0
        while True:
            renewed = (error > 1.2 * inner_error or not smooth) and self._choose(
                regulariser, smooth, 2 ** min(idle, 20)
            )
            assert self.columns is not None
            whole = self.columns.chosen.size == self.coef.size
            target = tol if whole else _target(error, tol, renewed, smooth)
            # A constraint may be out of reach of a young working set.
            most = 20 if renewed and not (smooth or whole) and error > 1e-2 else 1 << 30
            if not renewed and inner_error <= target < error:
                self._calibrate(inner_error / error)
            request = Request(target, tol, finish, most, 0)
            inner_error, finished = self._improve(loss, regulariser, request, idle == 0)
            certificate = self.certify(loss, regulariser)
            error = certificate.error
            idle = 0 if error < 0.9 * least_error else idle + (not renewed)
            least_error = min(least_error, error)
            done = error <= tol and (finished or not finish)
            patience = _PATIENCE if least_error < _NEAR_ROUNDING else 10 * _PATIENCE
            if done or self.inner.steps_left <= 0 or idle >= patience:
                return certificate

    def _improve(
        self, loss: Loss, regulariser: Regulariser, request: Request, may_compress: bool
    ) -> tuple[float, bool]:
        """Solve on the working set, and update the residual and the dual point."""
        assert self.columns is not None
        block, y, size = self.columns.block, self._response(), self.x.size
        u = self.u.copy() if self.keeps_dual else np.empty(y.size)
        if may_compress and isinstance(loss, SquaredLoss) and isinstance(block, DenseBlock):
            square = self.compressor.compress(self.columns.chosen, block)
            if square:
                block, (y, u, loss) = square.block, square.restate(self.x, self.residual)
        step_cost = _STEP_OVERHEAD + size * min(y.size, self.design.size / self.coef.size)
        round_cost = _ROUND_OVERHEAD + self.design.size + _FEATURE_OVERHEAD * self.coef.size
        request = request._replace(free=min(int(0.5 * round_cost / step_cost), _MOST_FREE))
        model, before = self._model(block, y, loss, regulariser), self.inner.steps_left
        ending = self.inner.improve(model, self.columns.mean_square, self.x, u, request)
        self.compressor.count(before - self.inner.steps_left)
        self._update_residual()
        self._set_dual(u if block is self.columns.block and self.keeps_dual else self.residual)
        return ending

    def _model(self, block: Block, y: Array, loss: Loss, regulariser: Regulariser) -> Descent:
        assert self.columns is not None
        return Model(block, y, loss, regulariser.restrict(self.columns.chosen), self.design.free)

    def _response(self) -> Array:
        return self.design.y

    def _calibrate(self, ratio: float) -> None:
        """Called when the inner error was this share of the true one, with no column missing."""

    def _choose(self, regulariser: Regulariser, smooth: bool, stretch: int) -> bool:
        """Renew the working set; False if it has all that is needed."""
        held = self.columns.chosen if self.columns else np.empty(0, np.int64)
        if held.size == self.coef.size:
            return False
        if self.design.size <= _TINY:
            self._adopt(np.arange(self.coef.size))
            return True
        support = int(np.count_nonzero(self.x))
        room = stretch * max(support, max(25, self.coef.size // 100) if smooth else 100)
        chosen = regulariser.choose(self.coef, self.slopes, room)
        member = np.zeros(self.coef.size, bool)
        member[held] = True
        if member[chosen].all():
            return False
        # Without descent in the objective only growth rules out cycling, and a square is dear.
        if not smooth or self.compressor.square:
            member[chosen] = True
            chosen = np.flatnonzero(member)
        self._adopt(chosen)
        return True

    def _adopt(self, chosen: Indices) -> None:
        """Make the chosen columns, which include the support, the working set."""
        offset = 0.0
        if self.columns and self.design.free.size:
            offset = self.x[-1] * self.columns.means[-1]
        # Free the old block before the new one is made.
        self.columns = self.compressor.square = self.inner.mixed = None
        self.columns = self.design.gather(chosen)
        self.x = self.coef[chosen]
        if self.design.free.size:
            self.x = np.append(self.x, offset / self.columns.means[-1])

    def _update_residual(self) -> None:
        assert self.columns is not None
        self.coef[self.columns.chosen] = self.x[: self.columns.chosen.size]
        fitted = np.empty(self.design.y.size)
        self.columns.block.forward(self.x, fitted)
        self.residual = self.design.y - fitted

    def _set_dual(self, u: Array) -> None:
        self.u = self.design.balance(u)
        chosen = self.columns.chosen if self.columns else np.empty(0, np.int64)
        whole = chosen.size == self.coef.size
        self.slopes = np.empty(chosen.size) if whole else self.design.slopes(self.u)
        # Centred columns give their slopes without the cancellation of large means.
        if self.columns and (whole or self.columns.means.any()):
            slopes = np.empty(self.x.size)
            self.columns.block.adjoint(self.u, slopes)
            self.slopes[chosen] = slopes[: chosen.size]

    def _snap(
        self, loss: Loss, regulariser: Regulariser, certificate: Certificate, tol: float
    ) -> Certificate:
        """Make the pattern exact where rounding blurs it, unless that spoils the certificate."""
        exact = self.x.copy()
        if self.columns is None:
            return certificate
        x, y = self.x[: self.columns.chosen.size], self.design.y
        if 0 < (x @ x) * self.columns.mean_square <= 1e-20 * (y @ y):  # all of it is rounding
            x[:] = 0.0
        elif not regulariser.snap(x):
            return certificate
        self._refresh()
        snapped = self.certify(loss, regulariser)
        if snapped.meets(max(tol, certificate.gap)):
            return snapped
        self.x = exact
        self._refresh()
        return certificate

    def _refresh(self) -> None:
        self._update_residual()
        if not self.keeps_dual:
            self._set_dual(self.residual)


def steepest(loss: Loss, residual: Array, free: Array) -> Array:
    """The loss's gradient; rows at a kink take the slopes that a `free` intercept demands."""
    loss.gradient(residual, u := np.empty(residual.size))
    if free.size and (at_kink := (residual == 0) & (free > 0)).any():
        u[at_kink] = -(u @ free) / free[at_kink].sum()
    return u


def _target(error: float, tol: float, renewed: bool, smooth: bool) -> float:
    """How far to solve on a working set that may still lack columns."""
    target = min(error, 1.0) * ((0.03 if smooth else 0.1) if renewed else 0.01)
    return tol if target < 30 * tol or (not renewed and error < 1e-3) else target
