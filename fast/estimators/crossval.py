"""Choose the penalty by cross-validation along warm-started paths."""

import copy
import math
from abc import abstractmethod
from collections import deque
from concurrent.futures import Executor
from contextlib import closing
from dataclasses import dataclass
from numbers import Integral
from typing import Any, Self

import numpy as np
from joblib import effective_n_jobs

from dirtyowl.fast.estimators.base import Estimator, Penalty
from dirtyowl.fast.estimators.data import Data
from dirtyowl.fast.estimators.folds import Fold, Step, follow, losses, make_folds
from dirtyowl.fast.estimators.threads import side_by_side, workers
from dirtyowl.reference import validation
from dirtyowl.reference.errors import UnboundedError
from dirtyowl.reference.solution import Array

_PATIENCE = 3  # consecutive penalties that must be clearly worse before a path stops
_KEPT_FOLDS = 10  # more folds than this keep their copies of X only if all of them together have
_KEPT_ENTRIES = 25_000_000  # no more entries than this


@dataclass(eq=False, repr=False, kw_only=True)
class CrossValidated(Estimator):
    """An estimator that chooses its penalty, and then fits all the data with it.

    Parameters
    ----------
    alphas : int or array
        The values to try, or how many: they then fall geometrically from the largest useful
        penalty to `alpha_min_ratio` times that.
    cv : int, splitter or iterable of (train, test)
        As in scikit-learn: an integer means that many unshuffled folds.
    cv_tol : float
        The folds' tolerance, if it is above `tol`: scoring a fit does not need its exact pattern,
        which can cost more than all the rest. `relax` does need it, and keeps `tol`.
    selection : {"best", "1se"}
        The least mean held-out loss, or the largest penalty within a standard error of it.
    early_stopping : "auto" or bool
        Whether a path stops once `has_turned`; "auto" stops on automatic grids only.
    n_jobs : int, optional
        Threads that share the folds. The result does not depend on it.
    """

    alphas: Any = 61
    alpha_min_ratio: float = 1e-4
    cv: Any = 5
    cv_tol: float = 1e-7
    selection: str = "best"
    early_stopping: bool | str = "auto"
    n_jobs: int | None = None

    @abstractmethod
    def _directions(self, data: Data) -> list[Penalty]:
        """The penalty of each path at alpha = 1."""

    @abstractmethod
    def _store_search(
        self, directions: list[Penalty], alphas: Array, errors: dict[str, Array], chosen: Penalty
    ) -> None:
        """Keep the grid (path, alpha) and each kind of held-out error (path, alpha, fold)."""

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None, groups: Any = None) -> Self:
        """Cross-validate and refit. `groups` labels the rows, for splitters such as GroupKFold."""
        validation.as_choice(self.selection, "selection", ("best", "1se"))
        data = self._begin_fit(X, y, sample_weight)
        directions = self._directions(data)
        convex = getattr(self._problem(data, directions[0]), "convex", True)
        grids, folds = self._grids(data, directions), make_folds(data, self.cv, groups)
        scout = self._for_folds()
        with workers(min(effective_n_jobs(self.n_jobs), len(folds))) as pool:
            paths = [
                scout._search(data, folds, direction, grid, pool)
                for direction, grid in zip(directions, grids, strict=True)
            ]
        errors = {name: _padded(paths, name) for name in paths[0][0][0].errors}
        best, last = self._select(errors["loss"])
        # A non-convex fit depends on the way there, so it retraces the path that was scored.
        route = grids[best, last if convex else 0 : last + 1]
        (fit,) = deque(self._fits(data, directions[best], route), maxlen=1)
        ends = [step for path in paths for row in path for step in row]
        scout._warn_unconverged([step.gap for step in ends if not step.converged])
        self._warn_unconverged([] if fit.solution.converged else [fit.solution.gap])
        chosen = tuple(float(route[-1]) * level for level in directions[best])
        self._store(fit, chosen)
        self._store_search(directions, grids[:, : errors["loss"].shape[1]], errors, chosen)
        return self

    def _for_folds(self) -> Self:
        scout, tol = copy.copy(self), validation.as_positive(self.tol, "tol")
        if not getattr(self, "relax", 0):
            scout.tol = max(tol, validation.as_positive(self.cv_tol, "cv_tol", zero=True))
        return scout

    def _grids(self, data: Data, directions: list[Penalty]) -> Array:
        rows = self.alphas if np.ndim(self.alphas) == 2 else [self.alphas] * len(directions)
        if len(rows) != len(directions):
            raise ValueError(f"alphas has {len(rows)} rows, but there are {len(directions)} paths")
        pairs = zip(directions, rows, strict=True)
        return -np.sort([-self._grid(data, *pair, self.alpha_min_ratio) for pair in pairs])

    def _search(
        self, data: Data, folds: list[Fold], direction: Penalty, grid: Array, pool: Executor | None
    ) -> list[list[Step]]:
        """Advance all folds together, so that where a path stops depends on them all."""
        stops, steps = self._stops_early(), []
        entries = sum({id(task.X): task.X.size for task in data.tasks}.values())
        keep = len(folds) <= _KEPT_FOLDS or len(folds) * entries <= _KEPT_ENTRIES
        paths = [follow(self, data, fold, direction, grid, keep) for fold in folds]
        try:
            with closing(side_by_side(paths, pool)) as rows:
                for alpha, row in zip(grid, rows, strict=True):
                    steps.append(row)
                    if self.verbose:
                        levels = ", ".join(f"{alpha * level:.4g}" for level in direction)
                        loss = f"held-out loss {losses([row]).mean():.6g}"
                        self._say(f"{len(steps)}/{grid.size} penalty {levels}: {loss}")
                    if stops and has_turned(grid, steps):
                        break
        except UnboundedError as error:  # later on, a non-convex graph diverged: its path ends
            if not steps:
                raise UnboundedError(f"on the training rows of a fold, {error}") from None
        return steps

    def _stops_early(self) -> bool:
        if self.early_stopping == "auto":
            return isinstance(self.alphas, Integral)
        return validation.as_flag(self.early_stopping, "early_stopping, unless 'auto',")

    def _select(self, loss: Array) -> tuple[int, int]:
        means = loss.mean(axis=2)
        path, step = map(int, np.unravel_index(np.nanargmin(means), means.shape))
        if self.selection == "1se":
            step = int(
                np.argmax(means[path] <= means[path, step] + standard_error(loss[path, step]))
            )
        return path, step


def standard_error(loss: Array) -> Any:
    """Of the mean over folds, which are the last axis; 0 for a single fold."""
    return loss.std(axis=-1) / math.sqrt(max(loss.shape[-1] - 1, 1))


def has_turned(grid: Array, steps: list[list[Step]]) -> bool:
    """Whether the best penalty is clearly behind.

    The penalty has at least halved since the best, and each of the last three fits is worse:
    by more than the best's standard error, or while nearly interpolating in every fold.
    """
    loss = losses(steps)
    means = loss.mean(axis=1)
    best = int(means.argmin())
    if len(steps) - best <= _PATIENCE or grid[len(steps) - 1] > grid[best] / 2:
        return False
    limit = means[best] + standard_error(loss[best])
    recent = zip(means[-_PATIENCE:], steps[-_PATIENCE:], strict=True)
    return all(mean > limit or all(step.interpolates for step in row) for mean, row in recent)


def _padded(paths: list[list[list[Step]]], name: str) -> Array:
    errors = np.full((len(paths), max(map(len, paths)), len(paths[0][0])), np.nan)
    for row, steps in zip(errors, paths, strict=True):
        row[: len(steps)] = losses(steps, name)
    return errors
