"""Section 2 of Yang and Lozano: the dirty norm with its dual, and the amenable penalties."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from hypothesis import strategies as st

from dirtyowl import reference
from dirtyowl.reference.solution import Array
from dirtyowl.verify.checks import ACCURACY, Check, equal
from dirtyowl.verify.claim import Claim
from dirtyowl.verify.claims.dirty_cases import FOLDED, concavity, denoising, equal_groups
from dirtyowl.verify.claims.owl_cases import integers
from dirtyowl.verify.context import Context
from dirtyowl.verify.evidence import Evidence
from dirtyowl.verify.fault import Fault
from dirtyowl.verify.figures import Curve, Figure, Panel
from dirtyowl.verify.search import AtMost, Case, Equal, Sides, search_relations
from dirtyowl.verify.sections import DIRTY
from dirtyowl.verify.solvers import Solver

EXPONENTS = (2.0, 3.0, math.inf)
NORM_CASES = st.fixed_dictionaries(
    {
        "x": integers(5),
        "u": integers(5),
        "groups": st.lists(st.integers(0, 1), min_size=5, max_size=5),
        "10 λ2": st.integers(5, 45),
        "a": st.sampled_from(EXPONENTS),
    }
)
PENALTY_CASES = st.fixed_dictionaries(
    {
        "penalty": st.sampled_from(FOLDED),
        "10 γ": st.integers(21, 60),
        "λ": st.integers(1, 20),
        "t": st.integers(1, 99),
        "step": st.integers(1, 99),
    }
)


def dual_norm(context: Context) -> Evidence:
    """The axioms and Hölder's inequality by search; equality at the solvers' answers."""

    def measure(case: Case) -> Sides:
        x, u = np.array(case["x"], dtype=float), np.array(case["u"], dtype=float)
        lam2 = case["10 λ2"] / 10
        settings: dict[str, Any] = {
            "groups": case["groups"],
            "lam1": 1.0,
            "lam2": lam2,
            "a": case["a"],
        }
        norm: Callable[[Array], float] = partial(reference.dirty_norm, **settings)
        dual = context.part("dirty_dual_norm", reference.dirty_dual_norm)(u, **settings)
        size = norm(x)
        return {
            "triangle inequality": AtMost(norm(x + u), size + norm(u)),
            "homogeneity": Equal(norm(-3 * x), 3 * size),
            "min(λ₁, λ₂) ‖θ‖∞ at most the norm": AtMost(min(1, lam2) * np.abs(x).max(), size),
            "the norm at most λ₁ ‖θ‖₁": AtMost(size, np.abs(x).sum()),
            "Hölder's inequality": AtMost(abs(x @ u), size * dual),
        }

    single = [7, 0, 0, 0, 0]
    sharp = [{"x": single, "u": single, "groups": [0] * 5, "10 λ2": 15, "a": 2.0}]
    axioms = search_relations(context, NORM_CASES, measure, sharp=sharp)
    attained = [_attained(context, solver) for solver in context.solvers]
    return Evidence([*axioms.checks, *attained], axioms.figures)


def _attained(context: Context, solver: Solver) -> Check:
    exponents = np.resize(EXPONENTS, context.count(solver, 24, 600))
    sides = np.array(context.map(solver.name, partial(_moreau, solver), exponents))
    label = f"{solver.name}: the residual of the prox has dual norm 1 and attains Hölder's bound"
    return equal(label, sides.ravel(), 1.0, ACCURACY, need=10)


def _moreau(solver: Solver, context: Context, a: float) -> list[float]:
    v, groups = context.rng.normal(size=12), equal_groups(3, 4)
    settings = (groups, 1.0, context.rng.uniform(1.05, 1.9), a)
    v *= context.rng.uniform(2, 5) / reference.dirty_dual_norm(v, *settings)
    coef = solver.coef(denoising(v, *settings))
    dual = context.part("dirty_dual_norm", reference.dirty_dual_norm)(v - coef, *settings)
    norm = reference.dirty_norm(coef, *settings)
    return [dual, float((v - coef) @ coef) / norm if norm else math.nan]


def amenable(context: Context) -> Evidence:
    """Each condition, from values of the penalty alone."""
    value = context.part("penalty_value", reference.penalty_value)

    def measure(case: Case) -> Sides:
        name, gamma, lam, t = case["penalty"], case["10 γ"] / 10, case["λ"], case["t"]
        step, flat = case["step"], gamma * lam
        mu = context.part("concavity_factor", 1.0) * concavity(name, gamma)
        points = [t, t + step / 2, t + step, -t, flat, flat + step]
        low, middle, high, mirrored, top, beyond = value(points, lam, name, gamma)
        return {
            "symmetric": Equal(mirrored, low),
            "non-decreasing": AtMost(low, high),
            "ρ(t)/t does not increase": AtMost(high / (t + step), low / t),
            "ρ(t) at most λt": AtMost(low, lam * t),
            "ρ(t) at least λt − μt²/2": AtMost(lam * t, low + mu * t**2 / 2),
            "concave": AtMost((low + high) / 2, middle),
            "convex with μt²/2 added": AtMost(middle - (low + high) / 2, mu * step**2 / 8, high),
            "flat beyond γλ": Equal(beyond, top),
        }

    sharp = [
        {"penalty": name, "10 γ": 30, "λ": 20, "t": t, "step": 2}
        for name in FOLDED
        for t in (1, 30, 70)
    ]
    found = search_relations(context, PENALTY_CASES, measure, sharp=sharp)
    t = np.linspace(0, 4.5, 19)
    curves = [Curve(name.upper(), t, value(t, 1.0, name)) for name in FOLDED]
    caption = r"SCAD with $\gamma = 3.7$ and MCP with $\gamma = 3$, at $\lambda = 1$."
    return Evidence(found.checks, [Figure(caption, [Panel("t", "ρ(t)", curves)]), *found.figures])


def _dual_with_own_exponent(u: Any, groups: Any, lam1: float, lam2: float, a: float) -> float:
    by_group = max(np.linalg.norm(u[np.equal(groups, g)], a) for g in np.unique(groups))
    return float(max(np.abs(u).max() / lam1, by_group / lam2))


def _absolute_value(t: Any, lam: float, *_: Any) -> Any:
    return lam * np.abs(t)


CLAIMS = [
    Claim(
        id="dirty.dual-norm",
        section=DIRTY,
        order=10,
        title="The dirty penalty is a norm, with the stated dual",
        source="Section 2.1, (7)",
        statement=r"""$$\|\theta\|_\lambda = \min_{\alpha + \beta = \theta} \lambda_1 \|\alpha\|_1
        + \lambda_2 \|\beta\|_{1,a}$$ is a norm. With $1/a + 1/a^* = 1$ its dual is
        $$\|u\|_\lambda^* = \max(\|u\|_\infty / \lambda_1, \|u\|_{\infty,a^*} / \lambda_2).$$""",
        hypotheses=("the groups partition the entries", r"$a \ge 2$"),
        evidence=dual_norm,
        catches=("dual-norm-wrong-exponent", "dirty-wrong-inner-norm", "dirty-levels-swapped"),
    ),
    Claim(
        id="dirty.amenable",
        section=DIRTY,
        order=30,
        title="SCAD and MCP are amenable",
        source="Section 2.2, (C1) and (C2)",
        statement=r"""$\rho_\lambda$ is symmetric, non-decreasing and differentiable for $t > 0$,
        of slope $\lambda$ at 0 and flat beyond $\gamma\lambda$. $\rho_\lambda(t)/t$ does not
        increase, and $\rho_\lambda(t) + \mu t^2/2$ is convex for $\mu = 1/(\gamma - 1)$ (SCAD) or
        $\mu = 1/\gamma$ (MCP). No smaller $\mu$ will do.""",
        hypotheses=(r"$\gamma > 2$ for SCAD and $\gamma > 1$ for MCP",),
        evidence=amenable,
        remark="""A concave function that a quadratic makes convex is differentiable, and the two
        bounds on its value fix the slope at 0.""",
        catches=("concavity-understated", "penalty-never-flat"),
    ),
]
FAULTS = [
    Fault(
        "dual-norm-wrong-exponent",
        "The dual norm measures groups with a, not its conjugate",
        swaps={"dirty_dual_norm": _dual_with_own_exponent},
    ),
    Fault("concavity-understated", "μ is 10% too small", swaps={"concavity_factor": 0.9}),
    Fault(
        "penalty-never-flat",
        "SCAD and MCP are evaluated as λ|t|",
        swaps={"penalty_value": _absolute_value},
    ),
]
