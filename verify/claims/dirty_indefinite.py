"""Theorem 1 of Yang and Lozano for quadratic losses that are not convex."""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy import stats

from dirtyowl.reference import QuadraticDirtyProblem
from dirtyowl.reference.solution import Array
from dirtyowl.verify.checks import control
from dirtyowl.verify.claim import Claim
from dirtyowl.verify.claims import dirty_cases as cases
from dirtyowl.verify.claims import dirty_error as theorem
from dirtyowl.verify.claims.dirty_error import Instance, Row
from dirtyowl.verify.context import Context
from dirtyowl.verify.evidence import Evidence
from dirtyowl.verify.fault import Fault
from dirtyowl.verify.figures import Figure, Layer, Limit, Panel, Points
from dirtyowl.verify.sections import DIRTY
from dirtyowl.verify.trials import column

# A certified tolerance is about 1/p, and must be small for the bound to beat the zero estimator.
P = 384
GROUPS = cases.equal_groups(P // 2, 2)
SAMPLES = 10**6
LAM = 0.01  # a quarter of it is five standard errors of the gradient
TOO_WIDE = 50.0  # times the largest radius allowed

Loss = tuple[Array, Array, Array]  # the Hessian, the truth and the gradient there


def _truth(rng: np.random.Generator) -> Array:
    """One entry and one group, above the bound and within the radius."""
    signs = np.sign(np.add(*cases.true_parts(rng, GROUPS, 1, 1)))
    return np.asarray(signs * rng.uniform(4, 5, P) * LAM)


def _errors_in_variables(rng: np.random.Generator) -> Loss:
    """Covariates that sum to zero, seen through noise whose variance is then subtracted.

    Their Gram matrix with y is drawn directly, and again until the corrected one is indefinite.
    """
    truth, clean = _truth(rng), np.eye(P) - 1 / P
    joint = np.block(
        [
            [clean + np.eye(P), (clean @ truth)[:, None]],
            [clean @ truth, truth @ clean @ truth + 0.1],
        ]
    )
    while True:
        gram = stats.wishart.rvs(SAMPLES, joint, random_state=rng) / SAMPLES
        Q = gram[:P, :P] - np.eye(P)
        if cases.least_eigenvalue(Q) < 0:
            return Q, truth, Q @ truth - gram[:P, P]


def _saddle(rng: np.random.Generator) -> Loss:
    """One evenly spread direction of curvature down to -1, and noise that adds to the shrinkage."""
    flat = rng.choice([-1.0, 1.0], P) / np.sqrt(P)
    Q = np.eye(P) - rng.uniform(1.5, 2) * np.outer(flat, flat)
    truth = _truth(rng)
    return Q, truth, 0.9 * LAM / 4 * np.sign(np.where(truth == 0, flat, truth))


def _trial(build: Callable[..., Loss], context: Context, item: tuple[float, float]) -> Row:
    a, widening = item
    Q, truth, gradient = build(context.rng)
    levels = LAM, LAM * 1.8 ** (1 - 1 / a)
    values, vectors = np.linalg.eigh(Q)
    kappa = float(values[1])
    problem = QuadraticDirtyProblem(Q, Q @ truth - gradient, GROUPS, *levels, a, radius=1.0)
    # Q - kappa I is semidefinite but for one direction v, and |v.theta| <= ||v||* ||theta||.
    tau = (kappa - values[0]) * problem.regulariser.dual_norm(vectors[:, 0]) ** 2
    factor = context.part("radius_factor", 1.0)
    instance = Instance(problem, truth, kappa, tau).with_radius(factor * widening)
    rays = [vectors[:, 0], -vectors[:, 0], *context.rng.normal(size=(context.size(1, 6), P))]
    radius = factor * widening * instance.largest_radius
    starts = [radius * ray / problem.regulariser.value(ray) for ray in rays]
    points = cases.answers(context.fastest, instance.problem, starts)
    return instance.measure(points, factor) | {"least eigenvalue": values[0]}


def local_optima(context: Context) -> Evidence:
    """Descents from the boundary along the negative curvature; the control widens the radius."""
    items = [(a, 1.0) for a in np.resize(cases.INNER_NORMS, context.size(4, 150))]
    families = {
        name: context.map(name, partial(_trial, build), items)
        for name, build in (("errors in variables", _errors_in_variables), ("saddle", _saddle))
    }
    checks = []
    for name, rows in families.items():
        met = theorem.hypotheses_met(rows) & (column(rows, "least eigenvalue") < 0)
        allowed = theorem.printed_bound(context, rows)
        checks.append(
            theorem.within_bound(f"{name}: (15)", rows, allowed, met=met, need=2, reach=0.2)
        )
    wide = context.map("wide", partial(_trial, _saddle), [(2.0, TOO_WIDE)] * context.size(1, 20))
    label = f"at {TOO_WIDE:g} times the radius: the largest error"
    errors = column(wide, "error")
    beyond = cases.at_least(label, errors, theorem.printed_bound(context, wide), need=1)
    layers: list[Layer] = [
        Points(
            name,
            -column(rows, "least eigenvalue"),
            column(rows, "error") / theorem.printed_bound(context, rows),
        )
        for name, rows in (families | {"saddle, radius too wide": wide}).items()
    ]
    layers.append(Limit("bound", y=1))
    panel = Panel("− least eigenvalue", "largest error / bound", layers, xscale="log", yscale="log")
    caption = "The worst stationary point found. The radius is what keeps the distant ones out."
    return Evidence([*checks, control(beyond)], [Figure(caption, [panel])])


CLAIMS = [
    Claim(
        id="dirty.l2-bound-nonconvex-loss",
        section=DIRTY,
        order=100,
        title="The ℓ2 bound at every local optimum of an indefinite loss",
        source="Theorem 1",
        statement=r"""Every local optimum of (14) satisfies (15), for a loss
        $\theta^\top Q \theta / 2 - b^\top \theta$ whose $Q$ has a negative eigenvalue.""",
        hypotheses=(
            r"RSC holds with $\kappa_1$ and $\tau_1 > 0$ certified from the eigenvectors of $Q$",
            theorem.CONDITIONS,
            theorem.RADIUS,
        ),
        evidence=local_optima,
        remark=r"""No indefinite quadratic meets (13) for all vectors. We read it for differences of
        feasible points, where (12) gives it with $\kappa_2 = \kappa_1$ and
        $\tau_2 = 2 r \tau_1$.""",
        catches=("radius-generous",),
    )
]
FAULTS = [
    Fault(
        "radius-generous",
        f"Theorem 1 allows {TOO_WIDE:g} times the radius",
        swaps={"radius_factor": TOO_WIDE},
    )
]
