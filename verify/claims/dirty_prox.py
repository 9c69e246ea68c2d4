"""The compiled prox of the SCAD and MCP dirty penalties, against brute force."""

import itertools
from dataclasses import replace
from functools import partial, reduce
from typing import Any

import numpy as np

from dirtyowl import reference
from dirtyowl.fast.dirty_penalty import terms_of
from dirtyowl.fast.kernels.face import new_face
from dirtyowl.reference import QuadraticDirtyProblem
from dirtyowl.reference.solution import Array
from dirtyowl.verify.checks import bound, control
from dirtyowl.verify.claim import Claim
from dirtyowl.verify.claims.dirty_cases import FOLDED, INNER_NORMS, concavity, denoising
from dirtyowl.verify.context import Context
from dirtyowl.verify.evidence import Evidence
from dirtyowl.verify.fault import Fault
from dirtyowl.verify.figures import Figure, Layer, Limit, Panel, Points
from dirtyowl.verify.sections import SOLVERS
from dirtyowl.verify.trials import column

KNOTS = {2: 150, 3: 36}  # of the grid for each entry of beta, by the size of the group
TOLERANCE = 1e-9
COARSENESS = 0.01


def _compiled_prox(problem: QuadraticDirtyProblem, step: float) -> Array:
    v = problem.b.copy()
    penalty = terms_of(problem, problem.lam1, problem.lam2).unbounded(np.array([0, v.size]))
    out = np.empty(v.size)
    penalty.prox(v, step, out, new_face(0, 1.0))
    return out


def _least_on_grid(problem: QuadraticDirtyProblem, step: float) -> float:
    """The least cost over a grid of both parts. Given beta, the entries of alpha separate."""
    rho = partial(reference.penalty_value, penalty=problem.penalty, gamma=problem.gamma)
    z = np.abs(problem.b)
    beta = np.union1d(np.linspace(0, z.max(), KNOTS[z.size]), z)
    rest = (z[:, None] - beta)[..., None]
    alpha = rest * np.linspace(0, 1, 200)
    by_entry = (rho(alpha, problem.lam1) + (rest - alpha) ** 2 / (2 * step)).min(axis=2)
    join = np.hypot if problem.a == 2 else np.maximum
    norms = reduce(join.outer, [beta] * z.size)
    return float((reduce(np.add.outer, by_entry) + rho(norms, problem.lam2)).min())


def _trial(penalty: str, a: float, context: Context, index: int) -> dict[str, Any]:
    rng, size = context.rng, 2 + index % 2
    gamma = rng.uniform(2.1, 4)
    step = rng.uniform(0.05, 0.95) / concavity(penalty, gamma)
    # The two parts compete only between the ratios 1 and size^(1 - 1/a).
    ratio = size ** (rng.uniform(-0.1, 1) * (1 - 1 / a))
    v = rng.choice([-1, 1], size) * (0.5 * step + rng.uniform(0, 1.3 * gamma, size))
    problem = denoising(v, np.zeros(size, int), 1.0, ratio, a=a, penalty=penalty, gamma=gamma)
    x = context.part("dirty_prox", _compiled_prox)(problem, step)
    cost = (x - v) @ (x - v) / (2 * step) + problem.regulariser.value(x)
    return {
        "excess": cost / _least_on_grid(problem, step) - 1,
        "moved": x.any() and (x != v).any(),
        "v": v,
        "step": step,
        "lam2": ratio,
        "gamma": gamma,
    }


def _evidence(context: Context) -> Evidence:
    checks, layers = [], list[Layer]()
    for penalty, a in itertools.product(FOLDED, INNER_NORMS):
        name = f"{penalty.upper()}, a = {'2' if a == 2 else '∞'}"
        rows = context.map(name, partial(_trial, penalty, a), range(context.size(60, 3000)))
        excess, moved = column(rows, "excess"), column(rows, "moved")
        label = f"{name}: the prox's cost above the grid's"
        checks.append(
            bound(label, excess, TOLERANCE, informative=moved, need=5, reach=0, cases=rows)
        )
        label = f"{name}: the grid's cost above the prox's"
        checks.append(control(bound(label, -excess, COARSENESS, reach=0)))
        shares = np.linspace(0, 1, 40)
        layers.append(Points(name, shares, np.quantile(excess, shares)))
    layers.append(Limit("limit", y=0))
    panel = Panel("share of the instances, in increasing order", "prox / grid − 1", layers)
    caption = """The prox's cost relative to the best on a grid, for groups of two and three. A
    point above zero would be a local minimum taken for the global one."""
    return Evidence(checks, [Figure(caption, [panel])])


def _best_single_part(problem: QuadraticDirtyProblem, step: float) -> Array:
    options = [replace(problem, lam1=np.inf), replace(problem, lam2=np.inf)]
    points = [_compiled_prox(each, step) for each in options]
    costs = [
        np.sum((x - problem.b) ** 2) / (2 * step) + problem.regulariser.value(x) for x in points
    ]
    return points[int(np.argmin(costs))]


CLAIMS = [
    Claim(
        id="agreement.dirty-prox",
        section=SOLVERS,
        order=15,
        title="The non-convex prox is a global minimum",
        source="Yang and Lozano, the penalty of (17)",
        statement=r"""The compiled prox $x$ minimises $\|x - v\|_2^2 / (2h) + R(x)$ globally: no
        pair $(\alpha, \beta)$ on a grid costs less.""",
        hypotheses=(r"the step $h$ is below $1/\mu$, as in the solvers",),
        evidence=_evidence,
        remark="""The grid knows only the scalar penalties. The controls show that it is fine
        enough to come within 1% of the prox every time.""",
        catches=("dirty-prox-unmixed",),
    ),
]
FAULTS = [
    Fault(
        "dirty-prox-unmixed",
        "Gives each group wholly to one part or the other",
        swaps={"dirty_prox": _best_single_part},
    ),
]
