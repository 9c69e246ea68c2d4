"""Whether optimising over the two parts is the same as optimising over their sum."""

from functools import partial

import numpy as np

from dirtyowl import reference
from dirtyowl.reference import DirtyModel, DirtyProblem
from dirtyowl.reference.solution import Array
from dirtyowl.verify.checks import ACCURACY, Check, bound, equal
from dirtyowl.verify.claim import Claim
from dirtyowl.verify.claims import dirty_cases as cases
from dirtyowl.verify.context import Context
from dirtyowl.verify.evidence import Evidence
from dirtyowl.verify.figures import Figure, HeatMap, Layer, Limit, Panel
from dirtyowl.verify.sections import DIRTY
from dirtyowl.verify.trials import column


def equivalence(context: Context) -> Evidence:
    """CVXPY on program (2) against each solver of (6); then the cancelling optima of (8)."""
    exponents = np.resize([2.0, np.inf, 3.0], context.size(9, 300))
    trials = context.map("convex", _compare, exponents)
    checks = []
    for name in trials[0]:
        rows = [trial[name] for trial in trials]
        options = {"informative": column(rows, "mixed") == 1, "need": 3}
        distances, values = column(rows, "distance"), (column(rows, "(2)"), column(rows, "(6)"))
        checks += [
            bound(f"{name}: distance from (2)", distances, ACCURACY, reach=0, **options),
            equal(f"{name}: the objective of (2)", *values, ACCURACY, **options),
        ]
    return Evidence([*checks, _cancelling_optima()], [_landscape()])


def _compare(context: Context, a: float) -> dict[str, dict[str, float]]:
    """n > p makes the solution unique. A large entry and a whole group keep both parts in use."""
    groups = cases.equal_groups(4, 4)
    X = cases.gaussian_rows(context.rng, 60, cases.toeplitz(16, 0.3))
    sparse, group = cases.true_parts(context.rng, groups, 2, 2)
    y = X @ (3 * sparse + group) + 0.3 * context.rng.normal(size=60)
    problem = DirtyProblem(X, y, groups, 0.1, 0.1 * 2.5 ** (1 - 1 / a), a)
    parts = reference.solve(problem, form="split")
    sums = {solver.name: solver.coef(problem) for solver in context.solvers if not solver.slow}
    sums["CVXPY on (6)"] = reference.solve(problem, form="sum").coef
    return {
        name: {
            "distance": float(np.abs(coef - parts.coef).max() / np.abs(parts.coef).max()),
            "(2)": cases.split_objective(problem, parts.sparse, parts.group),
            "(6)": problem.objective(coef),
            "mixed": bool(parts.sparse.any() and parts.group.any()),
        }
        for name, coef in sums.items()
    }


def _on_the_plane(problem: DirtyModel, parts: Array) -> float:
    return cases.split_objective(problem, parts[:1], parts[1:])


def _cancelling_optima() -> Check:
    """Two large parts of opposite sign fit v exactly where both penalties are flat."""
    residuals, optimal = [], []
    for penalty in cases.FOLDED:
        for v in np.linspace(0.25, 2, 8):
            problem = cases.denoising([v], [0], 1.0, 1.0, penalty=penalty)
            rise = cases.least_rise(partial(_on_the_plane, problem), np.array([v + 5, -5]))
            optimal.append(rise >= 0)
            residuals.append(problem.stationarity([v]))
    label = "local optima of (8): their sum's stationarity residual in (17)"
    return cases.at_least(label, residuals, 0.1, met=optimal)


def _landscape() -> Figure:
    problem = cases.denoising([0.5], [0], 1.0, 1.0, penalty="mcp", gamma=2.0)
    grid = np.linspace(-4, 4, 33)
    values = [[_on_the_plane(problem, np.array([x, y])) for x in grid] for y in grid]
    flat = np.array([2.5, 4.0])
    layers: list[Layer] = [
        HeatMap("objective of (8)", grid, grid, np.round(values, 3), limits=(-0.125, 3.0)),
        Limit("local optima with α + β = 0.5", x=flat, y=0.5 - flat),
    ]
    caption = r"""Program (8) for the loss $\theta^2/2 - \theta/2$ and MCP with $\lambda = (1, 1)$,
    $\gamma = 2$. The only stationary point of (17) is 0. The valley floor is flat where the parts
    cancel, and there their sum is not penalised at all."""
    return Figure(caption, [Panel("α", "β", layers, size=(4.4, 3.8))])


CLAIMS = [
    Claim(
        id="dirty.equivalence",
        section=DIRTY,
        order=20,
        title="Two parts or their sum: the same only when convex",
        source="Section 2, programs (2), (6), (8) and (17)",
        statement=r"""The sums $\alpha + \beta$ of the solutions of (2) are the solutions of (6).
        With SCAD or MCP, (8) has local optima whose sum is not stationary for (17).""",
        hypotheses=("for the first part, the loss and the penalty are convex",),
        evidence=equivalence,
        remark="""The paper asserts only the convex equivalence. Its guarantees for non-convex
        penalties concern (17), so they do not pass to a solver that alternates on (8).""",
        catches=("dirty-lost-1-over-n", "dirty-group-part-dropped", "dirty-early-stop"),
    )
]
