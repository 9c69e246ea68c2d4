"""The Newton system of several tasks: one factorisation for each, and one that couples them.

The diagonal of a face leaves the tasks apart, and its rank-one terms enter by Woodbury's formula.
"""

import math
from typing import NamedTuple

import numpy as np

from dirtyowl.fast.kernels.dense import DenseBlock, Factorised
from dirtyowl.fast.kernels.face import Face, count_terms
from dirtyowl.fast.kernels.jit import Indices, kernel, with_kernels
from dirtyowl.fast.kernels.lapack import cholesky, cholesky_solve, gram, substitute
from dirtyowl.fast.kernels.vectors import add, copy, dot, empty, fill, row_combination, row_products
from dirtyowl.reference.solution import Array


class Layout(NamedTuple):
    """Task k owns rows first_row[k]:first_row[k + 1], and so for its run of `members`."""

    members: Indices  # positions among the coefficients
    places: Indices  # where each member's column is stored
    first_member: Indices
    first_row: Indices


class _Task(NamedTuple):
    own: Factorised  # of the face's diagonal
    terms: Array  # this task's part of each term that reaches it
    labels: Indices


@with_kernels
class Coupled(NamedTuple):
    """S^-1 (diag(own) + terms^T terms) S^-1, with S = diag(scale)."""

    tasks: list[_Task]
    first_row: Indices
    factor: Array
    scale: Array

    def divide(self, b: Array) -> None:
        tasks, first_row, factor, scale = self
        for i in range(b.size):
            b[i] *= scale[i]
        left, found, weights = copy(b), empty(len(factor)), empty(len(factor))
        fill(b, 0.0)
        fill(found, 0.0)
        for sweep in range(3):  # the third restores what the second loses to cancellation
            for c in range(weights.size):
                found[c] += weights[c] if sweep else 0.0
            sums = _sweep(tasks, first_row, left if sweep == 0 else left[:0], weights, b)
            if sweep == 2 or not weights.size:
                break
            for c in range(weights.size):
                weights[c] = sums[c] - found[c]
            cholesky_solve(factor, weights)
        for i in range(b.size):
            b[i] *= scale[i]


@kernel
def _sweep(tasks: list[_Task], first_row: Indices, b: Array, weights: Array, out: Array) -> Array:
    """Add own^-1 b to `out`, or for an empty b subtract own^-1 terms^T weights; give terms out."""
    sums = empty(weights.size)
    fill(sums, 0.0)
    for k in range(len(tasks)):
        own, terms, labels = tasks[k]
        rows, picked = out[first_row[k] : first_row[k + 1]], empty(labels.size)
        if b.size:
            change = copy(b[first_row[k] : first_row[k + 1]])
        else:
            change = empty(rows.size)
            for i in range(labels.size):
                picked[i] = -weights[labels[i]]
            row_combination(terms, picked, change)
        own.divide(change)
        add(rows, 1.0, change)
        for i in range(labels.size):
            sums[labels[i]] += dot(rows, terms[i])
    return sums


@kernel
def couple(data: Array, layout: Layout, face: Face, sigma: float, diagonal: Array) -> Coupled:
    """diag(diagonal) + sigma A J A^T, where no term has two entries in one task."""
    size, scale = count_terms(face)[0], empty(diagonal.size)
    for i in range(scale.size):
        scale[i] = 1.0 / math.sqrt(diagonal[i])
    factor = np.empty((size, size))
    for c in range(size):
        fill(factor[c], 0.0)
        factor[c, c] = 1.0
    tasks = [_task(data, layout, k, face, sigma, scale) for k in range(layout.first_row.size - 1)]
    for task in tasks:
        _add_complement(task, factor)
    if not cholesky(factor):
        fill(scale, np.nan)
    return Coupled(tasks, layout.first_row, factor, scale)


@kernel
def _task(data: Array, layout: Layout, k: int, face: Face, sigma: float, scale: Array) -> _Task:
    members, places, first_member, first_row = layout
    scale, most = scale[first_row[k] : first_row[k + 1]], first_member[k + 1] - first_member[k]
    own, terms = np.empty((most, scale.size)), np.empty((most, scale.size))
    labels, owned, used = np.empty(most, np.int64), 0, 0
    for i in range(first_member[k], first_member[k + 1]):
        j, column = members[i], data[places[i] :]
        if face.diagonal[j] != 0.0:
            _stretch(own[owned], math.sqrt(sigma * face.diagonal[j]), column, scale)
            owned += 1
        if face.label[j] >= 0:
            _stretch(terms[used], math.sqrt(sigma) * face.vector[j], column, scale)
            labels[used], used = face.label[j], used + 1
    return _Task(DenseBlock(own[:owned]).preconditioner(1.0), terms[:used], labels[:used])


@kernel
def _stretch(out: Array, factor: float, column: Array, scale: Array) -> None:
    for i in range(out.size):
        out[i] = factor * column[i] * scale[i]


@kernel
def _add_complement(task: _Task, total: Array) -> None:
    """Add terms own^-1 terms^T to the lower triangle; labels rise."""
    own, terms, labels = task
    direct, images = len(own.factor) == terms.shape[1], np.empty((labels.size, len(own.factor)))
    for i in range(labels.size):
        if direct:
            fill(images[i], 0.0)
            add(images[i], 1.0, terms[i])
        else:
            row_products(own.rows, terms[i], images[i])
    if images.size:
        substitute(own.factor, images)
        _scatter(total, labels, 1.0 if direct else -1.0, images)
    if not direct:
        _scatter(total, labels, 1.0, terms)


@kernel
def _scatter(total: Array, labels: Indices, sign: float, rows: Array) -> None:
    products = gram(rows, True)
    for i in range(labels.size):
        for j in range(i + 1):
            total[labels[i], labels[j]] += sign * products[i, j]
