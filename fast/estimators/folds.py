"""Split data into folds, and follow a path on each of them."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from dirtyowl.fast.estimators.base import Estimator, Fit, Penalty
from dirtyowl.fast.estimators.data import Data, Rows, per_task
from dirtyowl.reference.solution import Array


class Fold(NamedTuple):
    """The rows of each task that are fitted, and those that are held out."""

    train: list[Rows]
    test: list[Rows]


class Step(NamedTuple):
    """What one fit on one fold came to."""

    errors: dict[str, float]
    interpolates: bool
    gap: float
    converged: bool


def make_folds(data: Data, cv: Any, groups: Any) -> list[Fold]:
    """Tasks on one X hold out the same rows; tasks with their own are each split by `cv`."""
    from sklearn.model_selection import check_cv  # slow to import, and a plain fit needs none

    splitter, count = check_cv(cv), len(data.tasks)
    if data.shared:
        splits = [list(splitter.split(data.tasks[0].X, data.tasks[0].y, groups))] * count
    else:
        labelled = zip(data.tasks, per_task(groups, "groups", count), strict=True)
        splits = [list(splitter.split(task.X, task.y, labels)) for task, labels in labelled]
    sizes = sorted(set(map(len, splits)))
    if len(sizes) > 1 or not sizes[0]:
        raise ValueError(f"cv must give every task the same number of folds, but gave {sizes}")
    folds = [Fold(*map(list, zip(*parts, strict=True))) for parts in zip(*splits, strict=True)]
    for number, fold in enumerate(folds):
        _require_weight(data, fold, number)
    return folds


def _require_weight(data: Data, fold: Fold, number: int) -> None:
    advice = "that is observed and has weight: shuffle the rows, or use fewer folds"
    for k, (task, rows) in enumerate(zip(data.tasks, fold.train, strict=True)):
        if not task.repeats[rows].any():
            raise ValueError(f"fold {number} leaves task {k} no training row {advice}")
    if not any(task.repeats[rows].any() for task, rows in zip(data.tasks, fold.test, strict=True)):
        raise ValueError(f"fold {number} holds out no row {advice}")


def follow(
    model: Estimator, data: Data, fold: Fold, direction: Penalty, alphas: Array, keep: bool
) -> Iterator[Step]:
    """One step for each alpha. Unless `keep`, the fold's copy of the data goes between steps."""
    start, state = None, None
    for done in range(alphas.size):
        state = state or _begin(model, data, fold, direction, alphas[done:], start)
        step, start = _advance(model, *state)
        state = state if keep else None
        yield step


def _begin(
    model: Estimator, data: Data, fold: Fold, direction: Penalty, alphas: Array, start: Array | None
) -> tuple[Data, Data, Iterator[Fit]]:
    train = data.take(fold.train)
    return train, data.take(fold.test), model._fits(train, direction, alphas, start)


def _advance(model: Estimator, train: Data, test: Data, fits: Iterator[Fit]) -> tuple[Step, Array]:
    fit = next(fits)
    errors, solution = model._errors(fit, test), fit.solution
    interpolates = "mse" in errors and model._errors(fit, train)["mse"] < 0.01 * errors["mse"]
    return Step(errors, interpolates, solution.gap, solution.converged), solution.coef


def losses(steps: list[list[Step]], name: str = "loss") -> Array:
    """One kind of held-out error, with a row for each alpha and a column for each fold."""
    return np.array([[step.errors[name] for step in row] for row in steps])
