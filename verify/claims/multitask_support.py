"""Corollary 4 of Yang and Lozano: the support that non-convex multitask regression recovers."""

import math
from typing import Any

import numpy as np

from dirtyowl import reference
from dirtyowl.reference import MultiTaskDirtyProblem
from dirtyowl.verify.checks import ACCURACY, bound, control
from dirtyowl.verify.claim import Claim
from dirtyowl.verify.claims import multitask_cases as cases
from dirtyowl.verify.claims.agreement import distance
from dirtyowl.verify.claims.dirty_cases import (
    FOLDED,
    answers,
    as_corrected,
    at_least,
    gaussian_rows,
    toeplitz,
)
from dirtyowl.verify.claims.multitask_search import GAMMAS, worst_cases
from dirtyowl.verify.context import Context
from dirtyowl.verify.evidence import Evidence, combine
from dirtyowl.verify.figures import Figure, Layer, Limit, Panel, Points, Table
from dirtyowl.verify.sections import DIRTY
from dirtyowl.verify.trials import column

TASKS, C1, C2 = 4, 4.0, 2.8
FAMILY = ((1, 3, 5), (2, 10, 8), (3, 100, 8))  # c2 / c1, m and p
FAMILY_C1, FAMILY_N = 8.0, 400


def _trial(context: Context, index: int) -> dict[str, Any]:
    """Two full rows, two single entries, and a row with one, two or three entries."""
    rng, (n, p) = context.rng, context.size((500, 16), (2000, 64))
    penalty, k = FOLDED[index % 2], 1 + index % 3
    covariance, gamma = toeplitz(p, 0.15), GAMMAS[penalty]
    support = rng.permutation(cases.leading_entries([TASKS, TASKS, 1, 1, k], p, TASKS))
    levels = C1 * cases.entry_unit(n, p, TASKS), C2 * cases.row_unit(n, p, TASKS)
    limit = cases.max_norm_bound(covariance, support, n)
    least = limit + cases.signal_margin(covariance, support, levels, gamma)
    truth = (
        support * least * rng.choice([-1, 1], support.shape) * rng.uniform(1, 1.2, support.shape)
    )
    Xs = cases.normalised(gaussian_rows(rng, TASKS * n, covariance).reshape(TASKS, n, p))
    ys = cases.responses(rng, Xs, truth, 1.0)
    problem = MultiTaskDirtyProblem(list(Xs), list(ys), *levels, penalty=penalty)
    active, kappa = support != 0, cases.curvature(problem)
    fit = reference.fit_on_support(problem, active)
    z = problem.loss_gradient(fit)
    needed = cases.least_lam2(support, z, levels[0], cases.flat_value(penalty, gamma), kappa)
    closure = reference.fit_on_support(problem, active | active.any(axis=1, keepdims=True))
    points = answers(context.fastest, problem, [closure, least * rng.normal(size=truth.shape)])
    return {
        "others met": cases.mu(problem) < kappa and problem.regulariser.dual_norm(z.ravel()) < 1,
        "row": needed / problem.lam2,
        "wrong": max((cases.signs(point) != np.sign(truth)).sum() for point in points),
        "error": max(np.abs(point - truth).max() for point in points) / limit,
        "from fit": max(distance(point, fit, fit) for point in points),
        "zero": np.abs(truth).max() / limit,
    }


def _ensembles(context: Context) -> Evidence:
    rows = context.map("ensembles", _trial, range(context.size(36, 600)))
    row, wrong, error = (column(rows, name) for name in ("row", "wrong", "error"))
    options: dict[str, Any] = {"met": (column(rows, "others met") > 0) & (row < 1), "cases": rows}
    from_fit, zero = column(rows, "from fit"), column(rows, "zero")
    beyond = wrong[row >= 1].max(initial=0)
    checks = [
        bound("entries with the wrong sign or support", wrong, 0, closeness=row, **options),
        bound("max-norm error / bound", error, 1, reach=0.05, trivial=zero, **options),
        bound("distance from least squares on the support", from_fit, ACCURACY, reach=0, **options),
        control(at_least("past the row condition: the most wrong entries", beyond, 1, need=1)),
    ]
    layers: list[Layer] = [Points("instance", row, wrong), Limit("row condition", x=1)]
    panel = Panel("λ₂ that the rows need / λ₂", "entries wrongly zero or non-zero", layers)
    caption = rf"""Gaussian ensembles with {TASKS} tasks, $c_1 = {C1:g}$ and $c_2 = {C2:g}$, for
    SCAD and MCP: the worst stationary point reached from three starts."""
    return Evidence(checks, [Figure(caption, [panel])])


def _corrected(context: Context) -> Evidence:
    return combine(_ensembles(context), worst_cases(context))


def _member(context: Context, member: tuple[int, int, int]) -> dict[str, Any]:
    """One row with m - 1 entries of the least size allowed, under each form of lam2."""
    (ratio, m, p), n = member, FAMILY_N
    support, lam1 = cases.leading_entries([m - 1], p, m), FAMILY_C1 * cases.entry_unit(n, p, m)
    Xs = cases.normalised(context.rng.normal(size=(m, n, p)))
    found: dict[str, Any] = {"ratio": ratio}
    for name, unit in (("printed", cases.printed_row_unit), ("restored", cases.row_unit)):
        levels = lam1, ratio * FAMILY_C1 * unit(n, p, m)
        least = cases.max_norm_bound(np.eye(p), support, n)
        truth = support * (least + cases.signal_margin(np.eye(p), support, levels, GAMMAS["mcp"]))
        ys = cases.responses(context.rng, Xs, truth, 1.0)
        problem = MultiTaskDirtyProblem(list(Xs), list(ys), *levels, penalty="mcp")
        coef = context.fastest.coef(problem)
        found[name] = np.count_nonzero(cases.signs(coef)[support == 0])
        if name == "printed":
            found["met"] = problem.stationarity(coef) <= ACCURACY
    return found


def _printed(context: Context) -> Evidence:
    trials, checks, table = context.size(3, 100), [], []
    for member in FAMILY:
        ratio, m, p = member
        rows = context.map(f"ratio {ratio}", _member, [member] * trials)
        printed, restored = column(rows, "printed"), column(rows, "restored")
        label = f"c₂/c₁ = {ratio}, m = {m}, p = {p}: false positives"
        checks += [
            bound(label, printed, 0, met=column(rows, "met"), need=1, reach=0),
            control(bound(f"{label} with √m restored", restored, 0, need=1, reach=0)),
        ]
        costs = (m - 1) * math.log(p * m) / (ratio * cases.printed_row_unit(1, p, m)) ** 2
        failures = [f"{np.count_nonzero(each)} of {trials}" for each in (printed, restored)]
        table.append([ratio, m, p, costs, *failures])
    caption = rf"""MCP with $\gamma = 3$, $\Sigma = I$, $\sigma = 1$, $n = {FAMILY_N}$ and
    $c_1 = {FAMILY_C1:g}$. One row has $m - 1$ entries of the least size that part 2 allows."""
    columns = ["$c_2/c_1$", "$m$", "$p$", r"$(m-1)\lambda_1^2/\lambda_2^2$"]
    columns += ["fail as printed", r"fail with $\sqrt m$"]
    return Evidence(checks, [Table(caption, columns, table)])


ENSEMBLE = r"the designs are normalised Gaussian ensembles, and $a = \infty$"
SIGNAL = r"""$\theta^*_{\min}$ exceeds the bound by $\min(\lambda_1, \lambda_2) \max_k
    \|(\Sigma_{U_k U_k})^{-1}\|_\infty + 2\gamma\max(\lambda_1, \lambda_2)$"""
CONCLUSION = r"""every local optimum of (18) has the support of $\Theta^*$, and
    $$\|\tilde\Theta - \Theta^*\|_{\max} \le \sigma\sqrt{\frac{100 \log(pm)}{n C_{\min}}}.$$"""
SUPPORT = Claim(
    id="dirty.multitask-support",
    section=DIRTY,
    order=170,
    title="Exact support in multitask regression",
    source="Corollary 4",
    statement=r"""Take $\mu < \kappa_1$, and $\lambda_2$ with its missing factor $\sqrt m$. Let $z$
    be the gradient at the least-squares fit on the true support, and $c$ be $\gamma$ for MCP and
    $\gamma + 1$ for SCAD. If each row $j$ with $0 < k < m$ true entries has
    $$k c \lambda_1^2 / 2 + \lambda_1 \sqrt{m - k} \, \|z_j\|_2 / \kappa_1 < c \lambda_2^2 / 2,$$
    then """
    + CONCLUSION,
    hypotheses=(
        ENSEMBLE,
        r"""$\lambda_1 = c_1\sigma\sqrt{\log(pm)/n}$ and
        $\lambda_2 = c_2\sigma\sqrt{m(\log p + m \log 2)/n}$""",
        r"$z$ lies strictly inside the dual ball, which is the likely event",
        r"$\mu < \kappa_1$, the least eigenvalue of any task's $X^\top X / n$",
        SIGNAL,
    ),
    evidence=_corrected,
    remark=r"""The row condition keeps a partly active row cheaper in the sparse part than in the
    group part. It holds with high probability if $c_2 \ge c_1$ and both are large. Its $\kappa_1$
    cannot be dropped, as a control shows. The printed bound has about tenfold slack, so the sharper
    fact behind it is checked too: the optimum is the least-squares fit on the support. The radius
    is taken not to bind, and $n > p$ so that $\kappa_1$ can be computed.""",
    conjecture=True,
    catches=("dirty-soft-thresholding", "row-condition-without-curvature"),
)
CLAIMS = [
    as_corrected(SUPPORT),
    SUPPORT.as_printed(
        statement=r"For some constants $c_1$ and $c_2$, with probability tending to 1, "
        + CONCLUSION,
        hypotheses=(
            ENSEMBLE,
            r"""$\lambda_1 = c_1\sigma\sqrt{\log(pm)/n}$ and
            $\lambda_2 = c_2\sigma\sqrt{(\log p + m \log 2)/n}$""",
            r"$\mu < \lambda_{\min}(\Sigma)$",
            SIGNAL,
        ),
        evidence=_printed,
        remark=r"""The constants are open, so it takes a family to refute this. For any $c_2/c_1$,
        choose $m - 1 > (c_2/c_1)^2$; for all large $p$, $(m-1)\lambda_1^2 > \lambda_2^2$. A row
        with $m - 1$ large entries is then cheapest in the group part, where the penalty is flat,
        and its last entry fits the noise almost surely. The cause is the $\sqrt m$ missing from
        $\lambda_2$: restoring it mends every member shown.""",
        catches=("dirty-group-part-dropped",),
    ),
]
