"""Dirty regression with arbitrary groups of features."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from dirtyowl.fast.estimators import text
from dirtyowl.fast.estimators.base import Fit, Penalty
from dirtyowl.fast.estimators.data import Data
from dirtyowl.fast.estimators.dirty_penalty import Dirty, GivenAlphas, SearchedAlphas, parts
from dirtyowl.fast.estimators.regressor import Regressor
from dirtyowl.reference.dirty_regression import DirtyProblem
from dirtyowl.reference.groups import encode_labels


@dataclass(eq=False, repr=False)
class _Grouped(Regressor, Dirty):
    groups: Any = None
    a: float = 2
    penalty: str = "l1"
    fit_intercept: bool = True

    @property
    def active_groups_(self) -> dict[Any, list[str]]:
        """For each group in the group part, the names of its features there."""
        check_is_fitted(self)
        names, labels, found = self.feature_names_, self.groups_.tolist(), dict[Any, list[str]]()
        for j in np.flatnonzero(self.group_coef_):
            found.setdefault(labels[j], []).append(names[j])
        return found

    @property
    def sparse_features_(self) -> list[str]:
        """The names of the features in the sparse part."""
        check_is_fitted(self)
        names = self.feature_names_
        return [names[j] for j in np.flatnonzero(self.sparse_coef_)]

    def summary(self) -> str:
        """The active groups as a table, and the features of the sparse part."""
        rows = [
            (key, len(names), text.listing(names)) for key, names in self.active_groups_.items()
        ]
        return (
            f"{np.count_nonzero(self.coef_)} of {self.coef_.size} features, {len(rows)} groups\n"
            f"{text.table(['group', 'size', 'members'], rows)}\n"
            f"sparse part: {text.listing(self.sparse_features_)}"
        )

    def _group_sizes(self, data: Data) -> tuple[int, int]:
        codes = encode_labels(self._labels(), self.n_features_in_, "column of X")[1]
        return 1, int(np.bincount(codes).max())

    def _problem(self, data: Data, penalty: Penalty) -> DirtyProblem:
        (X, y, weight), (lam1, lam2) = data.tasks[0], penalty
        options: dict[str, Any] = {
            "fit_intercept": self.fit_intercept,
            "sample_weight": weight,
        } | self._shape()
        return DirtyProblem(X, y, self._labels(), lam1, lam2, **options)

    def _store(self, fit: Fit, penalty: Penalty) -> None:
        super()._store(fit, penalty)
        self.sparse_coef_, self.group_coef_ = parts(fit)
        self.groups_ = self._labels()


@dataclass(eq=False, repr=False)
class DirtyRegressor(_Grouped, GivenAlphas):
    """Minimise ||y - X (s + g) - c||^2 / (2 n) + alpha_sparse ||s||_1 + alpha_group sum ||g_G||_a.

    Parameters
    ----------
    alpha_sparse, alpha_group : float
        Infinity switches a part off. By default `alpha_group` is in the middle of the range in
        which both parts matter.
    groups : sequence of labels, or a mapping from feature name to label
        By default each feature is alone.
    a : float
        The norm within groups: from 2 to infinity for "l1", and 2 or infinity otherwise.
    penalty : {"l1", "scad", "mcp"}
        SCAD and MCP take `gamma`, by default 3.7 and 3, and depend on the scale of X.
    fit_intercept, relax, tol, max_iter, warm_start
        As in `OWLRegressor`; `relax` refits on the support.

    Attributes
    ----------
    coef_, intercept_, dual_gap_, n_iter_, alpha_sparse_, alpha_group_, groups_
    sparse_coef_, group_coef_ : (p,) ndarray
        s and g.
    active_groups_, sparse_features_
    """


@dataclass(eq=False, repr=False)
class DirtyRegressorCV(_Grouped, SearchedAlphas):
    """`DirtyRegressor` with both penalties cross-validated; see `SearchedAlphas`."""
