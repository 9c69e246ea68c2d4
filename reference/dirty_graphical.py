"""The dirty graphical model, program (5) of Yang and Lozano, for one task or several."""

import math
from abc import abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np

from dirtyowl.reference import validation
from dirtyowl.reference.dirty_base import DirtyModel
from dirtyowl.reference.errors import UnboundedError
from dirtyowl.reference.groups import conjugate, encode_labels
from dirtyowl.reference.linalg import ROUNDING, log_det, symmetrise
from dirtyowl.reference.solution import Array


class DirtyGraph(DirtyModel):
    """The loss tr(S Theta) - log det Theta, summed over any leading axis."""

    @property
    @abstractmethod
    def S(self) -> Array:
        """The covariance or covariances, shaped like the coefficients."""

    def loss_value(self, coef: Array) -> float:
        if not validation.is_symmetric(coef):
            return math.inf
        return float(np.sum(self.S * coef)) - log_det(symmetrise(coef))

    def loss_gradient(self, coef: Array) -> Array:
        return self.S - self.dual_point(coef)

    def dual_point(self, coef: Array) -> Array:
        return symmetrise(np.asarray(np.linalg.inv(coef), np.float64))

    def _gradient_unit(self) -> float:
        return float(self.S[self.group_index < 0].max())

    def _gradient_noise(self, coef: Array) -> float:
        inflation = float((self.S * coef)[self.group_index < 0].sum())
        return 4 * ROUNDING * inflation * self._gradient_unit()

    def _duality_gap(self, primal: float, dual: Any) -> float:
        edges = self.group_index >= 0
        u = (symmetrise(self._as_coef(dual, "dual")) - self.S)[edges]
        inside = self._into_ball(u)
        bound = self._dual_value(inside)
        if self.radius:
            bound = max(bound, self._dual_value(u) - self._radius_price(u))
        if math.isinf(bound):
            # Shrinking its off-diagonal entries makes any semidefinite S definite.
            anchor = -self.S[edges] / max(self.regulariser.dual_norm(self.S[edges]), 1.0)
            bound = max(self._dual_value(anchor + t * (inside - anchor)) for t in (0.9, 0.5, 0.0))
        return max(primal - bound, 0.0) / int(self.S.shape[-1])

    def _into_ball(self, u: Array) -> Array:
        groups, clipped = self.regulariser.groups, np.clip(u, -self.lam1, self.lam1)
        excess = groups.norms(clipped, conjugate(self.a)) / self.lam2
        return clipped / np.maximum(excess, 1.0)[groups.index]

    def _dual_value(self, u: Array) -> float:
        W = self.S.copy()
        W[self.group_index >= 0] += u
        return log_det(W) + W.size / int(W.shape[-1])


@dataclass(frozen=True, eq=False)
class GraphicalDirtyProblem(DirtyGraph):
    """Minimise tr(covariance Theta) - log det Theta + the dirty penalty off the diagonal.

    Both triangles are penalised, so a group holds (i, j) and (j, i). `groups` is a symmetric
    p x p array of labels whose diagonal is ignored.
    """

    covariance: Array
    groups: Any
    lam1: float
    lam2: float
    a: float = 2

    def __post_init__(self) -> None:
        super().__post_init__()
        covariance = _as_covariance(self.covariance, "covariance", 2)
        labels, edges = np.array(self.groups), ~np.eye(len(covariance), dtype=bool)
        if labels.shape != edges.shape:
            raise ValueError(f"groups has shape {labels.shape}, but the covariance {edges.shape}")
        codes = np.full(edges.shape, -1)
        codes[edges] = encode_labels(labels[edges], int(edges.sum()), "edge")[1]
        if (codes != codes.T).any():
            raise ValueError("groups is not symmetric: (i, j) and (j, i) need the same label")
        labels.flags.writeable = codes.flags.writeable = False
        self._store(covariance=covariance, groups=labels, group_index=codes)

    @property
    def S(self) -> Array:
        return self.covariance


@dataclass(frozen=True, eq=False)
class MultiTaskGraphicalDirtyProblem(DirtyGraph):
    """The sum of m graphical losses; coefficients and `covariances` are m x p x p.

    A group is one off-diagonal entry across tasks, so (i, j) and (j, i) are two groups.
    """

    covariances: Array
    lam1: float
    lam2: float
    a: float = 2

    def __post_init__(self) -> None:
        super().__post_init__()
        if isinstance(self.covariances, list | tuple):
            shapes = sorted({np.shape(each) for each in self.covariances})
            if len(shapes) > 1:
                raise ValueError(f"all tasks need the same p, but covariances has shapes {shapes}")
        covariances = _as_covariance(self.covariances, "covariances", 3)
        edges = ~np.eye(covariances.shape[-1], dtype=bool)
        codes = np.full(edges.shape, -1)
        codes[edges] = np.arange(edges.sum())
        self._store(covariances=covariances, group_index=np.broadcast_to(codes, covariances.shape))

    @property
    def S(self) -> Array:
        return self.covariances


def _as_covariance(value: Any, name: str, ndim: int) -> Array:
    covariance = validation.as_symmetric(value, name, ndim)
    variances = np.diagonal(covariance, axis1=-2, axis2=-1)
    if variances.min() <= 0:
        variable = np.argwhere(variances <= 0)[0, -1]
        raise UnboundedError(
            f"{name} gives variable {variable} a zero or negative variance, "
            "so the problem is unbounded"
        )
    return covariance
