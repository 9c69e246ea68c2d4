"""scikit-learn estimators: each states a problem, calls the one solver and stores the answer."""

from dirtyowl.fast.estimators.dirty import DirtyRegressor, DirtyRegressorCV
from dirtyowl.fast.estimators.graphical import DirtyGraphicalLasso, DirtyGraphicalLassoCV
from dirtyowl.fast.estimators.multitask import MultiTaskDirtyRegressor, MultiTaskDirtyRegressorCV
from dirtyowl.fast.estimators.owl import OWLRegressor, OWLRegressorCV

__all__ = [
    "DirtyGraphicalLasso",
    "DirtyGraphicalLassoCV",
    "DirtyRegressor",
    "DirtyRegressorCV",
    "MultiTaskDirtyRegressor",
    "MultiTaskDirtyRegressorCV",
    "OWLRegressor",
    "OWLRegressorCV",
]
