"""What the linear models share: prediction, held-out errors and relaxation."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import RegressorMixin
from sklearn.utils.validation import check_is_fitted

from dirtyowl.fast.estimators import relaxed
from dirtyowl.fast.estimators.base import Estimator, Fit, Penalty
from dirtyowl.fast.estimators.data import Data, read_designs, read_single
from dirtyowl.reference import validation
from dirtyowl.reference.solution import Array, Solution
from dirtyowl.reference.validation import Matrix


@dataclass(eq=False, repr=False, kw_only=True)
class Regressor(RegressorMixin, Estimator):  # type: ignore[misc]
    """Predicts X coef_ + intercept_.

    `relax`, from 0 to 1, moves the fit that share of the way to the unpenalised refit on the
    pattern that the penalty selected.
    """

    relax: float = 0.0

    def predict(self, X: Any) -> Any:
        """The predicted responses."""
        check_is_fitted(self)
        (design,) = read_designs(self, [X], reset=False)
        return validation.as_matrix(design) @ self.coef_.T + self.intercept_

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def _read(self, X: Any, y: Any, sample_weight: Any) -> Data:
        return read_single(self, X, y, sample_weight)

    def _loss(self) -> str:
        return "squared"

    def _pattern(self, coef: Array) -> Matrix:
        return relaxed.support_pattern(coef)

    def _finish(self, solution: Solution, data: Data) -> Fit:
        relax = validation.as_positive(self.relax, "relax", zero=True)
        if relax > 1:
            raise ValueError(f"relax must be between 0 and 1, got {relax}")
        fit = Fit(solution, solution.coef.T.copy(), solution.intercept)
        if not relax:
            return fit
        changes = [
            relaxed.refit(task, coef, shift, self._pattern(coef), self._loss(), self.fit_intercept)
            for task, coef, shift in _by_task(fit, data)
        ]
        steps, shifts = (relax * np.array(each) for each in zip(*changes, strict=True))
        intercept = fit.intercept + (shifts if fit.coef.ndim == 2 else float(shifts[0]))
        return Fit(solution, fit.coef + steps.reshape(fit.coef.shape), intercept)

    def _errors(self, fit: Fit, data: Data) -> dict[str, float]:
        residual = np.concatenate([t.y - t.X @ coef - b for t, coef, b in _by_task(fit, data)])
        shares = np.concatenate([task.repeats for task in data.tasks])
        shares /= shares.sum()
        mse = float(shares @ residual**2)
        loss = mse if self._loss() == "squared" else float(shares @ np.abs(residual))
        return {"loss": loss, "mse": mse}

    def _store(self, fit: Fit, penalty: Penalty) -> None:
        super()._store(fit, penalty)
        self.coef_, self.intercept_ = fit.coef, fit.intercept


def _by_task(fit: Fit, data: Data) -> list[tuple[Any, Array, float]]:
    intercepts = np.broadcast_to(fit.intercept, len(data.tasks))
    return list(zip(data.tasks, np.atleast_2d(fit.coef), intercepts, strict=True))
