"""Which entries a dirty model's working set should hold, and the groups that they form."""

import numpy as np

from dirtyowl.fast.kernels.dirty import DirtyNorm
from dirtyowl.fast.kernels.group_norms import conjugate, group_norm
from dirtyowl.fast.kernels.jit import Indices, kernel
from dirtyowl.fast.kernels.vectors import empty
from dirtyowl.reference.solution import Array


@kernel
def urgency(norm: DirtyNorm, x: Array, slopes: Array) -> Array:
    """Infinity on the support, and elsewhere the slope over that at which an entry enters."""
    starts, box, ball, a = norm
    out, q = empty(x.size), conjugate(a)
    for g in range(ball.size):
        first, stop, shared = starts[g], starts[g + 1], 0.0
        if ball[g] < np.inf:
            shared = group_norm(slopes, first, stop, q) / ball[g] if ball[g] else np.inf
        for j in range(np.uint64(first), np.uint64(stop)):
            out[j] = max(abs(slopes[j]) / box[j], shared) if x[j] == 0.0 else np.inf
    return out


@kernel
def group_starts(codes: Indices, chosen: Indices) -> Indices:
    """Where the group code changes along the chosen entries, and their end."""
    starts, count = np.empty(chosen.size + 1, np.int64), 0
    for i in range(chosen.size):
        starts[count] = i
        count += i == 0 or codes[chosen[i]] != codes[chosen[i - 1]]
    starts[count] = chosen.size
    return starts[: count + 1]
