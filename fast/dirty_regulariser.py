"""A dirty penalty, as the working-set loop needs it."""

from typing import Any

import numpy as np

from dirtyowl.fast.dirty_penalty import DirtyPenalty, Terms
from dirtyowl.fast.kernels.dirty_choice import group_starts, urgency
from dirtyowl.fast.kernels.jit import Indices
from dirtyowl.fast.kernels.radius import Bounded
from dirtyowl.reference.solution import Array

_NEAR = 0.9  # the share of its threshold at which a slope makes its entry a candidate
_GROUPS_AT_ONCE = 15


class DirtyRegulariser:
    """On some entries of each group, a dirty penalty is that of the smaller groups.

    `codes` never falls from one entry to the next, and `starts` is where it rises.
    """

    def __init__(self, terms: Terms, codes: Indices, starts: Indices) -> None:
        self.terms, self.codes, self.starts = terms, codes, starts
        self.penalty: Any = terms.on(starts)
        self._last: tuple[Indices, DirtyPenalty] = codes[:0], self.penalty

    def restrict(self, chosen: Indices) -> Any:
        if chosen.size == self.codes.size:
            return self.penalty
        if chosen is not self._last[0]:
            self._last = chosen, self.terms.on(group_starts(self.codes, chosen))
        return self._last[1]

    def choose(self, x: Array, slopes: Array, room: int) -> Indices:
        scores = urgency(self.penalty.tangent(x), x, slopes)
        near = np.flatnonzero(scores > _NEAR)
        if self.starts.size > 2:
            room = max(room, _GROUPS_AT_ONCE * x.size // self.starts.size)
        spare = near.size - room - np.count_nonzero(x)
        # On the boundary of a radius, the order of entry is not that of the scores.
        if spare > 0 and not on_boundary(self.penalty, x):
            near = near[scores[near] >= np.partition(scores[near], spare)[spare]]
        return near if near.size else np.zeros(1, np.int64)

    def snap(self, x: Array) -> bool:
        sizes = np.abs(x)
        dust = (sizes <= 1e-11 * sizes.max()) & (sizes > 0)
        x[dust] = 0.0
        return bool(dust.any())


def on_boundary(penalty: object, x: Array) -> bool:
    """Whether the penalty has a radius, and x is at or beyond it."""
    return isinstance(penalty, Bounded) and penalty.side.value(x) > (1 - 1e-9) * penalty.radius
