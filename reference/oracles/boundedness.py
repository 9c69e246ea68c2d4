"""Look for a direction along which a dirty objective falls for ever, and check it in NumPy."""

import cvxpy as cp
import numpy as np

from dirtyowl.reference.errors import UnboundedError
from dirtyowl.reference.linalg import is_semidefinite, length
from dirtyowl.reference.oracles.certify import SETTINGS, run
from dirtyowl.reference.oracles.dirty_epigraph import dirty_epigraph
from dirtyowl.reference.oracles.smooth import GraphSmooth, QuadraticSmooth, Smooth

MARGIN = 1e-10


def require_bounded(smooth: Smooth) -> None:
    """Raise UnboundedError if there is such a direction. A radius rules one out."""
    if smooth.model.radius:
        return
    if isinstance(smooth, QuadraticSmooth) and _falls_where_flat(smooth):
        raise UnboundedError(
            "the problem is unbounded: Q is singular, and b outweighs the penalty in its null space"
        )
    if isinstance(smooth, GraphSmooth) and _lacks_definite_dual(smooth):
        raise UnboundedError(
            "the problem is unbounded: the covariance is not positive definite, "
            "and the penalty is too weak to make up for it"
        )


def _falls_where_flat(smooth: QuadraticSmooth) -> bool:
    flat, penalty = smooth.flat_directions(), smooth.model.regulariser
    if length(smooth.b @ flat) <= MARGIN * length(smooth.b):
        return False
    if not penalty.rho.convex:  # SCAD and MCP stop growing
        return True
    pull, z = length(smooth.b), cp.Variable(flat.shape[1])
    cost, cones = dirty_epigraph(flat @ z, penalty, 1 / pull, "sum")
    program = cp.Problem(cp.Minimize(cost - smooth.b / pull @ flat @ z), [cp.norm(z) <= 1, *cones])
    if not run(program, SETTINGS[0]):
        return False
    direction = flat @ z.value
    return bool(smooth.b @ direction - penalty.value(direction) > MARGIN * pull)


def _lacks_definite_dual(smooth: GraphSmooth) -> bool:
    """Whether some semidefinite Z has tr(S Z) + penalty <= 0, so that log det wins along it."""
    penalty = smooth.model.regulariser
    if not penalty.rho.convex:
        return not all(is_semidefinite(S, margin=1.0) for S in smooth.S)
    if all(is_semidefinite(S) for S in smooth.S):
        return False
    z = cp.Variable(smooth.size)
    cost, cones = dirty_epigraph(z[smooth.penalised], penalty, smooth.unit, "sum")
    matrices = smooth.standardised(z)
    cones += [sum(cp.trace(each) for each in matrices) == 1, *(each >> 0 for each in matrices)]
    if not run(cp.Problem(cp.Minimize(smooth.trace(z) + cost), cones), SETTINGS[0]):
        return False
    deficit = max(-min(np.linalg.eigvalsh(each.value)[0] for each in matrices), 0.0)
    direction = z.value + deficit * smooth.start / smooth.unit
    return bool(
        smooth.trace(direction) + smooth.unit * penalty.value(direction[smooth.penalised]) < MARGIN
    )
