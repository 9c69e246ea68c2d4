"""The data of dirty regressions, with entries in an order that makes groups contiguous."""

import math
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from dirtyowl.fast.design import NOTHING, Columns, Design
from dirtyowl.fast.kernels.dense import gather, standardise
from dirtyowl.fast.kernels.jit import Indices
from dirtyowl.fast.kernels.task_system import Layout
from dirtyowl.fast.kernels.tasks import DenseTasks, SparseTasks, sort_by_task
from dirtyowl.reference.dirty_regression import DirtyProblem, MultiTaskDirtyProblem
from dirtyowl.reference.solution import Array
from dirtyowl.reference.validation import Matrix

_SMALL = 500_000  # designs with fewer entries are arranged once, not for each working set


def _mean_design(X: Matrix, y: Array, weight: Array | None, centred: bool) -> Design:
    """The design whose sum of squares is the weighted mean of squares."""
    row_scale = np.full(y.size, y.size**-0.5) if weight is None else np.sqrt(weight / weight.sum())
    return Design(X, y, row_scale, centred, False)


class GroupedDesign:
    """One regression, whose entry j is column order[j] of X."""

    free = NOTHING

    def __init__(self, problem: DirtyProblem, order: Indices | None) -> None:
        design = _mean_design(problem.X, problem.y, problem.sample_weight, problem.fit_intercept)
        self.design, self.order, self.n_features = design, order, design.n_features
        self.size, self.y, self.y_centre = design.size, design.y, design.y_centre

    def balance(self, u: Array) -> Array:
        return self.design.balance(u)

    def slopes(self, u: Array) -> Array:
        slopes = self.design.slopes(u)
        return slopes if self.order is None else slopes[self.order]

    def intercept(self, columns: Columns, x: Array) -> float:
        return self.design.intercept(columns, x)

    def gather(self, chosen: Indices) -> Columns:
        columns = self.design.gather(chosen if self.order is None else self.order[chosen])
        return columns._replace(chosen=chosen)

    def dual(self, u: Array) -> Array:
        """u in the caller's units."""
        return self.design.row_scale * u


class _Pool(NamedTuple):
    """Stored columns. Feature j of design d is column number[d, j], and starts at places[that]."""

    number: Indices
    data: Array
    places: Indices
    means: Array
    mean_square: float
    sparse_parts: tuple[Any, ...] = ()  # rows, ends and the means that are still in the data


class TaskDesign:
    """Several regressions, whose entry j m + k is feature j of task k."""

    free = NOTHING

    def __init__(self, problem: MultiTaskDirtyProblem) -> None:
        weights = problem.sample_weight or [None] * len(problem.ys)
        data = list(zip(problem.Xs, problem.ys, weights, strict=True))
        self.tasks = [_mean_design(*task, problem.fit_intercept) for task in data]
        numbers: dict[tuple[int, int], int] = {}
        self.source = np.array(
            [numbers.setdefault((id(X), id(s)), len(numbers)) for X, _, s in data]
        )
        self.users = [np.flatnonzero(self.source == d) for d in range(len(numbers))]
        self.designs = [self.tasks[users[0]] for users in self.users]
        self.shape = self.tasks[0].n_features, len(data)
        self.n_features, self.size = math.prod(self.shape), sum(t.size for t in self.tasks)
        self.y = np.concatenate([task.y for task in self.tasks])
        self.y_centre = np.array([task.y_centre for task in self.tasks])
        self.row_scale = np.concatenate([task.row_scale for task in self.tasks])
        self.heights = np.array([task.y.size for task in self.tasks])
        self.first_row = np.append(0, np.cumsum(self.heights))
        self.centred = problem.fit_intercept
        self.pool: _Pool | None = None
        if sum(math.prod(design.X.shape) for design in self.designs) <= _SMALL:
            self.pool = self._dense_pool(np.ones((len(numbers), self.shape[0]), bool))
        elif any(sparse.issparse(design.X) for design in self.designs):
            self.pool = self._sparse_pool()
        shared = len(self.designs) < len(self.tasks)  # then one matrix product serves all tasks
        self.whole = self.gather(np.arange(self.n_features)) if self.pool and not shared else None

    def balance(self, u: Array) -> Array:
        if not self.centred:
            return u
        along = np.add.reduceat(u * self.row_scale, self.first_row[:-1])
        balanced: Array = u - along.repeat(self.heights) * self.row_scale
        return balanced

    def slopes(self, u: Array) -> Array:
        slopes: Array = np.empty(self.shape)
        if self.whole:
            self.whole.block.adjoint(u, slopes.ravel())
            return slopes.ravel()
        parts = self.dual(u)
        for design, users in zip(self.designs, self.users, strict=True):
            slopes[:, users] = (np.array([parts[k] for k in users]) @ design.X).T
        return slopes.ravel()

    def intercept(self, columns: Columns, x: Array) -> Array:
        tasks = self.shape[1]
        return np.asarray(
            self.y_centre - np.bincount(columns.chosen % tasks, columns.means * x, tasks)
        )

    def gather(self, chosen: Indices) -> Columns:
        feature, task = np.divmod(chosen, self.shape[1])
        source, pool = self.source[task], self.pool
        if pool is None:
            wanted = np.zeros((len(self.designs), self.shape[0]), bool)
            wanted[source, feature] = True
            pool = self._dense_pool(wanted)
        members, first_member = sort_by_task(task, self.shape[1])
        stored = pool.number[source, feature]
        by_task = stored[members]
        layout = Layout(members, pool.places[by_task], first_member, self.first_row)
        block: Any = DenseTasks(pool.data, layout)
        if pool.sparse_parts:
            rows, ends, means = pool.sparse_parts
            block = SparseTasks(
                pool.data, layout, ends[by_task], rows, self.row_scale, means[by_task]
            )
        return Columns(chosen, block, pool.means[stored], pool.mean_square)

    def dual(self, u: Array) -> list[Array]:
        """u in the caller's units, task by task."""
        scaled, edges = self.row_scale * u, self.first_row.tolist()
        return [scaled[edges[k] : edges[k + 1]] for k in range(len(self.tasks))]

    def _dense_pool(self, wanted: Any) -> _Pool:
        heights = np.array([design.y.size for design in self.designs]).repeat(wanted.sum(axis=1))
        places = np.append(0, np.cumsum(heights))
        data, means = np.empty(places[-1]), np.empty(heights.size)
        first, squares = 0, 0.0
        for design, mask in zip(self.designs, wanted, strict=True):
            X = design.X.toarray() if sparse.issparse(design.X) else design.X
            features = np.flatnonzero(mask)
            stop = first + features.size
            rows = data[places[first] : places[stop]].reshape(features.size, len(X))
            row_step, column_step = (X.shape[1], 1) if X.flags.c_contiguous else (1, len(X))
            gather(X.ravel(order="K"), row_step, column_step, features, rows)
            squares += standardise(rows, design.row_scale, design.shares, means[first:stop])
            first = stop
        number = np.cumsum(wanted).reshape(wanted.shape) - 1
        return _Pool(number, data, places, means, squares / heights.size or 1.0)

    def _sparse_pool(self) -> _Pool:
        features, parts = np.arange(self.shape[0]), []
        for task in self.designs:
            design = Design(sparse.csc_array(task.X), task.y, task.row_scale, self.centred, False)
            parts.append(design._sparse_columns(features))
        blocks: list[Any] = [part.block for part in parts]
        ends = np.cumsum(np.concatenate([np.diff(block.starts) for block in blocks]))
        data, rows, inside = (
            np.concatenate([getattr(block, name) for block in blocks])
            for name in ("data", "rows", "means")
        )
        means = np.concatenate([part.means for part in parts])
        mean_square = float(np.mean([part.mean_square for part in parts]))
        number = np.arange(ends.size).reshape(len(parts), -1)
        return _Pool(number, data, np.append(0, ends), means, mean_square, (rows, ends, inside))
