"""Validated problems, their certificates and exact CVXPY oracles."""

from dirtyowl.reference.absolute_loss import AbsoluteLoss
from dirtyowl.reference.dirty_base import DirtyModel
from dirtyowl.reference.dirty_graphical import GraphicalDirtyProblem, MultiTaskGraphicalDirtyProblem
from dirtyowl.reference.dirty_quadratic import QuadraticDirtyProblem
from dirtyowl.reference.dirty_regression import DirtyProblem, MultiTaskDirtyProblem
from dirtyowl.reference.errors import (
    CertificationError,
    InfeasibleError,
    TooLargeError,
    UnboundedError,
)
from dirtyowl.reference.folded_penalties import MCP, SCAD
from dirtyowl.reference.owl_penalty import owl_dual_norm, owl_norm
from dirtyowl.reference.owl_problems import ConstrainedOWLProblem, OWLProblem, OWLProxProblem
from dirtyowl.reference.problem import Problem
from dirtyowl.reference.regulariser import (
    dirty_dual_norm,
    dirty_norm,
    dirty_penalty,
    dirty_split,
    penalty_value,
)
from dirtyowl.reference.solution import DirtySolution, Solution
from dirtyowl.reference.solving import fit_on_support, global_search, solve
from dirtyowl.reference.squared_loss import SquaredLoss
from dirtyowl.reference.surrogates import surrogate
from dirtyowl.reference.weights import (
    bh_weights,
    gaussian_weights,
    lasso_weights,
    linf_weights,
    oscar_weights,
)

__all__ = [
    "MCP",
    "SCAD",
    "AbsoluteLoss",
    "CertificationError",
    "ConstrainedOWLProblem",
    "DirtyModel",
    "DirtyProblem",
    "DirtySolution",
    "GraphicalDirtyProblem",
    "InfeasibleError",
    "MultiTaskDirtyProblem",
    "MultiTaskGraphicalDirtyProblem",
    "OWLProblem",
    "OWLProxProblem",
    "Problem",
    "QuadraticDirtyProblem",
    "Solution",
    "SquaredLoss",
    "TooLargeError",
    "UnboundedError",
    "bh_weights",
    "dirty_dual_norm",
    "dirty_norm",
    "dirty_penalty",
    "dirty_split",
    "fit_on_support",
    "gaussian_weights",
    "global_search",
    "lasso_weights",
    "linf_weights",
    "oscar_weights",
    "owl_dual_norm",
    "owl_norm",
    "penalty_value",
    "solve",
    "surrogate",
]
