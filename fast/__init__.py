"""Compiled solvers, paths and scikit-learn estimators."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from dirtyowl.fast import dirty as dirty  # registers its problems with `solve`
from dirtyowl.fast import graphical as graphical  # registers its problems with `solve`
from dirtyowl.fast import owl as owl  # registers its problems with `solve`
from dirtyowl.fast.operators import Cluster, clusters, project, prox
from dirtyowl.fast.solving import lam_max, path, path_grid, solve

if TYPE_CHECKING:
    from sklearn.exceptions import ConvergenceWarning

    from dirtyowl.fast.estimators import (
        DirtyGraphicalLasso,
        DirtyGraphicalLassoCV,
        DirtyRegressor,
        DirtyRegressorCV,
        MultiTaskDirtyRegressor,
        MultiTaskDirtyRegressorCV,
        OWLRegressor,
        OWLRegressorCV,
    )

# scikit-learn takes a second to import, so what needs it loads on first use.
_LAZY = {
    "ConvergenceWarning": "sklearn.exceptions",
    "DirtyGraphicalLasso": "dirtyowl.fast.estimators",
    "DirtyGraphicalLassoCV": "dirtyowl.fast.estimators",
    "DirtyRegressor": "dirtyowl.fast.estimators",
    "DirtyRegressorCV": "dirtyowl.fast.estimators",
    "MultiTaskDirtyRegressor": "dirtyowl.fast.estimators",
    "MultiTaskDirtyRegressorCV": "dirtyowl.fast.estimators",
    "OWLRegressor": "dirtyowl.fast.estimators",
    "OWLRegressorCV": "dirtyowl.fast.estimators",
}

__all__ = [
    "Cluster",
    "ConvergenceWarning",
    "DirtyGraphicalLasso",
    "DirtyGraphicalLassoCV",
    "DirtyRegressor",
    "DirtyRegressorCV",
    "MultiTaskDirtyRegressor",
    "MultiTaskDirtyRegressorCV",
    "OWLRegressor",
    "OWLRegressorCV",
    "clusters",
    "lam_max",
    "path",
    "path_grid",
    "project",
    "prox",
    "solve",
]


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_LAZY[name]), name)
