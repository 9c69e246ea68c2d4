"""Block-diagonal symmetric matrices: find the blocks, factorise and invert."""

import math
from typing import NamedTuple

import numpy as np

from dirtyowl.fast.kernels.jit import Indices, kernel
from dirtyowl.fast.kernels.lapack import cholesky, cholesky_inverse
from dirtyowl.fast.kernels.vectors import rescale
from dirtyowl.reference.solution import Array


class Blocks(NamedTuple):
    """A covariance S whose square blocks lie end to end in one buffer, lower triangles filled.

    Nodes are numbered block by block. Edge j joins rows[j] and columns[j] and lies at places[j];
    an edge may be listed twice, and its values then add up.
    """

    sizes: Indices
    covariance: Array
    variances: Array
    pivots: Indices  # where the diagonal lies
    places: Indices
    rows: Indices
    columns: Indices


@kernel
def factorise(blocks: Blocks, matrix: Array) -> float:
    """Overwrite a buffer with its Cholesky factor; return its log determinant, or -infinity."""
    first = 0
    for size in blocks.sizes:
        if not cholesky(matrix[first : first + size * size].reshape(size, size)):
            return -np.inf
        first += size * size
    total = 0.0
    for place in blocks.pivots:
        total += 2.0 * math.log(matrix[place])
    return total if math.isfinite(total) else -np.inf


@kernel
def factorise_shifted(blocks: Blocks, u: Array, matrix: Array) -> float:
    """`factorise` S plus u on the edges."""
    rescale(matrix, 1.0, blocks.covariance)
    places = blocks.places
    for j in range(u.size):
        matrix[np.uint64(places[j])] += u[j]
    return factorise(blocks, matrix)


@kernel
def invert(blocks: Blocks, matrix: Array, edges: Array, diagonal: Array) -> None:
    """Overwrite a factor with the inverse, and read off its edges and its diagonal."""
    first, places = 0, blocks.places
    for size in blocks.sizes:
        cholesky_inverse(matrix[first : first + size * size].reshape(size, size))
        first += size * size
    for j in range(edges.size):
        edges[j] = matrix[np.uint64(places[j])]
    for i in range(diagonal.size):
        diagonal[i] = matrix[blocks.pivots[i]]


@kernel
def connect(labels: Indices, rows: Indices, columns: Indices) -> None:
    """Merge the components that these edges join; each node is labelled by its least companion."""
    for j in range(rows.size):
        a, b = rows[j], columns[j]
        while labels[a] != labels[b]:  # Rem's union-find, with splicing
            if labels[a] < labels[b]:
                a, b = b, a
            parent = labels[a]
            labels[a], a = labels[b], parent
    for i in range(labels.size):
        labels[i] = labels[labels[i]]
