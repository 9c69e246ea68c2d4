"""Dirty regression of several tasks, in which a group is one feature across them."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from dirtyowl.fast.estimators import text
from dirtyowl.fast.estimators.base import Fit, Penalty
from dirtyowl.fast.estimators.data import Data, is_per_task, read_designs, read_multitask
from dirtyowl.fast.estimators.dirty_penalty import Dirty, GivenAlphas, SearchedAlphas, parts
from dirtyowl.fast.estimators.regressor import Regressor
from dirtyowl.reference import validation
from dirtyowl.reference.dirty_regression import MultiTaskDirtyProblem


@dataclass(eq=False, repr=False)
class _MultiTask(Regressor, Dirty):
    a: float = math.inf
    penalty: str = "l1"
    fit_intercept: bool = True

    @property
    def shared_features_(self) -> list[str]:
        """The names of the features in the group part, strongest first."""
        check_is_fitted(self)
        return self._ranked(np.linalg.norm(self.group_coef_, axis=0))

    @property
    def specific_features_(self) -> dict[Any, list[str]]:
        """For each task, the names of the features in its sparse part, strongest first."""
        check_is_fitted(self)
        return dict(zip(self.tasks_, map(self._ranked, np.abs(self.sparse_coef_)), strict=True))

    def summary(self) -> str:
        """The shared and the task-specific features as a table."""
        found = [("shared", self.shared_features_)]
        found += [(f"task {task}", names) for task, names in self.specific_features_.items()]
        rows = [(part, len(names), text.listing(names)) for part, names in found]
        return text.table(["part", "size", "features"], rows)

    def predict(self, X: Any) -> Any:
        """An n x m array for one X; for a design per task, a list with a vector for each."""
        if not is_per_task(X):
            return super().predict(X)
        check_is_fitted(self)
        return self._predict_each(read_designs(self, X, reset=False))

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The mean over tasks of R^2 on their observed responses; tasks with none are left out."""
        from sklearn.metrics import r2_score  # slow to import

        check_is_fitted(self)
        tasks = read_multitask(self, X, y, sample_weight, reset=False).tasks
        pairs = zip(tasks, self._predict_each([task.X for task in tasks]), strict=True)
        scores = [r2_score(t.y, fitted, sample_weight=t.weight) for t, fitted in pairs if t.n]
        if not scores:
            raise ValueError("y is all NaN: there is nothing to score")
        return float(np.mean(scores))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output, tags.target_tags.single_output = True, False
        return tags

    def _predict_each(self, designs: list[Any]) -> list[Any]:
        if len(designs) != len(self.coef_):
            raise ValueError(f"got {len(designs)} tasks, but {len(self.coef_)} were fitted")
        models = zip(designs, self.coef_, self.intercept_, strict=True)
        return [validation.as_matrix(X) @ coef + intercept for X, coef, intercept in models]

    def _ranked(self, sizes: Any) -> list[str]:
        names = self.feature_names_
        return [names[j] for j in np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]]

    def _read(self, X: Any, y: Any, sample_weight: Any) -> Data:
        data = read_multitask(self, X, y, sample_weight)
        self.tasks_ = list(getattr(y, "columns", range(len(data.tasks))))
        for name, task in zip(self.tasks_, data.tasks, strict=True):
            if not task.n:
                raise ValueError(f"task {name!r} has no response that is not NaN and has weight")
        return data

    def _group_sizes(self, data: Data) -> tuple[int, int]:
        return 1, len(data.tasks)

    def _problem(self, data: Data, penalty: Penalty) -> MultiTaskDirtyProblem:
        (Xs, ys, weights), (lam1, lam2) = zip(*data.tasks, strict=True), penalty
        weighted = any(weight is not None for weight in weights)
        options: dict[str, Any] = {"sample_weight": weights if weighted else None} | self._shape()
        return MultiTaskDirtyProblem(
            Xs, ys, lam1, lam2, fit_intercept=self.fit_intercept, **options
        )

    def _store(self, fit: Fit, penalty: Penalty) -> None:
        super()._store(fit, penalty)
        self.intercept_ = np.zeros(len(fit.coef)) + fit.intercept
        self.sparse_coef_, self.group_coef_ = parts(fit)


@dataclass(eq=False, repr=False)
class MultiTaskDirtyRegressor(_MultiTask, GivenAlphas):
    """Minimise the sum over tasks of ||y_k - X_k (s_k + g_k) - c_k||^2 / (2 n_k), plus
    alpha_sparse times the l1 norm of s and alpha_group times the sum over features of ||g_.j||_a.

    `fit` takes one X with an n x m y, in which NaN marks a missing response, or a list of designs
    with a list of responses. The parameters are those of `DirtyRegressor`, less `groups`.

    Attributes
    ----------
    coef_, sparse_coef_, group_coef_ : (m, p) ndarray
    intercept_ : (m,) ndarray
    tasks_ : list
        The column names of y, or 0 to m - 1.
    shared_features_, specific_features_, dual_gap_, n_iter_, alpha_sparse_, alpha_group_
    """


@dataclass(eq=False, repr=False)
class MultiTaskDirtyRegressorCV(_MultiTask, SearchedAlphas):
    """`MultiTaskDirtyRegressor` with both penalties cross-validated; see `SearchedAlphas`."""
