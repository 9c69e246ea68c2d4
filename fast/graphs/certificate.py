"""The objective and the gap of a precision matrix on the screened problem."""

import math
from typing import NamedTuple

import numpy as np

from dirtyowl.fast.dirty_penalty import Terms
from dirtyowl.fast.graphs.dual import project
from dirtyowl.fast.graphs.edges import Screened
from dirtyowl.fast.kernels.blocks import factorise, factorise_shifted, invert
from dirtyowl.fast.kernels.radius import reach
from dirtyowl.reference.solution import Array


class Certified(NamedTuple):
    """A positive definite matrix by its edges and diagonal, with a dual point S + u."""

    x: Array
    diagonal: Array
    u: Array
    objective: float
    gap: float
    error: float  # the gap that the matrix proves without the solver's dual point, if asked for


class Judge:
    """Certifies as `problem.gap` does; `p` and `unit` are what it divides by."""

    def __init__(self, screened: Screened, terms: Terms, p: int, unit: float) -> None:
        self.edges, self.blocks = edges, _ = screened.edges, screened.blocks
        self.terms, self.p = terms, p
        self.scale = min(max(min(terms.lam1, terms.lam2), 1e-4 * unit), unit)
        self.rounding = 4 * math.ulp(1.0) * unit  # in the inverse, per unit of S_ii Theta_ii
        # The repeated edges carry copies / 2 of the whole penalty.
        self.share = edges.copies / 2
        if terms.gamma is None:
            self.norm = edges.norm(terms.lam1, terms.lam2, terms.a)
        else:
            shared = terms._replace(radius=terms.radius and terms.radius * self.share)
            self.folded = shared.on(edges.copies * edges.starts)

    def certify(self, x: Array, diagonal: Array, u: Array, strict: bool) -> Certified:
        """`strict` asks for an `error` that is of first order in the matrix's own."""
        blocks, matrix = self.blocks, np.empty(self.blocks.covariance.size)
        diagonal = np.where(diagonal > 0, diagonal, 1 / blocks.variances)
        while True:
            matrix[blocks.places], matrix[blocks.pivots] = x, diagonal
            log_det = factorise(blocks, matrix)
            if log_det > -math.inf:
                break
            x = np.nan_to_num(x) / 2  # an early point need not be definite, but its diagonal is
        loss = float(blocks.variances @ diagonal + 2 * self.edges.covariances @ x) - log_det
        own, variances = np.empty(x.size), np.empty(diagonal.size)
        if strict or self.terms.gamma:
            invert(blocks, matrix, own, variances)
            own -= self.edges.covariances
        if self.terms.gamma:
            repeated = self.edges.repeat(x)
            worst = self.folded.stationarity(repeated, self.edges.repeat(own))
            gap = max(worst, float(np.abs(variances - blocks.variances).max()))
            gap = max(gap - self.rounding * float(blocks.variances @ diagonal), 0.0) / self.scale
            objective = loss + self.folded.value(repeated) / self.share
            return Certified(x, diagonal, own, objective, gap, gap)
        objective = loss + 2 * self.norm.value(x)
        gap, u = self._gap(objective, u, matrix)
        error, own = self._gap(objective, own, matrix) if strict else (gap, u)
        return Certified(x, diagonal, u if gap <= error else own, objective, min(gap, error), error)

    def _gap(self, objective: float, u: Array, matrix: Array) -> tuple[float, Array]:
        """The duality gap with u moved into the dual ball, or else priced by the radius."""
        inside, terms = project(self.norm, u), self.terms
        bound = factorise_shifted(self.blocks, inside, matrix)
        if terms.radius:
            price = terms.radius * reach(self.norm, self.edges.norm(*terms.eta, terms.a), u)
            priced = factorise_shifted(self.blocks, u, matrix) - price
            bound, inside = (priced, u) if priced > bound else (bound, inside)
        return max(objective - bound - self.blocks.variances.size, 0.0) / self.p, inside
