"""The dirty graphical lasso, for one data set with groups of edges or for several data sets."""

import math
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from sklearn.utils.validation import check_is_fitted

from dirtyowl.fast.estimators import text
from dirtyowl.fast.estimators.base import Fit, Penalty
from dirtyowl.fast.estimators.data import Data, Task, read_samples
from dirtyowl.fast.estimators.dirty_penalty import Dirty, GivenAlphas, SearchedAlphas
from dirtyowl.reference import validation
from dirtyowl.reference.dirty_graphical import GraphicalDirtyProblem, MultiTaskGraphicalDirtyProblem
from dirtyowl.reference.groups import encode_labels
from dirtyowl.reference.problem import Problem
from dirtyowl.reference.solution import Array, DirtySolution, Solution


class Edge(NamedTuple):
    """A non-zero precision entry of data set `task`, and its two parts."""

    first: str
    second: str
    partial_correlation: float
    sparse: float
    group: float
    task: int


@dataclass(eq=False, repr=False)
class _Graph(Dirty):
    groups: Any = None
    a: float = 2
    penalty: str = "l1"
    assume_centered: bool = field(default=False, kw_only=True)

    @property
    def edges_(self) -> list[Edge]:
        """The edges, strongest partial correlation first."""
        check_is_fitted(self)
        names, edges = self.feature_names_, []
        stacks = map(_stack, (self.precision_, self.sparse_precision_, self.group_precision_))
        for task, (precision, sparse, group) in enumerate(zip(*stacks, strict=True)):
            roots, at = np.sqrt(np.diag(precision)), np.nonzero(np.triu(precision, 1))
            values = np.array([-precision[at] / roots[at[0]] / roots[at[1]], sparse[at], group[at]])
            for i, j, (partial, own, common) in zip(*at, values.T.tolist(), strict=True):
                edges.append(Edge(names[i], names[j], partial, own, common, task))
        return sorted(edges, key=lambda edge: -abs(edge.partial_correlation))

    @property
    def active_groups_(self) -> dict[Any, int]:
        """How many edges each group has in the group part, fullest first.

        A group is named by its label, or by the pair of labels or names of its two ends.
        """
        check_is_fitted(self)
        labels = np.array(self.feature_names_) if self.groups_ is None else self.groups_
        counts: dict[Any, int] = {}
        for _, i, j in np.argwhere(np.triu(_stack(self.group_precision_), 1)):
            key = labels.item(i, j) if labels.ndim == 2 else tuple(sorted(labels[[i, j]].tolist()))
            counts[key] = counts.get(key, 0) + 1
        return dict(sorted(counts.items(), key=lambda item: -item[1]))

    def summary(self) -> str:
        """The active groups and the strongest edges as tables."""
        edges = self.edges_
        groups = [
            (" - ".join(map(str, key)) if isinstance(key, tuple) else key, count)
            for key, count in self.active_groups_.items()
        ]
        header = ["first", "second", "partial correlation", "sparse", "group", "task"]
        shown = 5 if self.precision_.ndim == 2 else 6
        return (
            f"{len(edges)} edges, {len(groups)} groups\n"
            f"{text.table(['group', 'edges'], groups, 10)}\n"
            f"{text.table(header[:shown], [edge[:shown] for edge in edges], 10)}"
        )

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """The mean Gaussian log-likelihood of the rows of X."""
        check_is_fitted(self)
        data = read_samples(self, X, sample_weight, reset=False)
        if len(data.tasks) != len(_stack(self.precision_)):
            raise ValueError(f"X must hold the {len(_stack(self.precision_))} fitted data sets")
        return -_surprise(self.precision_, self.location_, data)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def _read(self, X: Any, y: Any, sample_weight: Any) -> Data:
        data = read_samples(self, X, sample_weight)
        if not data.shared and self.groups is not None:
            raise ValueError("with several data sets a group is one edge across them: omit groups")
        centred = validation.as_flag(self.assume_centered, "assume_centered")
        if not (centred or self._precomputed()) and any(task.y.size < 2 for task in data.tasks):
            raise ValueError("a covariance cannot be estimated from 1 sample")
        return data

    def _precomputed(self) -> bool:
        return False

    def _location(self, task: Task) -> Array:
        if self.assume_centered or self._precomputed():
            return np.zeros(task.X.shape[1])
        return task.mean

    def _edge_labels(self) -> Any:
        p = self.n_features_in_
        labels = self._labels()
        if labels.ndim == 2:
            return labels
        codes = encode_labels(labels, p, "column of X")[1]
        return np.minimum.outer(codes, codes) * p + np.maximum.outer(codes, codes)

    def _group_sizes(self, data: Data) -> tuple[int, int]:
        if not data.shared:
            return 1, len(data.tasks)
        if self.groups is None:
            return 2, 2
        labels = self._edge_labels()
        counts = np.unique(
            labels[~np.eye(len(labels), labels.shape[1], dtype=bool)], return_counts=True
        )[1]
        return 2, int(counts.max(initial=0))  # an edge is two entries

    def _problem(self, data: Data, penalty: Penalty) -> Problem:
        covariances = [
            task.X if self._precomputed() else task.covariance(self._location(task))
            for task in data.tasks
        ]
        (lam1, lam2), shape = penalty, self._shape()
        if data.shared:
            return GraphicalDirtyProblem(covariances[0], self._edge_labels(), lam1, lam2, **shape)
        stack: Any = covariances
        return MultiTaskGraphicalDirtyProblem(stack, lam1, lam2, **shape)

    def _finish(self, solution: Solution, data: Data) -> Fit:
        locations = np.array([self._location(task) for task in data.tasks])
        return Fit(solution, solution.coef.copy(), locations[0] if data.shared else locations)

    def _errors(self, fit: Fit, data: Data) -> dict[str, float]:
        return {"loss": _surprise(fit.coef, fit.intercept, data)}

    def _store(self, fit: Fit, penalty: Penalty) -> None:
        super()._store(fit, penalty)
        assert isinstance(fit.solution, DirtySolution)
        self.precision_, self.location_, inverse = fit.coef, fit.intercept, np.linalg.inv(fit.coef)
        self.covariance_ = (inverse + inverse.mT) / 2
        self.sparse_precision_, self.group_precision_ = fit.solution.sparse, fit.solution.group
        self.groups_ = None if self.groups is None else self._labels()


@dataclass(eq=False, repr=False)
class DirtyGraphicalLasso(_Graph, GivenAlphas):
    """Minimise tr(S P) - log det P + the dirty penalty on both triangles of the precision P.

    S is the empirical covariance, with divisor n. `fit` takes one data set or a list of them;
    their losses are then summed, and a group is one entry of P across the data sets.

    Parameters
    ----------
    groups : p labels, a mapping from name to label, or a symmetric p x p array of labels
        Labels of variables group the edges by the pair of labels at their ends. By default each
        edge is alone.
    covariance : {None, "precomputed"}
        With "precomputed", `fit` takes S, or a list of them, in place of the data.
    assume_centered : bool
        Whether the mean is taken to be zero.
    alpha_sparse, alpha_group, a, penalty, gamma, tol, max_iter, warm_start
        As in `DirtyRegressor`.

    Attributes
    ----------
    precision_, covariance_, sparse_precision_, group_precision_ : (p, p) or (m, p, p) ndarray
    location_, edges_, active_groups_, dual_gap_, n_iter_, alpha_sparse_, alpha_group_
    """

    covariance: str | None = field(default=None, kw_only=True)

    def _precomputed(self) -> bool:
        if self.covariance is not None:
            validation.as_choice(self.covariance, "covariance, unless None,", ("precomputed",))
        return self.covariance is not None

    def _read(self, X: Any, y: Any, sample_weight: Any) -> Data:
        if self._precomputed() and sample_weight is not None:
            raise ValueError("a precomputed covariance has no rows for sample_weight to weigh")
        return super()._read(X, y, sample_weight)


@dataclass(eq=False, repr=False, kw_only=True)
class DirtyGraphicalLassoCV(_Graph, SearchedAlphas):
    """`DirtyGraphicalLasso` at the penalties of best held-out likelihood; see `SearchedAlphas`."""

    alphas: Any = 19
    alpha_min_ratio: float = 1e-3
    ratios: Any = 3


def _stack(matrices: Array) -> Array:
    return matrices.reshape(-1, *matrices.shape[-2:])


def _surprise(precision: Array, location: Array, data: Data) -> float:
    """The mean negative log-likelihood of the rows."""
    total = 0.0
    for task, matrix, centre in zip(
        data.tasks, _stack(precision), np.atleast_2d(location), strict=True
    ):
        constant = centre.size * math.log(2 * math.pi) - np.linalg.slogdet(matrix)[1]
        if task.n:
            total += task.n * float(np.vdot(task.covariance(centre), matrix) + constant) / 2
    return total / sum(task.n for task in data.tasks)
