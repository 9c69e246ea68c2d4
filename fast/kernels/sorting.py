"""Sort the magnitudes that matter, in linear time for any ordinary spread of values."""

import numpy as np
from numpy.typing import NDArray

from dirtyowl.fast.kernels.jit import kernel
from dirtyowl.fast.kernels.vectors import empty
from dirtyowl.reference.solution import Array

Order = NDArray[np.uint32]

_SHORT = 16  # runs up to this length are left to insertion sort
_CACHED = 8192  # a run up to this length fits in cache, and gets two buckets for each key
_STREAMS = 512  # a longer one gets only as many buckets as can be written to at full speed


@kernel
def largest_first(v: Array, floor: float) -> tuple[Array, Order]:
    """The magnitudes in v above `floor`, largest first, and their positions."""
    keys, order = empty(v.size), np.empty(v.size, np.uint32)
    size = 0
    for j in range(v.size):
        keys[np.uint64(size)], order[np.uint64(size)] = abs(v[j]), j
        size += abs(v[j]) > floor
    keys, order = keys[:size], order[:size]
    if size > _SHORT:
        _spread(keys, order)
    _insertion_sort(keys, order)
    return keys, order


@kernel
def _spread(keys: Array, order: Order) -> None:
    """Deal the keys into equal-width buckets, and long buckets again, until all runs are short."""
    size, most = keys.size, 2 * min(keys.size, _CACHED) + 1
    spare_keys, space = empty(size), np.empty(2 * size + most + 2, np.uint32)
    spare_order, ends, pending = space[:size], space[size : size + most], space[size + most :]
    pending[0], pending[1], top = 0, size, 2
    while top:
        top -= 2
        start, stop = np.int64(pending[top]), np.int64(pending[top + 1])
        counts = ends[: 2 * (stop - start) + 1 if stop - start <= _CACHED else _STREAMS]
        if _deal(keys[start:stop], order[start:stop], spare_keys, spare_order, counts) <= _SHORT:
            continue
        first = 0
        for bucket in range(counts.size - 1):
            if counts[bucket] - first > _SHORT:
                pending[top], pending[top + 1] = start + first, start + counts[bucket]
                top += 2
            first = counts[bucket]


@kernel
def _deal(keys: Array, order: Order, spare_keys: Array, spare_order: Order, ends: Order) -> int:
    """One counting-sort pass that leaves each bucket's end in `ends`.

    Returns the length of the longest bucket, or 0 if the keys all tie.
    """
    bits = keys.view(np.int64)  # these order as the magnitudes do, and their extremes vectorise
    most = least = bits[0]
    for i in range(keys.size):
        spare_keys[i], spare_order[i] = keys[i], order[i]
        most, least = max(most, bits[i]), min(least, bits[i])
    high, low = np.int64(most).view(np.float64), np.int64(least).view(np.float64)
    scale = (ends.size - 2) / (high - low)
    if not 0.0 < scale < np.inf:
        return 0
    for bucket in range(ends.size):
        ends[bucket] = 0
    for i in range(keys.size):
        ends[np.uint64(int((high - keys[i]) * scale) + 1)] += 1
    longest = total = 0
    for bucket in range(ends.size):
        longest = max(longest, ends[bucket])
        total += ends[bucket]
        ends[bucket] = total
    for i in range(keys.size):
        chosen = np.uint64(int((high - spare_keys[i]) * scale))
        slot = ends[chosen]
        ends[chosen] += 1
        keys[slot], order[slot] = spare_keys[i], spare_order[i]
    return longest


@kernel
def _insertion_sort(keys: Array, order: Order) -> None:
    """Two rounds of branch-free swaps first settle most pairs, whose order no branch predicts."""
    for _ in range(2 if keys.size > _SHORT else 0):
        held, position = keys[0], order[0]
        for i in range(keys.size - 1):
            key, other = keys[i + 1], order[i + 1]
            keys[i], order[i] = max(held, key), other if key > held else position
            held, position = min(held, key), position if key > held else other
        keys[-1], order[-1] = held, position
    for i in range(1, keys.size):
        key, position, j = keys[i], order[i], i
        if keys[i - 1] >= key:
            continue
        while j > 0 and keys[j - 1] < key:
            keys[j], order[j] = keys[j - 1], order[j - 1]
            j -= 1
        keys[j], order[j] = key, position
