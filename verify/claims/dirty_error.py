"""Instances of Theorem 1 of Yang and Lozano, and its hypotheses and conclusion in numbers."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from dirtyowl.reference import DirtyModel, DirtyProblem
from dirtyowl.reference.solution import Array
from dirtyowl.verify.checks import ACCURACY, Check, bound
from dirtyowl.verify.claims import dirty_cases as cases
from dirtyowl.verify.context import Context
from dirtyowl.verify.trials import column

Row = dict[str, Any]
SLACK = 1 + 1e-9  # instances sit exactly on their hypotheses
CONDITIONS = r"""$\lambda_1 \ge 4\|\nabla L(\theta^*)\|_\infty$ and
    $\lambda_2 \ge 4\|\nabla L(\theta^*)\|_{\infty,a^*}$"""
RADIUS = r"""$\eta = \lambda$ and
    $\|\theta^*\|_\eta \le r \le \min(\kappa_2/(4\tau_2), \kappa_2/5, 1/(8\tau_1))$"""


@dataclass(frozen=True)
class Instance:
    """A quadratic loss with theta.Q theta >= kappa ||theta||_2^2 - tau ||theta||_lam^2.

    Between feasible points that gives (13) with kappa_2 = kappa and tau_2 = 2 r tau.
    """

    problem: DirtyModel
    truth: Array
    kappa: float
    tau: float = 0.0

    @property
    def largest_radius(self) -> float:
        """For eta = lam. The condition on tau_2 follows from these two."""
        return min(self.kappa / 5, 1 / (8 * self.tau) if self.tau else np.inf)

    def with_radius(self, factor: float = 1.0) -> "Instance":
        """The same instance, constrained to a multiple of the largest radius allowed."""
        return replace(self, problem=replace(self.problem, radius=factor * self.largest_radius))

    def measure(self, points: Sequence[Array], factor: float = 1.0) -> Row:
        """The hypotheses, the largest error among `points`, and the scales of the two bounds."""
        problem, radius = self.problem, self.problem.radius or np.inf
        term, scales = problem.regulariser, cases.error_scales(problem, self.truth)
        return {
            "levels": 4 * term.dual_norm(problem.loss_gradient(self.truth)) <= SLACK,
            "radius": term.value(self.truth) / SLACK <= radius <= factor * self.largest_radius,
            "error": max(float(np.linalg.norm(point - self.truth)) for point in points),
            "points": len(points),
            "size": float(np.linalg.norm(self.truth)),
            "max": scales[0] / self.kappa,
            "root": scales[1] / self.kappa,
        }


def regression(rng: np.random.Generator, a: float, correlation: float, sigma: float) -> Instance:
    """400 Gaussian rows, 25 groups of 4, s = 4 and s_G = 2, at the least levels allowed."""
    groups = cases.equal_groups(25, 4)
    X = cases.gaussian_rows(rng, 400, cases.toeplitz(100, correlation))
    truth = 0.25 * np.add(*cases.true_parts(rng, groups, 4, 2))
    noise = sigma * rng.normal(size=400)
    levels = cases.least_levels(X.T @ noise / 400, groups, a)
    problem = DirtyProblem(X, X @ truth + noise, groups, *levels, a)
    return Instance(problem, truth, cases.least_eigenvalue(X.T @ X / 400))


def aligned(rng: np.random.Generator, a: float) -> Instance:
    """Noise that adds to the shrinkage, on k entries and k whole groups that cost the same."""
    k, lam = int(rng.integers(1, 4)), rng.uniform(1e-4, 1e-2)
    truth = rng.choice([-1, 1], 2 * k) * rng.uniform(1, 2, 2 * k)
    groups = np.arange(2 * k)
    return Instance(
        cases.denoising(truth - lam / 4 * np.sign(truth), groups, lam, lam, a), truth, 1
    )


def within_bound(label: str, rows: Sequence[Row], allowed: Array, **options: Any) -> Check:
    """Check the error. An instance tells only if the zero estimator would break the bound."""
    size = column(rows, "size")
    options |= {"slack": ACCURACY * allowed, "informative": size > allowed, "cases": rows}
    return bound(label, column(rows, "error"), allowed, **options)


def printed_bound(context: Context, rows: Sequence[Row]) -> Array:
    """The right side of (15)."""
    return context.part("error_constant", 3.0) * column(rows, "max")


def hypotheses_met(rows: Sequence[Row]) -> Any:
    """Whether the conditions on the levels and on the radius both hold."""
    return (column(rows, "levels") == 1) & (column(rows, "radius") == 1)
