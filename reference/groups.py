"""A partition of a vector's entries into groups."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dirtyowl.reference.solution import Array

Index = NDArray[np.intp]


class Groups:
    """Entry j belongs to group `index[j]`, and codes run from 0 to `count` - 1."""

    def __init__(self, index: Index) -> None:
        self.index = index
        self.count = int(index.max(initial=-1)) + 1

    def sums(self, values: Any) -> Array:
        """The sum over each group."""
        return np.bincount(self.index, values, self.count).astype(np.float64, copy=False)

    def norms(self, values: Array, order: float) -> Array:
        """The l_order norm of each group."""
        magnitudes, largest = np.abs(values), np.zeros(self.count)
        np.maximum.at(largest, self.index, magnitudes)
        if math.isinf(order):
            return largest
        ratios = magnitudes / np.where(largest > 0, largest, 1.0)[self.index]
        return largest * self.sums(ratios**order) ** (1 / order)

    def rows(self, values: Array) -> Iterator[Index]:
        """Positions of the non-zero values, a group to a row, smallest magnitude first.

        Groups with equally many come as one matrix, so formulas need no loop over groups.
        """
        entries = np.flatnonzero(values)
        codes = self.index[entries]
        sizes = np.bincount(codes)[codes]
        order = np.lexsort((np.abs(values[entries]), codes, sizes))
        entries, sizes = entries[order], sizes[order]
        for size in np.unique(sizes):
            yield entries[sizes == size].reshape(-1, size)


def conjugate(a: float) -> float:
    """The exponent q of the dual norm: 1/a + 1/q = 1."""
    return 1.0 if math.isinf(a) else a / (a - 1)


def encode_labels(labels: Any, size: int, per: str) -> tuple[NDArray[Any], Index]:
    """A read-only copy of one label per entry, and their codes in sorted order of label."""
    given = np.array(labels)
    if given.shape != (size,):
        raise ValueError(f"groups has shape {given.shape}, but needs one label per {per}: {size}")
    if (given != given).any():
        raise ValueError("groups contains NaN: every entry needs a label")
    try:
        codes = np.unique(given, return_inverse=True)[1]
    except TypeError:
        raise ValueError(
            "groups must hold labels of one kind, such as integers or strings"
        ) from None
    given.flags.writeable = codes.flags.writeable = False
    return given, codes
