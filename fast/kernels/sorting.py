"""Sort the magnitudes that matter, in linear time for any ordinary spread of values."""

import numpy as np

from dirtyowl.fast.kernels.jit import Indices, kernel
from dirtyowl.fast.kernels.vectors import empty
from dirtyowl.reference.solution import Array

_SHORT = 24  # runs up to this length are left to insertion sort
_MOST_BUCKETS = 16384  # the counts and write positions stay in cache


@kernel
def largest_first(v: Array, floor: float) -> tuple[Array, Indices]:
    """The magnitudes in v above `floor`, largest first, and their positions."""
    keys, order = empty(v.size), np.empty(v.size, np.int64)
    size = 0
    for j in range(v.size):
        keys[size], order[size] = abs(v[j]), j
        size += abs(v[j]) > floor
    keys, order = keys[:size], order[:size]
    if size > _SHORT:
        _spread(keys, order)
    _insertion_sort(keys, order)
    return keys, order


@kernel
def _spread(keys: Array, order: Indices) -> None:
    """Deal the keys into equal-width buckets, and long buckets again, until all runs are short."""
    spare_keys, spare_order = empty(keys.size), np.empty(keys.size, np.int64)
    ends = np.empty(min(2 * keys.size, _MOST_BUCKETS) + 1, np.int64)
    pending = np.empty(2 * (keys.size // _SHORT + 1), np.int64)
    pending[0], pending[1], top = 0, keys.size, 2
    while top:
        top -= 2
        start, stop = pending[top], pending[top + 1]
        counts = ends[: min(2 * (stop - start), _MOST_BUCKETS) + 1]
        if not _deal(keys[start:stop], order[start:stop], spare_keys, spare_order, counts):
            continue
        first = 0
        for bucket in range(counts.size - 1):
            if counts[bucket] - first > _SHORT:
                pending[top], pending[top + 1] = start + first, start + counts[bucket]
                top += 2
            first = counts[bucket]


@kernel
def _deal(
    keys: Array, order: Indices, spare_keys: Array, spare_order: Indices, ends: Indices
) -> bool:
    """One counting-sort pass that leaves each bucket's end in `ends`; False if the keys all tie."""
    high = low = keys[0]
    for i in range(keys.size):
        spare_keys[i], spare_order[i] = keys[i], order[i]
        high = keys[i] if keys[i] > high else high
        low = keys[i] if keys[i] < low else low
    scale = (ends.size - 2) / (high - low)
    if not 0.0 < scale < np.inf:
        return False
    for bucket in range(ends.size):
        ends[bucket] = 0
    for i in range(keys.size):
        ends[np.uint64(int((high - keys[i]) * scale) + 1)] += 1
    for bucket in range(ends.size - 1):
        ends[bucket + 1] += ends[bucket]
    for i in range(keys.size):
        chosen = np.uint64(int((high - spare_keys[i]) * scale))
        slot = np.uint64(ends[chosen])
        ends[chosen] += 1
        keys[slot], order[slot] = spare_keys[i], spare_order[i]
    return True


@kernel
def _insertion_sort(keys: Array, order: Indices) -> None:
    for i in range(1, keys.size):
        key, position, j = keys[i], order[i], i
        if keys[i - 1] >= key:
            continue
        while j > 0 and keys[j - 1] < key:
            keys[j], order[j] = keys[j - 1], order[j - 1]
            j -= 1
        keys[j], order[j] = key, position
