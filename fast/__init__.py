"""Compiled solvers, paths and scikit-learn estimators."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from dirtyowl.fast import owl as owl  # registers its problems with `solve`
from dirtyowl.fast.operators import Cluster, clusters, project, prox
from dirtyowl.fast.solving import lam_max, path, solve

if TYPE_CHECKING:
    from sklearn.exceptions import ConvergenceWarning

# scikit-learn takes a second to import, so what needs it loads on first use.
_LAZY = {"ConvergenceWarning": "sklearn.exceptions"}

__all__ = [
    "Cluster",
    "ConvergenceWarning",
    "clusters",
    "lam_max",
    "path",
    "project",
    "prox",
    "solve",
]


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_LAZY[name]), name)
