"""The loss of each dirty problem as a function of its free variables, a flat vector x."""

from abc import ABC, abstractmethod
from typing import Any

import cvxpy as cp
import numpy as np
from scipy import linalg, sparse

from dirtyowl.reference.dirty_base import DirtyModel
from dirtyowl.reference.dirty_graphical import DirtyGraph
from dirtyowl.reference.dirty_quadratic import QuadraticDirtyProblem
from dirtyowl.reference.dirty_regression import DirtyRegression
from dirtyowl.reference.groups import Index
from dirtyowl.reference.linalg import ROUNDING, Span, length
from dirtyowl.reference.oracles.certify import require_size
from dirtyowl.reference.solution import Array

MOST_COEFFICIENTS = 4000
MOST_ENTRIES = 500_000
MOST_QUADRATIC = 700
MOST_NODES = 50  # with m tasks, m^(1/4) p


class Smooth(ABC):
    """coef = x[variable_of]. CVXPY sees x / unit and L / loss_unit, both of order one."""

    unit: float
    loss_unit: float
    start: Array  # the minimiser when every penalised entry is zero

    def __init__(self, problem: DirtyModel, variable_of: Index) -> None:
        self.model, self.variable_of = problem, variable_of
        self.size = int(variable_of.max()) + 1
        self.penalised = variable_of[problem.group_index >= 0]  # theta = x[penalised]
        self.start = np.zeros(self.size)

    def value(self, x: Array) -> float:
        return self.model.loss_value(x[self.variable_of])

    def gradient(self, x: Array) -> Array:
        by_entry = self.model.loss_gradient(x[self.variable_of])
        return np.bincount(self.variable_of.ravel(), by_entry.ravel()).astype(np.float64)

    @abstractmethod
    def hessian(self, x: Array, active: Index) -> Array:
        """The second derivatives among the active variables."""

    @abstractmethod
    def expression(self, x: Any) -> Any:
        """L(unit x) / loss_unit for CVXPY, up to a constant."""

    @abstractmethod
    def noise(self, x: Array) -> float:
        """How far rounding in the gradient can move the relative gap."""


class _Squares(Smooth):
    """A loss whose Hessian is A^T A."""

    A: Any

    def hessian(self, x: Array, active: Index) -> Array:
        return np.asarray((self.A[:, active].T @ self.A[:, active]).toarray())

    def noise(self, x: Array) -> float:
        objective = abs(self.model.objective(x[self.variable_of]))
        terms = length(abs(self.A) @ np.abs(x))
        return float(4 * ROUNDING * terms * (terms + self.loss_unit**0.5) / (objective or np.inf))


class RegressionSmooth(_Squares):
    def __init__(self, problem: DirtyRegression) -> None:
        shape = problem.group_index.shape
        require_size("the number of coefficients", problem.group_index.size, MOST_COEFFICIENTS)
        entries = sum(task.s.size for task in problem.tasks) * shape[0]
        require_size("rows times columns, over all tasks,", entries, MOST_ENTRIES)
        super().__init__(problem, np.arange(np.prod(shape)).reshape(shape[::-1]).T)
        blocks, targets = [], []
        for task in problem.tasks:
            A, b = task.least_squares(task.dense())
            if len(A) > shape[0]:
                basis, A = np.linalg.qr(A)
                b = b @ basis
            blocks.append(sparse.csc_array(A))
            targets.append(b)
        self.A, self.b = sparse.block_diag(blocks, format="csc"), np.concatenate(targets)
        self.loss_unit = length(self.b) ** 2 or 1.0
        self.unit = float(np.sqrt(self.loss_unit / ((self.A**2).sum(axis=0).max() or 1.0)))

    def expression(self, x: Any) -> Any:
        root = self.loss_unit**0.5
        return cp.sum_squares(self.A * (self.unit / root) @ x - self.b / root) / 2


class QuadraticSmooth(_Squares):
    def __init__(self, problem: QuadraticDirtyProblem) -> None:
        require_size("the number of coefficients", problem.b.size, MOST_QUADRATIC)
        super().__init__(problem, np.arange(problem.b.size))
        self.Q, self.b = problem.Q, problem.b
        roots = np.sqrt(np.abs(np.diag(self.Q)))
        roots[roots == 0] = 1.0
        values, vectors = np.linalg.eigh(self.Q / np.outer(roots, roots))
        values[values < 4 * ROUNDING * values.size * values.max()] = 0.0
        self.A = sparse.csc_array((vectors * np.sqrt(values)).T * roots)
        pull, curvature = float(np.abs(self.b).max()) or 1.0, float(np.abs(self.Q).max())
        self.unit = pull / curvature if curvature else 1.0
        if problem.radius:
            reach = problem.radius / min(problem.side_norm.lam1, problem.side_norm.lam2)
            self.unit = min(self.unit, reach) if curvature else reach
        self.loss_unit = pull * self.unit

    def hessian(self, x: Array, active: Index) -> Array:
        return self.Q[np.ix_(active, active)]

    def expression(self, x: Any) -> Any:
        squares = cp.sum_squares(self.A * (self.unit / self.loss_unit**0.5) @ x)
        return squares / 2 - self.b * (self.unit / self.loss_unit) @ x

    def flat_directions(self) -> Array:
        """An orthonormal basis of the null space of Q."""
        return np.asarray(linalg.null_space(Span(self.Q).left.T))


class GraphSmooth(Smooth):
    """The variables are the upper triangles."""

    def __init__(self, problem: DirtyGraph) -> None:
        p = problem.S.shape[-1]
        self.S = problem.S.reshape(-1, p, p)
        upper = np.broadcast_to(np.triu(np.ones((p, p), dtype=bool)), self.S.shape)
        self.task, self.row, self.column = np.nonzero(upper)
        self.cells = np.zeros(self.S.shape, dtype=np.intp)
        self.cells[upper] = np.arange(self.row.size)
        self.cells = np.maximum(self.cells, self.cells.mT)
        super().__init__(problem, self.cells.reshape(problem.S.shape))
        variances = np.diagonal(self.S, axis1=1, axis2=2)
        self.start[self.row == self.column] = 1 / variances.ravel()
        self.unit, self.loss_unit = float(np.exp(-np.log(variances).mean())), 1.0
        self.scales = np.sqrt(variances[:, :, None] * variances[:, None, :])

    def hessian(self, x: Array, active: Index) -> Array:
        W = np.linalg.inv(x[self.cells])
        k, i, j = (each[active, None] for each in (self.task, self.row, self.column))
        products = W[k, i, i.T] * W[k, j, j.T] + W[k, i, j.T] * W[k, j, i.T]
        copies = 2 - (i == j)
        return np.asarray(products * (k == k.T) * copies * copies.T / 2)

    def standardised(self, x: Any) -> list[Any]:
        """Each precision matrix for variables of unit variance."""
        return [
            cp.multiply(scale * self.unit, cp.reshape(x[cells.ravel()], cells.shape, order="C"))
            for scale, cells in zip(self.scales, self.cells, strict=True)
        ]

    def trace(self, x: Any) -> Any:
        """tr(S Theta) at unit x."""
        return np.bincount(self.cells.ravel(), self.S.ravel() * self.unit) @ x

    def expression(self, x: Any) -> Any:
        return self.trace(x) - sum(cp.log_det(each) for each in self.standardised(x))

    def noise(self, x: Array) -> float:
        # The dual point is an inverse, so its error grows with the condition number.
        standardised = np.abs(x[self.cells]) * self.scales
        return 4 * ROUNDING * float(standardised.sum() * standardised.max())


def smooth_part(problem: DirtyModel) -> Smooth:
    """The loss of a problem, if an oracle can handle its size."""
    if isinstance(problem, DirtyRegression):
        return RegressionSmooth(problem)
    if isinstance(problem, QuadraticDirtyProblem):
        return QuadraticSmooth(problem)
    if isinstance(problem, DirtyGraph):
        p = problem.S.shape[-1]
        tasks = problem.S.size // p**2
        require_size("the number of variables", p, int(MOST_NODES / tasks**0.25))
        return GraphSmooth(problem)
    raise TypeError(f"no oracle knows the loss of {type(problem).__name__}")
