"""Theorem 2 of Yang and Lozano, corrected: when stationary points have no false group."""

from typing import Any

import numpy as np
from scipy.optimize import brentq

from dirtyowl import reference
from dirtyowl.reference import QuadraticDirtyProblem
from dirtyowl.reference.solution import Array
from dirtyowl.verify.checks import ACCURACY, Check, bound, control
from dirtyowl.verify.claim import Claim
from dirtyowl.verify.claims import dirty_cases as cases
from dirtyowl.verify.claims.dirty_error import Row
from dirtyowl.verify.context import Context
from dirtyowl.verify.evidence import Evidence
from dirtyowl.verify.fault import Fault
from dirtyowl.verify.figures import Figure, Layer, Limit, Panel, Points
from dirtyowl.verify.sections import DIRTY
from dirtyowl.verify.trials import column

GROUPS = cases.equal_groups(4, 3)
CLOSURE = GROUPS < 2
LAM = 1e-3  # small enough for the truth to lie within the theorem's radius of 1/4
FLOOR = 1e-9  # where the figure draws zero


def _flat_beyond(problem: QuadraticDirtyProblem) -> float:
    """An entry of the fit on the closure beyond this has no penalty slope at a stationary point."""
    assert problem.gamma is not None
    room = cases.least_eigenvalue(problem.Q) - cases.concavity(problem.penalty, problem.gamma)
    drift = problem.lam2 * np.sqrt(np.unique(GROUPS[CLOSURE]).size) / room
    return float(problem.gamma * (problem.lam1 + problem.lam2) + drift)


def _regress_on_closure(Q: Array) -> Array:
    """Row j holds the coefficients of column j on the closure's columns."""
    rows = np.zeros_like(Q)
    rows[:, CLOSURE] = np.linalg.solve(Q[np.ix_(CLOSURE, CLOSURE)], Q[CLOSURE]).T
    return rows


def _worst_witness(problem: QuadraticDirtyProblem) -> float:
    """A bound, from the data alone, on the dual norm off the closure at every witness."""
    term, fit = problem.regulariser, reference.fit_on_support(problem, CLOSURE)
    large = term.groups.sums(np.abs(fit) > _flat_beyond(problem))
    biased = (large < (problem.lam2 / problem.lam1) ** 2)[GROUPS]
    leaks = [problem.side_norm.value(row * biased) for row in _regress_on_closure(problem.Q)]
    return term.dual_norm((np.abs(problem.loss_gradient(fit)) + leaks) * ~CLOSURE)


def _own_witness(problem: QuadraticDirtyProblem, point: Array) -> float:
    """The dual norm off the closure at the point on it that has the same gradient there."""
    witness = point @ _regress_on_closure(problem.Q)
    return problem.regulariser.dual_norm(problem.loss_gradient(witness) * ~CLOSURE)


def _instance(rng: np.random.Generator, strong: bool, level: float) -> QuadraticDirtyProblem:
    """A problem for which `_worst_witness` is `level`, with mu up to 95% of kappa.

    With strong signals one null column is too correlated with the true ones for any convex fit.
    """
    a, penalty, lam2 = (
        rng.choice(cases.INNER_NORMS),
        rng.choice(cases.FOLDED),
        rng.uniform(1.1, 1.4),
    )
    signs, mixing = rng.choice([-1.0, 1.0], 12), np.eye(12)
    mixing[:6, :6] += 0.1 * rng.normal(size=(6, 6))
    mixing[6:, 6:] += 0.1 * rng.normal(size=(6, 6))
    mixing[:6, 6:] = rng.uniform(-0.02, 0.02, (6, 6))
    if strong:
        mixing[:6, 6] = mixing[:6, :6] @ (0.7 * signs[:6])
    Q = mixing.T @ mixing
    gamma = 1 / (rng.uniform(0.3, 0.95) * min(cases.least_eigenvalue(Q), 1)) + (penalty == "scad")

    def posed(fit: Array, gradient: Array) -> QuadraticDirtyProblem:
        options: dict[str, Any] = {"penalty": str(penalty), "gamma": gamma, "radius": 0.25}
        return QuadraticDirtyProblem(Q, Q @ fit - gradient, GROUPS, LAM, lam2 * LAM, a, **options)

    fit = np.zeros(12)
    fit[:6] = rng.uniform(0, 2, 6) * LAM  # noise, or weak signals
    if strong:
        fit[[0, 1, 3, 4, 5]] = _flat_beyond(posed(fit, fit)) * rng.uniform(1.01, 2, 5)
    else:
        fit[[0, 3]] = 2 * gamma * LAM  # beside which the others have two local minima
    fit, direction = signs * fit, LAM * rng.normal(size=12) * ~CLOSURE
    blank = posed(fit, 0 * fit)
    leaks = np.array([blank.side_norm.value(row) for row in _regress_on_closure(Q)]) * ~CLOSURE
    leaks *= not strong
    size = brentq(
        lambda t: blank.regulariser.dual_norm(t * np.abs(direction) + leaks) - level, 0, 1e3
    )
    return posed(fit, size * direction)


def _trial(context: Context, item: tuple[bool, float]) -> Row:
    rng, problem = context.rng, _instance(context.rng, *item)
    assert problem.gamma is not None
    fit, restarts = reference.fit_on_support(problem, CLOSURE), context.size(3, 12)
    starts = fit * (rng.random((restarts, 12)) < 0.6)
    starts += problem.gamma * LAM * rng.normal(size=(restarts, 12)) * ~CLOSURE
    points = cases.answers(context.fastest, problem, [fit, *starts])
    return {
        "curved": cases.concavity(problem.penalty, problem.gamma)
        < cases.least_eigenvalue(problem.Q),
        "inside": max(problem.side_norm.value(point) for point in points) < 0.25,
        "worst": _worst_witness(problem),
        "own": [_own_witness(problem, point) for point in points],
        "stray": [np.abs(point[~CLOSURE]).max() / LAM for point in points],
    }


def corrected(context: Context) -> Evidence:
    """Instances on both sides of each condition, with several stationary points each."""
    inside = 1 - np.geomspace(0.001, 0.4, context.size(14, 1000))
    levels = [*inside, *np.linspace(1.02, 1.6, context.size(6, 500))]
    checks, panels = list[Check](), []
    for strong, name in ((True, "strong signals, coherent design"), (False, "weak signals")):
        rows = context.map(name, _trial, [(strong, level) for level in levels])
        counts = [len(row["own"]) for row in rows]
        own, stray = (np.concatenate([row[key] for row in rows]) for key in ("own", "stray"))
        worst, curved, interior = (
            np.repeat(column(rows, key), counts) for key in ("worst", "curved", "inside")
        )
        limit = context.part("dual_feasibility_limit", 1.0)
        for label, norms, given in (
            ("its witness", own, curved),
            ("the data", worst, curved * interior),
        ):
            checks.append(
                bound(
                    f"{name}: entries off the closure, by the condition on {label}",
                    stray,
                    ACCURACY,
                    met=(given == 1) & (norms < limit),
                    closeness=norms,
                    reach=0.8,
                )
            )
        if strong:
            label = "beyond the limit: the largest entry off the closure"
            checks.append(control(cases.at_least(label, stray[worst > 1], ACCURACY, need=3)))
        layers: list[Layer] = [
            Points("stationary points", own, np.maximum(stray, FLOOR)),
            Limit("limit", x=1),
        ]
        ylabel = "largest entry off the closure / λ₁ (0 at 1e-9)"
        panels.append(Panel("dual norm at the point's witness", ylabel, layers, name, yscale="log"))
    caption = "False groups appear as soon as strict dual feasibility fails, and never before."
    return Evidence(checks, [Figure(caption, panels)])


SUPPORT = Claim(
    id="dirty.support",
    section=DIRTY,
    order=130,
    title="Stationary points have no false group",
    source="Theorem 2",
    statement=r"""Let $C$ be the closure of $U$. The witness of a stationary point $\tilde\theta$ of
    (17) is the $\hat\theta$ supported in $C$ with
    $\nabla_C L(\hat\theta) = \nabla_C L(\tilde\theta)$. If $\mu < \kappa_1$ and the gradient off
    $C$ at that witness has dual norm below 1, then $\tilde\theta$ is supported in $C$.""",
    hypotheses=(
        r"the loss is $\kappa_1$-strongly convex, and $\mu < \kappa_1$",
        "strict dual feasibility holds at the point's own witness",
    ),
    evidence=corrected,
    remark=r"""For a quadratic loss the errata give a condition on the data alone that covers every
    stationary point inside the radius, and it is checked too. When each group of $C$ has at least
    $(\lambda_2/\lambda_1)^2$ large entries, it asks only for dual feasibility at the least-squares
    fit on $C$. So the paper's main point survives: strong signals need no incoherence.""",
    catches=("dual-feasibility-generous", "dirty-soft-thresholding"),
)
CLAIMS = [cases.as_corrected(SUPPORT)]
FAULTS = [
    Fault(
        "dual-feasibility-generous",
        "Strict dual feasibility allows a dual norm of 1.1",
        swaps={"dual_feasibility_limit": 1.1},
    )
]
