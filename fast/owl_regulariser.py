"""The OWL penalty, as the working-set loop needs it."""

from typing import NamedTuple

import numpy as np

from dirtyowl.fast.kernels import owl
from dirtyowl.fast.kernels.jit import Indices
from dirtyowl.reference.solution import Array


class OWLRegulariser(NamedTuple):
    """OWL on a working set is OWL with the leading weights."""

    penalty: owl.OWL

    def restrict(self, chosen: Indices) -> owl.OWL:
        return owl.OWL(self.penalty.weights[: chosen.size])

    def choose(self, x: Array, slopes: Array, room: int) -> Indices:
        nearest, entering, fewest = owl.candidates(self.penalty, x, slopes)
        member = x != 0
        member[nearest[: min(max(room, 2 * fewest), 2 * entering + 20)]] = True
        member[0] |= not member.any()
        return np.flatnonzero(member)

    def snap(self, x: Array) -> bool:
        return owl.snap(x, 1e-11)
