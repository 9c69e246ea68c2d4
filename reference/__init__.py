"""Validated problems, their certificates and exact CVXPY oracles."""

from dirtyowl.reference.absolute_loss import AbsoluteLoss
from dirtyowl.reference.errors import (
    CertificationError,
    InfeasibleError,
    TooLargeError,
    UnboundedError,
)
from dirtyowl.reference.owl_penalty import owl_dual_norm, owl_norm
from dirtyowl.reference.owl_problems import ConstrainedOWLProblem, OWLProblem, OWLProxProblem
from dirtyowl.reference.problem import Problem
from dirtyowl.reference.solution import DirtySolution, Solution
from dirtyowl.reference.solving import solve
from dirtyowl.reference.squared_loss import SquaredLoss
from dirtyowl.reference.weights import (
    bh_weights,
    gaussian_weights,
    lasso_weights,
    linf_weights,
    oscar_weights,
)

__all__ = [
    "AbsoluteLoss",
    "CertificationError",
    "ConstrainedOWLProblem",
    "DirtySolution",
    "InfeasibleError",
    "OWLProblem",
    "OWLProxProblem",
    "Problem",
    "Solution",
    "SquaredLoss",
    "TooLargeError",
    "UnboundedError",
    "bh_weights",
    "gaussian_weights",
    "lasso_weights",
    "linf_weights",
    "oscar_weights",
    "owl_dual_norm",
    "owl_norm",
    "solve",
]
