"""Parts 2 and 3 of Corollary 3 of Yang and Lozano: the entrywise error and the oracle fit."""

from functools import partial
from typing import Any

import numpy as np

from dirtyowl import reference
from dirtyowl.reference import DirtyProblem
from dirtyowl.verify.checks import ACCURACY, Check, bound, control
from dirtyowl.verify.claim import Claim
from dirtyowl.verify.claims import dirty_cases as cases
from dirtyowl.verify.claims.dirty_error import Row
from dirtyowl.verify.context import Context
from dirtyowl.verify.evidence import Evidence
from dirtyowl.verify.fault import Fault
from dirtyowl.verify.figures import Figure, Layer, Limit, Panel, Points
from dirtyowl.verify.sections import DIRTY
from dirtyowl.verify.solvers import Solver
from dirtyowl.verify.trials import column

N, LAM, RADIUS = 200, 0.01, 0.25
FLOOR = 1e-12  # where the figure draws zero
SUPPORTED = r"$\hat\theta$ is a stationary point of (17) supported in $U$, inside the radius"


def _trial(solver: Solver, context: Context, item: tuple[str, float, bool]) -> Row:
    """A regression whose least true entry is `strength` times the threshold of part 3."""
    (penalty, strength, orthogonal), rng = item, context.rng
    groups, a = cases.equal_groups(2 if solver.slow else 5, 3), rng.choice(cases.INNER_NORMS)
    shape = np.add(*cases.true_parts(rng, groups, 1, 1))
    U, X = shape != 0, cases.gaussian_rows(rng, N, cases.toeplitz(groups.size, 0.1))
    X = np.sqrt(N) * np.linalg.qr(X)[0] if orthogonal else X
    noise = LAM * (0.05 if orthogonal else 1) * rng.normal(size=N)
    inverse = np.linalg.inv(X[:, U].T @ X[:, U] / N)
    noise_term = np.abs(inverse @ X[:, U].T @ noise / N).max()
    bias_term, lam2 = LAM * np.linalg.norm(inverse, np.inf), 1.5 * LAM
    gamma = 3.7 if penalty == "scad" else 3.0
    margin = 2 * gamma * lam2
    truth = shape / np.abs(shape[U]).min() * strength * (noise_term + bias_term + margin)
    if orthogonal:  # a lone entry on which SCAD has its full slope attains the bound of part 2
        truth[U & (np.bincount(groups, U)[groups] == 1)] = 1.5 * LAM
    options: dict[str, Any] = {"penalty": penalty, "gamma": gamma, "radius": RADIUS}
    problem = DirtyProblem(X, X @ truth + noise, groups, LAM, lam2, a, **options)
    starts = truth * rng.uniform(-0.5, 1.5, (context.size(2, 8), truth.size))
    found = cases.answers(solver, problem, starts)
    points = [x for x in found if not x[~U].any() and problem.side_norm.value(x) < RADIUS]
    fit = reference.fit_on_support(problem, U)
    return {
        "points": len(points),
        "error": max((np.abs(x - truth).max() for x in points), default=0.0),
        "distance": max((np.abs(x - fit).max() / LAM for x in points), default=0.0),
        "least entry": np.abs(truth[U]).min(),
        "noise": noise_term,
        "bias": bias_term,
        "margin": margin,
    }


def _family(context: Context, solver: Solver, name: str, items: list[Any]) -> list[Row]:
    return context.map(f"{solver.name} {name}", partial(_trial, solver), items)


def _gaussian(strengths: Any) -> list[tuple[str, float, bool]]:
    return [(cases.FOLDED[i % 2], strength, False) for i, strength in enumerate(strengths)]


def entrywise(context: Context) -> Evidence:
    """Signals from weak to strong, and orthogonal designs that attain the bound."""
    checks, panels = [], []
    for solver in context.solvers:
        items = {
            "Gaussian": _gaussian(np.geomspace(0.05, 1, context.count(solver, 12, 600))),
            "orthogonal": [("scad", 1.0, True)] * context.count(solver, 4, 100),
        }
        families = {name: _family(context, solver, name, each) for name, each in items.items()}
        rows = [row for family in families.values() for row in family]
        allowed = column(rows, "noise") + context.part("bias_factor", 1.0) * column(rows, "bias")
        options: dict[str, Any] = {"slack": ACCURACY * LAM, "need": 2, "reach": 0.9, "cases": rows}
        met = column(rows, "points") > 0
        checks.append(
            bound(f"{solver.name}: error", column(rows, "error"), allowed, met=met, **options)
        )
        layers: list[Layer] = [Limit("bound", y=1)]
        for name, family in families.items():
            kept = [row for row in family if row["points"]]
            ratios = column(kept, "error") / (column(kept, "noise") + column(kept, "bias"))
            layers.append(Points(name, column(kept, "least entry") / LAM, ratios))
        panels.append(Panel("least true entry / λ₁", "error / bound", layers, solver.name, "log"))
    caption = "The largest entrywise error. The bias term is needed only for weak signals."
    return Evidence([*checks, _on_the_boundary(context)], [Figure(caption, panels)])


def _on_the_boundary(context: Context) -> Check:
    """An active radius shifts every entry, also the one that the noise moves the same way."""
    truth, noise = np.full(4, RADIUS / (4 * LAM)), np.array([1.0, 1.0, 1.0, -1.0])
    problem = cases.denoising(truth + noise, range(4), LAM, LAM, penalty="mcp", radius=RADIUS)
    error = np.abs(context.fastest.coef(problem) - truth).max()
    label = "on the boundary of the radius: the error"
    return control(cases.at_least(label, error, np.abs(noise).max() + LAM, need=1))


def oracle_fit(context: Context) -> Evidence:
    """Least true entries on both sides of the threshold."""
    checks, layers = [], list[Layer]([Limit("threshold", x=1)])
    for solver in context.solvers:
        strong = np.geomspace(1.001, 2, context.count(solver, 12, 500))
        weak = np.geomspace(0.12, 0.9, 0 if solver.slow else context.size(12, 300))
        rows = _family(context, solver, "designs", _gaussian([*strong, *weak]))
        margin = context.part("flat_margin_factor", 1.0) * column(rows, "margin")
        ratios = column(rows, "least entry") / (
            column(rows, "noise") + column(rows, "bias") + margin
        )
        found, distances = column(rows, "points") > 0, column(rows, "distance")
        options: dict[str, Any] = {"met": found & (ratios >= 1), "need": 2, "cases": rows}
        label = f"{solver.name}: distance from the least-squares fit on U, over λ₁"
        errors, tight = column(rows, "error"), column(rows, "noise")
        checks += [
            bound(label, distances, ACCURACY, closeness=1 / ratios, **options),
            bound(f"{solver.name}: error", errors, tight, slack=ACCURACY * LAM, **options),
        ]
        layers.append(Points(solver.name, ratios[found], np.maximum(distances[found], FLOOR)))
    labels = "least true entry / threshold", "distance from the fit on U / λ₁ (0 at 1e-12)"
    panels = [Panel(*labels, layers, xscale="log", yscale="log", size=(4.4, 3.6))]
    caption = """The bias is gone well before the threshold, which is sufficient and not sharp."""
    return Evidence(checks, [Figure(caption, panels)])


CLAIMS = [
    Claim(
        id="dirty.linf-bound",
        section=DIRTY,
        order=150,
        title="The entrywise error bound",
        source="Corollary 3.2",
        statement=r"""With $Q$ the Hessian on $U$, and its inverse measured by the largest row sum,
        $$\|\hat\theta - \theta^*\|_\infty \le \|Q^{-1} \nabla_U L(\theta^*)\|_\infty
        + \min(\lambda_1, \lambda_2) \|Q^{-1}\|_\infty.$$""",
        hypotheses=(SUPPORTED,),
        evidence=entrywise,
        remark="""The paper states this for its witness. We read that as lying strictly inside the
        radius: on the boundary the bound can fail, as the control shows.""",
        catches=("bias-term-short", "dirty-penalty-doubled"),
    ),
    Claim(
        id="dirty.oracle",
        section=DIRTY,
        order=160,
        title="Strong signals are fitted without bias",
        source="Corollary 3.3",
        statement=r"""$\hat\theta$ is the least-squares fit on $U$, and so
        $$\|\hat\theta - \theta^*\|_\infty \le \|Q^{-1} \nabla_U L(\theta^*)\|_\infty.$$""",
        hypotheses=(
            SUPPORTED,
            r"""on $U$, every $|\theta^*_j|$ is at least the bound of Corollary 3.2 plus
            $2\gamma\max(\lambda_1, \lambda_2)$""",
        ),
        evidence=oracle_fit,
        remark=r"""The paper takes the least $|\theta^*_j|$ over all $j$, which is 0 for a sparse
        truth. We take it over $U$, as is surely meant.""",
        catches=("flat-margin-dropped", "dirty-soft-thresholding"),
    ),
]
FAULTS = [
    Fault("bias-term-short", "Corollary 3.2 has 90% of its bias term", swaps={"bias_factor": 0.9}),
    Fault(
        "flat-margin-dropped",
        "Corollary 3.3 omits the margin 2γ max(λ₁, λ₂)",
        swaps={"flat_margin_factor": 0.0},
    ),
]
