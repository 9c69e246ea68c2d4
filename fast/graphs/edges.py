"""The upper triangles of a graphical problem as one vector, and their screening into blocks."""

from typing import NamedTuple

import numpy as np

from dirtyowl.fast.dirty_penalty import Terms
from dirtyowl.fast.kernels.blocks import Blocks, connect
from dirtyowl.fast.kernels.dirty import DirtyNorm, uniform_norm
from dirtyowl.fast.kernels.face import new_face
from dirtyowl.fast.kernels.group_norms import conjugate
from dirtyowl.fast.kernels.jit import Indices
from dirtyowl.reference.dirty_graphical import DirtyGraph
from dirtyowl.reference.solution import Array


class Edges(NamedTuple):
    """Edges in contiguous groups. Variable i of task k is node k p + i.

    `copies` is how often a group of the problem holds each edge: twice for one task, where it
    has both triangles, and once for several.
    """

    rows: Indices
    columns: Indices
    starts: Indices
    covariances: Array
    copies: int

    def norm(self, lam1: float, lam2: float, a: float) -> DirtyNorm:
        """Half the problem's dirty norm, as a norm on one triangle."""
        return uniform_norm(self.starts, lam1, lam2 / self.copies ** (1 / conjugate(a)), a)

    def halve(self, norm: DirtyNorm) -> DirtyNorm:
        """The same for a norm on the repeated edges."""
        ball = norm.ball / self.copies ** (1 / conjugate(norm.a))
        return DirtyNorm(self.starts, norm.box[:: self.copies].copy(), ball, norm.a)

    def repeat(self, values: Array) -> Array:
        """The entries as the problem's groups hold them."""
        return np.repeat(values, self.copies)

    def matrices(self, values: Array, diagonal: Array, shape: tuple[int, ...]) -> Array:
        """The symmetric matrices with these edges and this diagonal, without negative zeros."""
        p, out = shape[-1], np.zeros(diagonal.size * shape[-1])
        nodes, values = np.arange(diagonal.size), values + 0.0
        local = nodes % p
        out[self.rows * p + local[self.columns]] = values
        out[self.columns * p + local[self.rows]] = values
        out[nodes * p + local] = diagonal
        return out.reshape(shape)

    def read(self, matrices: Array) -> Array:
        """The edges of symmetric matrices."""
        p = matrices.shape[-1]
        return np.asarray(matrices.reshape(-1, p)[self.rows, self.columns % p])


class Screened(NamedTuple):
    """The edges within connected components, which are edges[chosen], and their nodes."""

    edges: Edges
    blocks: Blocks
    chosen: Indices
    nodes: Indices


def edges_of(problem: DirtyGraph) -> Edges:
    """All edges of a problem."""
    S, p = problem.S, problem.S.shape[-1]
    rows, columns = np.nonzero(np.tri(p, k=-1, dtype=bool))
    if S.ndim == 3:
        offsets, starts = p * np.arange(len(S)), len(S) * np.arange(rows.size + 1)
        rows, columns = (np.add.outer(each, offsets).ravel() for each in (rows, columns))
    else:
        codes = problem.group_index[rows, columns]
        order = np.argsort(codes, kind="stable")
        rows, columns, starts = rows[order], columns[order], np.append(0, np.bincount(codes))
        starts = np.cumsum(starts)
    edges = Edges(rows, columns, starts, np.empty(0), 1 if S.ndim == 3 else 2)
    return edges._replace(covariances=edges.read(S))


def screen(edges: Edges, variances: Array, terms: Terms, x: Array) -> Screened:
    """Keep the components that the solution may connect, and those that x does.

    Between components the dual point is -S. That must fit into the dual ball whatever the edges
    within components take, which is at most lam1 each.
    """
    norm, labels = edges.norm(terms.lam1, terms.lam2, terms.a), np.arange(variances.size)
    sizes = np.abs(edges.covariances) * (1 - 1e-14)  # so that lam_max itself connects nothing
    within, excess = np.zeros(x.size, bool), np.empty(x.size)
    most = min(terms.lam1, 2 * terms.lam2)
    while True:
        norm.prox(np.where(within, most, sizes), 1.0, excess, new_face(0, 1.0))
        links = np.flatnonzero(((excess != 0) | (x != 0)) & ~within)
        if not links.size:
            return _restrict(edges, variances, labels, np.flatnonzero(within))
        connect(labels, edges.rows[links], edges.columns[links])
        within = labels[edges.rows] == labels[edges.columns]


def _restrict(edges: Edges, variances: Array, labels: Indices, chosen: Indices) -> Screened:
    """Lay out the components of two or more nodes, smallest first."""
    counts = np.bincount(labels)[labels]
    nodes = np.lexsort((labels, counts))[np.count_nonzero(counts == 1) :]
    widths, leads = counts[nodes], labels[nodes] == nodes
    numbers = np.arange(nodes.size)
    local, row_starts = numbers - np.maximum.accumulate(numbers * leads), np.cumsum(widths) - widths
    renumbered = np.empty(labels.size, np.int64)
    renumbered[nodes] = numbers
    rows, columns = renumbered[edges.rows[chosen]], renumbered[edges.columns[chosen]]
    places, pivots = row_starts[rows] + local[columns], row_starts + local
    covariance = np.zeros(widths.sum())
    covariance[places], covariance[pivots] = edges.covariances[chosen], variances[nodes]
    starts = np.searchsorted(chosen, edges.starts)
    starts = starts[np.append(True, starts[1:] > starts[:-1])]
    kept = Edges(rows, columns, starts, covariance[places], edges.copies)
    blocks = Blocks(widths[leads], covariance, variances[nodes], pivots, places, rows, columns)
    return Screened(kept, blocks, chosen, nodes)
