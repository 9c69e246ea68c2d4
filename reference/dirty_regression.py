"""Dirty regression, program (3) of Yang and Lozano, and its multitask form (4)."""

import math
from abc import abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from dirtyowl.reference import validation
from dirtyowl.reference.dirty_base import DirtyModel
from dirtyowl.reference.groups import encode_labels
from dirtyowl.reference.losses import LOSSES
from dirtyowl.reference.problem import relative_gap
from dirtyowl.reference.regression import Regression
from dirtyowl.reference.solution import Array
from dirtyowl.reference.task_validation import as_tasks
from dirtyowl.reference.validation import Matrix


class DirtyRegression(DirtyModel):
    """A sum over tasks of mean squared losses; column k of the coefficients belongs to task k."""

    @property
    @abstractmethod
    def tasks(self) -> list[Regression]:
        """The data as certificates use them; built on first use."""

    def by_task(self, coef: Array) -> list[tuple[Regression, Array]]:
        """Each task with its coefficients."""
        return list(zip(self.tasks, coef.reshape(len(coef), -1).T, strict=True))

    def loss_value(self, coef: Array) -> float:
        return sum(t.loss.value(t.residual(x), t.s) / t.n for t, x in self.by_task(coef))

    def loss_gradient(self, coef: Array) -> Array:
        return -self._correlate(self._slopes(coef)).reshape(coef.shape)

    def _slopes(self, coef: Array) -> list[Array]:
        return [task.s * task.residual(x) / task.n for task, x in self.by_task(coef)]

    def _correlate(self, us: list[Array]) -> Array:
        return np.column_stack([t.X.T @ u for t, u in zip(self.tasks, us, strict=True)]).ravel()

    def _gradient_unit(self) -> float:
        return float(np.abs(self.loss_gradient(np.zeros(self.group_index.shape))).max())

    def _gap_by_task(self, primal: float, duals: Any) -> float:
        us = [t.balance(t.restrict(dual)) for t, dual in zip(self.tasks, duals, strict=True)]
        u, correlation = np.concatenate(us), self._correlate(us)
        y = np.concatenate([task.y for task in self.tasks])
        s = np.concatenate([task.s / task.n for task in self.tasks])
        norm = self.regulariser.dual_norm(correlation)
        scaled = LOSSES["squared"].dual_value(u, y, s, 1 / norm if norm else math.inf)
        priced = float(u @ (y - u / s / 2)) - self._radius_price(correlation)
        return relative_gap(primal, max(scaled, priced))


@dataclass(frozen=True, eq=False)
class DirtyProblem(DirtyRegression):
    """Minimise ||y - X (alpha + beta)||^2 / (2 n) + lam1 ||alpha||_1 + lam2 sum_g ||beta_g||_a.

    `groups` holds one label per column. `fit_intercept` and `sample_weight` are as in
    `OWLProblem`, and the other parameters as in `DirtyModel`.
    """

    X: Matrix
    y: Array
    groups: Any
    lam1: float
    lam2: float
    a: float = 2
    fit_intercept: bool = False
    sample_weight: Array | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        self._store(
            **validation.as_regression(self.X, self.y, self.fit_intercept, self.sample_weight)
        )
        labels, codes = encode_labels(self.groups, self.X.shape[1], "column of X")
        self._store(groups=labels, group_index=codes)

    @cached_property
    def tasks(self) -> list[Regression]:
        loss = LOSSES["squared"]
        return [Regression(self.X, self.y, self.sample_weight, self.fit_intercept, loss)]

    def intercept(self, coef: ArrayLike) -> float:
        return self.tasks[0].intercept(self._as_coef(coef))

    def dual_point(self, coef: Array) -> Array:
        return self.tasks[0].expand(self._slopes(coef)[0])

    def _duality_gap(self, primal: float, dual: Any) -> float:
        return self._gap_by_task(primal, [dual])


@dataclass(frozen=True, eq=False)
class MultiTaskDirtyProblem(DirtyRegression):
    """The sum over m tasks of `DirtyProblem`'s loss; coefficients are p x m, a group is a row.

    Parameters
    ----------
    Xs : one matrix that all tasks share, or one matrix per task
        Stored as a tuple, in which a shared design is one object repeated.
    ys : one vector per task, or an n x m array beside a shared matrix
        Stored as a tuple.
    sample_weight : one vector for all tasks, or one per task, optional
        Stored as a tuple, or None.
    """

    Xs: Any
    ys: Any
    lam1: float
    lam2: float
    a: float = math.inf
    fit_intercept: bool = False
    sample_weight: Any = None

    def __post_init__(self) -> None:
        super().__post_init__()
        Xs, ys, weights = as_tasks(self.Xs, self.ys, self.sample_weight)
        p = Xs[0].shape[1]
        self._store(
            Xs=Xs,
            ys=ys,
            sample_weight=weights,
            fit_intercept=validation.as_flag(self.fit_intercept, "fit_intercept"),
            group_index=np.broadcast_to(np.arange(p)[:, None], (p, len(ys))),
        )

    @cached_property
    def tasks(self) -> list[Regression]:
        weights = self.sample_weight or [None] * len(self.ys)
        tasks = [
            Regression(self.Xs[0], self.ys[0], weights[0], self.fit_intercept, LOSSES["squared"])
        ]
        for X, y, s in zip(self.Xs[1:], self.ys[1:], weights[1:], strict=True):
            shared = X is self.Xs[0] and s is weights[0]
            tasks.append(
                tasks[0].with_response(y)
                if shared
                else Regression(X, y, s, self.fit_intercept, tasks[0].loss)
            )
        return tasks

    def intercept(self, coef: ArrayLike) -> Array:
        return np.array([task.intercept(x) for task, x in self.by_task(self._as_coef(coef))])

    def dual_point(self, coef: Array) -> list[Array]:
        return [task.expand(u) for task, u in zip(self.tasks, self._slopes(coef), strict=True)]

    def _duality_gap(self, primal: float, dual: Any) -> float:
        if len(dual) != len(self.ys):
            raise ValueError(f"dual needs one vector per task: {len(self.ys)}, got {len(dual)}")
        return self._gap_by_task(primal, dual)
