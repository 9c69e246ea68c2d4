"""Working sets of several regressions at once: A is block diagonal, but is never formed.

Rows run task by task. Coefficients come in any order, and tasks that share a design share the
storage of its columns.
"""

from typing import NamedTuple

import numpy as np

from dirtyowl.fast.kernels.conjugate_gradient import Iterative
from dirtyowl.fast.kernels.face import Face
from dirtyowl.fast.kernels.jit import Indices, kernel, vectorised, with_kernels
from dirtyowl.fast.kernels.sparse import Rows
from dirtyowl.fast.kernels.task_system import Coupled, Layout, couple
from dirtyowl.fast.kernels.vectors import copy, dot, fill, rescale
from dirtyowl.reference.solution import Array


@with_kernels
class DenseTasks(NamedTuple):
    """The column of `layout.members[i]` starts at data[layout.places[i]]."""

    data: Array
    layout: Layout

    def forward(self, x: Array, out: Array) -> None:
        members, places, first_member, first_row = self.layout
        for k in range(first_row.size - 1):
            run, rows = slice(first_member[k], first_member[k + 1]), out[first_row[k] :]
            _combine(
                self.data, places[run], members[run], x, rows[: first_row[k + 1] - first_row[k]]
            )

    def adjoint(self, u: Array, out: Array) -> None:
        members, places, first_member, first_row = self.layout
        for k in range(first_row.size - 2, -1, -1):  # backwards: `forward` left the last in cache
            run = slice(first_member[k], first_member[k + 1])
            _products(self.data, places[run], members[run], u[first_row[k] : first_row[k + 1]], out)

    def system(self, face: Face, sigma: float, diagonal: Array) -> Coupled:
        return couple(self.data, self.layout, face, sigma, diagonal)

    def solve_cost(self, rank: int) -> float:
        tasks = self.layout.first_row.size - 1
        width, height = self.layout.members.size / tasks, self.layout.first_row[tasks] / tasks
        size = min(rank / tasks, height)
        flops = 3.0 * size * height * rank / tasks + size**3
        return float(5.0 + flops / (5.0 * width * (height + 60)))


@with_kernels
class SparseTasks(NamedTuple):
    """Member i is data[layout.places[i]:ends[i]] in its task's `rows`, less means[i] row_scale."""

    data: Array
    layout: Layout
    ends: Indices
    rows: Rows
    row_scale: Array
    means: Array

    def forward(self, x: Array, out: Array) -> None:
        data, (members, places, first_member, first_row), ends, rows, row_scale, means = self
        for k in range(first_row.size - 1):
            own, mean = out[first_row[k] : first_row[k + 1]], 0.0
            for i in range(first_member[k], first_member[k + 1]):
                mean += means[i] * x[members[i]]
            rescale(own, -mean, row_scale[first_row[k] :])
            for i in range(first_member[k], first_member[k + 1]):
                coefficient = x[members[i]]
                if coefficient != 0.0:
                    for entry in range(np.uint64(places[i]), np.uint64(ends[i])):
                        own[rows[entry]] += coefficient * data[entry]

    def adjoint(self, u: Array, out: Array) -> None:
        data, (members, places, first_member, first_row), ends, rows, row_scale, means = self
        for k in range(first_row.size - 1):
            own = u[first_row[k] : first_row[k + 1]]
            whole = dot(own, row_scale[first_row[k] :])
            for i in range(first_member[k], first_member[k + 1]):
                total = -means[i] * whole
                for entry in range(np.uint64(places[i]), np.uint64(ends[i])):
                    total += data[entry] * own[rows[entry]]
                out[members[i]] = total

    def system(self, face: Face, sigma: float, diagonal: Array) -> Iterative:
        data, (members, places, first_member, first_row), ends, rows, _, _ = self
        scale = copy(diagonal)
        for k in range(first_row.size - 1):
            for i in range(first_member[k], first_member[k + 1]):
                share = sigma * (face.diagonal[members[i]] + face.vector[members[i]] ** 2)
                for entry in range(places[i], ends[i]):
                    scale[first_row[k] + rows[entry]] += share * data[entry] ** 2
        # Only a loss that is not smooth needs the rest of `Block`.
        return Iterative(self, face, sigma, diagonal, scale)  # type: ignore[arg-type]

    def solve_cost(self, rank: int) -> float:
        return 100.0


@kernel
def sort_by_task(task: Indices, tasks: int) -> tuple[Indices, Indices]:
    """The `members` and `first_member` of a layout, from the task of each coefficient."""
    first, members = np.empty(tasks + 2, np.int64), np.empty(task.size, np.int64)
    for k in range(first.size):
        first[k] = 0
    for j in range(task.size):
        first[task[j] + 2] += 1
    for k in range(tasks + 1):
        first[k + 1] += first[k]
    for j in range(task.size):
        members[first[task[j] + 1]] = j
        first[task[j] + 1] += 1
    return members, first[:-1]


@vectorised
def _products(data: Array, places: Indices, members: Indices, u: Array, out: Array) -> None:
    """One task's part of A^T u, four columns at a time; the last is repeated to make up four."""
    last = members.size - 1
    for j in range(0, members.size, 4):
        k, m, n = min(j + 1, last), min(j + 2, last), min(j + 3, last)
        pa, pb = np.uint64(places[j]), np.uint64(places[k])
        pc, pd = np.uint64(places[m]), np.uint64(places[n])
        a = b = c = d = 0.0
        for i in range(np.uint64(u.size)):
            a += data[pa + i] * u[i]
            b += data[pb + i] * u[i]
            c += data[pc + i] * u[i]
            d += data[pd + i] * u[i]
        out[members[j]], out[members[k]], out[members[m]], out[members[n]] = a, b, c, d


@vectorised
def _combine(data: Array, places: Indices, members: Indices, x: Array, out: Array) -> None:
    """One task's part of A x, reading only columns with a non-zero x, four at a time."""
    fill(out, 0.0)
    pa = pb = pc = pd = np.uint64(0)
    a = b = c = d = 0.0
    for j in range(members.size + 1):
        if j < members.size:
            if x[members[j]] == 0.0:
                continue
            pa, pb, pc, pd = np.uint64(places[j]), pa, pb, pc
            a, b, c, d = x[members[j]], a, b, c
        if d != 0.0 or (j == members.size and a != 0.0):
            for i in range(np.uint64(out.size)):
                out[i] += a * data[pa + i] + b * data[pb + i] + c * data[pc + i] + d * data[pd + i]
            a = b = c = d = 0.0
