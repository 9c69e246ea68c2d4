"""The Jacobian of a prox, which describes the pattern (face) that its result lies on."""

from typing import NamedTuple

import numpy as np

from dirtyowl.fast.kernels.jit import Indices, kernel
from dirtyowl.fast.kernels.vectors import empty, fill
from dirtyowl.reference.solution import Array


class Face(NamedTuple):
    """diag(diagonal) + sign sum_c v_c v_c^T, where v_c is `vector` on the entries labelled c.

    Labels count from 0, and -1 marks an entry in no term. A penalty's sign is +1. A loss's is -1,
    with at most one term. Kernels that are given an empty face skip writing it.
    """

    diagonal: Array
    label: Indices
    vector: Array
    sign: float


@kernel
def new_face(size: int, sign: float) -> Face:
    face = Face(empty(size), np.empty(size, np.int64), empty(size), sign)
    reset_face(face, 0.0)
    return face


@kernel
def reset_face(face: Face, diagonal: float) -> None:
    """Make the face a multiple of the identity."""
    for j in range(face.label.size):
        face.diagonal[j], face.label[j], face.vector[j] = diagonal, -1, 0.0


@kernel
def count_terms(face: Face) -> tuple[int, int]:
    """How many rank-one terms, and how many non-zero diagonal entries, the face has."""
    terms = entries = 0
    for j in range(face.label.size):
        if face.label[j] >= terms:
            terms = face.label[j] + 1
        entries += face.diagonal[j] != 0.0
    return terms, entries


@kernel
def apply_face(face: Face, v: Array, out: Array) -> None:
    """out = J v. Tied entries get exactly the same magnitude."""
    products = empty(v.size + 1)
    fill(products, 0.0)
    for j in range(v.size):
        products[face.label[j] + 1] += face.vector[j] * v[j]
    for j in range(v.size):
        term = face.sign * face.vector[j] * products[face.label[j] + 1]
        out[j] = face.diagonal[j] * v[j] + term
